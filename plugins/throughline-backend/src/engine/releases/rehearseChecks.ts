import type { Problem } from '@throughline/backstage-plugin-common';
import type { DeploySteps } from '../../model/drivers';
import type { Placement } from '../../model/releases/types';
import { buildSteps } from '../../model/rollouts/buildSteps';
import { subjectOf } from '../../model/rollouts/reasons';
import type { CheckStep } from '../../model/rollouts/steps';
import { isCheck, leavesOf } from '../../model/rollouts/tree';
import { asSentence } from '../../runtime/asSentence';
import { messageOf } from '../../runtime/messageOf';
import type { Registries } from '../registries/Registries';

/** The checks that the operator's settings would not let run in a stage. */
export function rehearseChecks(
  registries: Registries,
  placement: Placement,
  deploy: DeploySteps,
): Problem[] {
  const { strategies } = registries;
  const steps = leavesOf(
    buildSteps({ ...placement, deploy, strategies, newSpanId: () => '' }),
  )
    .filter(isCheck)
    .filter(({ state }) => state === 'Pending');
  return steps.flatMap((step): Problem[] => {
    const fault = step.fault ?? explainFault(registries, step, placement);
    return fault
      ? [
          {
            severity: 'error',
            message: `${subjectOf(step)} cannot run in stage ${placement.stage}.`,
            fix: asSentence(fault),
          },
        ]
      : [];
  });
}

function explainFault(
  registries: Registries,
  step: CheckStep,
  placement: Placement,
): string | undefined {
  try {
    return registries.checkKindOf(step).explainFault(step, placement);
  } catch (error) {
    return messageOf(error);
  }
}
