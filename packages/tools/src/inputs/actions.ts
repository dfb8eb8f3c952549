import { ConfigReader } from '@backstage/config';
import { ScmIntegrations } from '@backstage/integration';
import {
  createActions,
  type ActionOptions,
} from '@throughline/backstage-plugin-scaffolder-actions/src/createActions';
import { inlineRefs, type Schema } from './Schema';

export interface Action {
  id: string;
  description: string;
  input: Schema;
  output: Schema;
}

export function readActions(): Action[] {
  return createActions({
    source: {},
    integrations: ScmIntegrations.fromConfig(new ConfigReader({})),
    // Only a handler uses these, and none is run.
    portal: {} as ActionOptions['portal'],
  }).map(({ id, description = '', schema }) => ({
    id,
    description,
    input: inlineRefs((schema?.input ?? {}) as Schema),
    output: inlineRefs((schema?.output ?? {}) as Schema),
  }));
}
