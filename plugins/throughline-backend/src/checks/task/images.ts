import {
  explainForbiddenImage,
  type TaskDefinition,
} from '@throughline/backstage-plugin-spec';
import type { StageKey, Target } from '../../model/rollouts/types';

/** A script's image is the operator's own, and a workload's has been judged with its release. */
export function explainForbiddenTaskImage(
  { container: { image } }: TaskDefinition,
  {
    app,
    stage,
    target,
    workload = '',
  }: StageKey & { target: Target; workload?: string },
): string | undefined {
  return image
    ? explainForbiddenImage(target.platform, image, {
        app,
        stage,
        workload,
        namespace: target.namespace,
      })
    : undefined;
}
