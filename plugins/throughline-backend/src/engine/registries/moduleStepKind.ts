import type { LoggerService } from '@backstage/backend-plugin-api';
import { isFinished } from '@throughline/backstage-plugin-common';
import {
  StepFailure,
  type ReleaseFacts,
  type RolloutFacts,
  type StepContext,
  type StepKind as ModuleStepKind,
  type StepReport,
} from '@throughline/backstage-plugin-node';
import { classify } from '../../model/errors/classify';
import type { Snapshot } from '../../model/releases/types';
import { subjectOf } from '../../model/rollouts/reasons';
import type { LeafReport, LeafStep } from '../../model/rollouts/steps';
import { isCheck, leavesOf } from '../../model/rollouts/tree';
import type { Rollout } from '../../model/rollouts/types';
import type { CleanUp } from '../../model/stages';
import { withDeadline } from '../../runtime/withDeadline';
import type { RolloutContext } from '../../workloads/RolloutContext';
import type { Leftovers, StepKind } from './types';

/** A module's call holds a worker, so it may not hang. */
export const MODULE_DEADLINE_MS = 30_000;

/** A step of a module's kind that is still to be stopped or undone. */
interface LeftStep extends CleanUp {
  step: LeafStep;
  rollout: RolloutFacts;
  destination?: unknown;
}

/**
 * Holds a module's kind of step to the loop's rules: its calls have a deadline, it changes only its own fields, and it is never
 * left without a next turn. `driver` is absent for a check.
 */
export function moduleStepKind(
  given: ModuleStepKind,
  { driver, logger }: { driver?: string; logger: LoggerService },
): StepKind {
  return {
    kind: given.kind,
    async run(context, step) {
      const report = await withDeadline(
        'The step',
        MODULE_DEADLINE_MS,
        async () =>
          given.run(moduleContextOf(context, step.id), structuredClone(step)),
      );
      return accept(step, report, context.now);
    },
    leftovers: given.cleanUp && leftoversOf(given, driver, logger),
  };
}

/** Copies, since the rollout and the release stay in memory between turns. `scope` keeps its background calls apart from others'. */
export function moduleContextOf(
  context: RolloutContext,
  scope: string,
): StepContext {
  const { rollout, snapshot, destination, now, confirm, wake } = context;
  return {
    ...structuredClone({
      rollout: factsOfRollout(rollout),
      snapshot: releaseFactsOf(snapshot),
      destination,
    }),
    now,
    confirm,
    wake,
    inBackground: (key, work) => context.inBackground(`${scope}/${key}`, work),
  };
}

export function releaseFactsOf({
  workloads,
  artifacts,
  metadata,
  commit,
}: Snapshot): ReleaseFacts {
  return {
    workloads: workloads.map(({ name, image }) => ({ name, image })),
    artifacts: { ...artifacts },
    metadata: { ...metadata },
    commit,
  };
}

function factsOfRollout({
  id,
  app,
  stage,
  release,
  traceId,
  target,
}: Rollout): RolloutFacts {
  const { cluster, namespace, metadata } = target;
  return {
    id,
    app,
    stage,
    release,
    traceId,
    target: { cluster, namespace, metadata },
  };
}

/** What decides a step's place and meaning in its rollout. */
const FIXED = [
  'id',
  'kind',
  'role',
  'name',
  'title',
  'workload',
  'phase',
  'wave',
  'after',
  'needs',
  'blocking',
  'watches',
  'startedAt',
  'children',
] as const;

function accept(
  before: LeafStep,
  report: StepReport | undefined,
  now: number,
): LeafReport {
  const { step: given, wakeAt, retry, log } = report ?? {};
  if (
    !given ||
    !['Running', 'Succeeded', 'Failed'].includes(given.state) ||
    typeof given.reason !== 'string'
  )
    throw new TypeError(
      `The step ${before.kind} must report itself with a reason, as Running, Succeeded or Failed`,
    );
  // Through JSON, so that the next turn sees what a restart would.
  const own: Record<string, unknown> = JSON.parse(JSON.stringify(given));
  for (const key of FIXED) delete own[key];
  const fixed = Object.entries(before).filter(([key]) =>
    FIXED.some(each => each === key),
  );
  const step = { ...own, ...Object.fromEntries(fixed) } as unknown as LeafStep;
  if (step.state === 'Succeeded' && !isCheck(step) && !step.watches)
    step.writtenAt ??= now;
  return {
    step,
    wakeAt,
    retry: step.state === 'Running' && (retry ?? wakeAt === undefined),
    log,
  };
}

function leftoversOf(
  given: ModuleStepKind,
  driver: string | undefined,
  logger: LoggerService,
): Leftovers<LeftStep> {
  return {
    of(before, after) {
      if (isFinished(before.state) || !isFinished(after.state)) return [];
      // A driver may name a step as a built-in check is named, such as "task".
      const isLeft = (step: LeafStep) =>
        step.kind === given.kind &&
        isCheck(step) === (driver === undefined) &&
        step.startedAt !== undefined &&
        (after.state !== 'Succeeded' || step.state !== 'Succeeded');
      return leavesOf(after.root, isLeft).map(step => ({
        kind: given.kind,
        driver,
        action: 'stop',
        subject: `${subjectOf(step).toLowerCase()} of release ${after.release}`,
        step,
        rollout: factsOfRollout(after),
        destination: driver && after.target.destinations[driver],
      }));
    },

    async cleanUp({ now, confirm, wake, inBackground }, left) {
      const { step, rollout, destination } = structuredClone(left);
      try {
        const { obstacle, wakeAt } =
          (await withDeadline('The clean-up', MODULE_DEADLINE_MS, async () =>
            given.cleanUp?.(
              {
                rollout,
                destination,
                now,
                confirm,
                wake,
                inBackground: (key, work) =>
                  inBackground(`${step.id}/clean-up/${key}`, work),
              },
              step,
            ),
          )) ?? {};
        return obstacle
          ? { next: left, obstacle, wakeAt, retry: wakeAt === undefined }
          : {};
      } catch (error) {
        const { reason, notBefore } = classify(error, rollout, logger);
        if (error instanceof StepFailure)
          return {
            sequel: {
              rollout: rollout.id,
              step: step.id,
              amend: same => same,
              warning: `${subjectOf(step)} could not be cleaned up: ${reason}`,
            },
          };
        return {
          next: left,
          obstacle: `Waiting to clean up after ${left.subject}: ${reason}`,
          wakeAt: notBefore,
          retry: notBefore === undefined,
        };
      }
    },
  };
}
