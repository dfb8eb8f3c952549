import {
  explainForbiddenImage,
  type TaskDefinition,
} from '@throughline/backstage-plugin-spec';
import type { Settings } from '../../config/settings';
import { explainForbiddenAccount } from '../../engine/rendering/serviceAccounts';
import type { Target } from '../../model/rollouts/types';
import type { StageKey } from '../../model/stages';
import { explainOversize } from './oversize';

/** Why the operator's settings, or Linux, would not let a task run in a stage. */
export function explainForbiddenTask(
  task: TaskDefinition,
  {
    app,
    stage,
    target,
    workload = '',
  }: StageKey & { target: Target; workload?: string },
  settings: Settings['tasks'],
): string | undefined {
  const { image } = task.container;
  return (
    explainForbiddenAccount(task, app, settings) ??
    // A script's image is the operator's own, and a workload's has been judged with its release.
    (image
      ? explainForbiddenImage(target.platform, image, {
          app,
          stage,
          workload,
          namespace: target.namespace,
        })
      : undefined) ??
    explainOversize(task)
  );
}
