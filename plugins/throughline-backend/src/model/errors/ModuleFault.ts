import { StepFailure } from '@throughline/backstage-plugin-node';

/** A backend module's code has broken. That says nothing of the release. */
export class ModuleFault extends StepFailure {}
