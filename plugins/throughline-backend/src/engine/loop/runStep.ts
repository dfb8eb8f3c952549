import { runEvaluation } from '../../checks/evaluation/runEvaluation';
import { runTask } from '../../checks/task/runTask';
import { applyWorkload, prune } from '../../drivers/apply/applyDriver';
import { syncApplication } from '../../drivers/argocd/syncApplication';
import { commitRelease } from '../../drivers/git/commitRelease';
import { mergeRelease } from '../../drivers/git/mergeRelease';
import { observeWorkload } from '../../drivers/observe/observeDriver';
import { classify } from '../../model/errors/classify';
import { isCheck } from '../../model/rollouts/tree';
import type { LeafStep } from '../../model/rollouts/types';
import { runReleasePullRequest } from '../../pullRequests/runReleasePullRequest';
import { arrive } from '../../workloads/arrival/arrive';
import {
  StepFailure,
  type RolloutContext,
  type StepReport,
} from '../../workloads/RolloutContext';

/** Acts on one running step. */
export async function runStep(
  context: RolloutContext,
  step: LeafStep,
): Promise<StepReport> {
  try {
    if (isCheck(step) && step.fault) throw new StepFailure(step.fault);
    switch (step.kind) {
      case 'task':
        return await runTask(context, step);
      case 'evaluation':
        return runEvaluation(context, step);
      case 'release-pull-request':
        return await runReleasePullRequest(context, step);
      case 'observe':
        return await observeWorkload(context, step);
      case 'apply':
        return await applyWorkload(context, step);
      case 'arrive':
        return await arrive(context, step);
      case 'sync':
        return await syncApplication(context, step);
      case 'commit':
        return commitRelease(context, step);
      case 'merge':
        return await mergeRelease(context, step);
      case 'prune':
        return await prune(context, step);
      default:
        throw new StepFailure(
          `this version of Throughline cannot run a step of kind ${(step as LeafStep).kind}. Upgrade it`,
        );
    }
  } catch (error) {
    const { reason, retry, notBefore, internal } = classify(
      error,
      context.rollout,
      context.services.logger,
    );
    return {
      step: retry
        ? { ...step, reason }
        : {
            ...step,
            state: 'Failed',
            reason,
            ...(internal && { internal }),
            finishedAt: context.now,
          },
      retry: retry && notBefore === undefined,
      wakeAt: notBefore,
    };
  }
}
