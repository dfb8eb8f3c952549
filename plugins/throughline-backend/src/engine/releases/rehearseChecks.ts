import type { Problem } from '@throughline/backstage-plugin-common';
import { prepareQuery } from '../../checks/evaluation/measure';
import { explainForbiddenTaskImage } from '../../checks/task/images';
import { explainOversize } from '../../checks/task/oversize';
import { buildSteps } from '../../model/rollouts/buildSteps';
import { subjectOf } from '../../model/rollouts/reasons';
import { isCheck, leavesOf } from '../../model/rollouts/tree';
import type { CheckStep } from '../../model/rollouts/types';
import { asSentence } from '../../runtime/asSentence';
import { messageOf } from '../../runtime/messageOf';
import type { EngineServices } from '../loop/HeldStage';
import type { Placement } from '../rendering/renderRelease';
import { explainForbiddenAccount } from '../rendering/serviceAccounts';
import { onlySetsValues } from './rehearseDelivery';

export type CheckRules = Pick<EngineServices, 'metrics'> & {
  settings: Pick<EngineServices['settings'], 'tasks'>;
};

/** The checks that the operator's settings would not let run in a stage. */
export function rehearseChecks(
  placement: Placement,
  rules: CheckRules,
): Problem[] {
  const steps = leavesOf(buildSteps({ ...placement, newSpanId: () => '' }))
    .filter(isCheck)
    .filter(({ state }) => state === 'Pending');
  return steps.flatMap((step): Problem[] => {
    const fault = step.fault ?? explainFault(step, placement, rules);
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
  step: CheckStep,
  placement: Placement,
  { metrics, settings }: CheckRules,
): string | undefined {
  const { tasks, evaluations } = placement.snapshot.definition;
  const named = ({ name }: { name: string }) => name === step.name;
  if (step.kind === 'task') {
    const task = tasks.find(named);
    if (task?.workload && onlySetsValues(placement.target))
      return 'it takes a workload\'s environment from the rendered spec, and this stage only sets values. Give the task a container, or limit it with "stages"';
    return (
      task &&
      (explainForbiddenAccount(task, placement.app, settings.tasks) ??
        explainForbiddenTaskImage(task, {
          ...placement,
          workload: step.workload,
        }) ??
        explainOversize(task))
    );
  }
  try {
    for (const objective of evaluations?.find(named)?.objectives ?? [])
      prepareQuery(metrics, objective, {
        ...placement,
        release: 1,
        workload: step.workload,
      });
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
