import type { LoggerService } from '@backstage/backend-plugin-api';
import { isFinished } from '@throughline/backstage-plugin-common';
import type {
  RolloutFacts,
  Step,
  StepKind,
} from '@throughline/backstage-plugin-node';
import { classify } from '../../model/errors/classify';
import { subjectOf } from '../../model/rollouts/reasons';
import { isCheck, leavesOf } from '../../model/rollouts/tree';
import type { CleanUp } from '../../model/stages';
import type { CleanUpReport, Leftovers } from '../registries/types';
import { rolloutFactsOf } from './facts';
import type { ModuleCalls } from './ModuleCalls';
import { paceAfter, type Pacing } from './pacing';
import { shortened } from './readReport';
import { publicStepOf, type ModuleStep } from './runModuleStep';

/** A module that cannot clean up must not keep a fix out of the stage for ever. */
export const CLEAN_UP_MS = 5 * 60_000;

/** A step of a module's kind that may still be at work. */
interface LeftStep extends CleanUp {
  title: string;
  step: Step;
  rollout: RolloutFacts;
  destination?: unknown;
  /** Set once a call has failed. */
  trouble?: { since: number; reason: string; pacing: Pacing };
}

/** `driver` is absent for a check. Even with no `cleanUp`, a driver's call that is under way ends before the next rollout starts. */
export function moduleLeftovers(
  given: Pick<StepKind<unknown, unknown>, 'kind' | 'cleanUp'>,
  {
    driver,
    calls,
    logger,
  }: { driver?: string; calls: ModuleCalls; logger: LoggerService },
): Leftovers<LeftStep> {
  const isLeft = (step: ModuleStep) =>
    step.kind === given.kind &&
    // A driver may name a step as a built-in check is named, such as "task".
    isCheck(step) === (driver === undefined) &&
    step.begun === true &&
    step.state !== 'Succeeded';

  const call = ({ step, rollout, destination }: LeftStep) =>
    given.cleanUp
      ? calls.call(step.id, async signal =>
          given.cleanUp?.({ rollout, destination, signal }, step),
        )
      : calls.settled(step.id);

  return {
    of(before, after) {
      if (isFinished(before.state) || !isFinished(after.state)) return [];
      if (driver === undefined && !given.cleanUp) return [];
      return leavesOf(after.root, isLeft).map(step => {
        const title = subjectOf(step);
        return {
          kind: given.kind,
          driver,
          action: driver === undefined ? 'tidy' : 'stop',
          subject: `${title} of release ${after.release}`,
          title,
          step: publicStepOf(step),
          rollout: rolloutFactsOf(after),
          destination: driver && after.target.destinations[driver],
        };
      });
    },

    async cleanUp({ now, inBackground }, left) {
      const { step, rollout, trouble } = left;
      if (trouble && now < trouble.pacing.dueAt) return waiting(left, now);
      try {
        return inBackground(`${step.id}/clean-up`, () =>
          call(structuredClone(left)),
        )
          ? {}
          : waiting(left, now);
      } catch (error) {
        const { retry, internal, notBefore, ...said } = classify(
          error,
          rollout,
          logger,
        );
        const reason = shortened(said.reason);
        const since = trouble?.since ?? now;
        const deadline = since + CLEAN_UP_MS;
        if ((!retry && !internal) || now >= deadline)
          return {
            sequel: {
              rollout: rollout.id,
              step: step.id,
              amend: same => same,
              warning: `${left.title} could not be cleaned up: ${reason}`,
            },
          };
        const pacing = paceAfter(
          trouble?.pacing,
          now,
          notBefore && Math.min(notBefore, deadline),
        );
        return waiting({ ...left, trouble: { since, reason, pacing } }, now);
      }
    },
  };
}

function waiting(left: LeftStep, now: number): CleanUpReport<LeftStep> {
  const { subject, trouble } = left;
  return {
    next: left,
    obstacle: `Waiting to clean up after ${subject}${trouble ? `: ${trouble.reason}` : ''}`,
    wakeAt:
      trouble && trouble.pacing.dueAt > now ? trouble.pacing.dueAt : undefined,
  };
}
