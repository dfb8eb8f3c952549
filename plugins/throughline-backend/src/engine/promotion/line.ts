import type { BusyStage } from '../../database/StageTable';
import { approvingGroups, type Standing } from '../../model/policy/assess';
import type {
  Decision,
  PendingPromotion,
  Wait,
  WaitPeriod,
} from '../../model/promotion';
import type { Rollout } from '../../model/rollouts/types';
import { stagesOf, type PromotionContext } from './candidates';
import { leaveLine } from './leaveLine';
import { readStanding, waitsFor, type Candidate } from './standing';
import { startRollout } from './startRollout';

// Behind this many newer ones, a release that only a rule asked for gives up its place.
const LINE_LENGTH = 20;

export interface Settled {
  /** Wake `started` once the transaction has committed. */
  entered?: { rollout: Rollout; started: BusyStage };
  /** What is still in line. */
  waiting: Array<{ pending: PendingPromotion; standing: Standing }>;
}

/**
 * Starts the newest release in a stage's line that has nothing left to wait for, and drops those that never will.
 * `joining` enters the line first, or replaces its release's entry.
 */
export async function settleLine(
  context: PromotionContext,
  stage: string,
  joining?: PendingPromotion,
): Promise<Settled> {
  const { store, app, clock } = context;
  const key = { app: app.name, stage };
  const now = clock.now();
  const stored: PendingPromotion[] = await store.line.of(key);
  const line = [
    ...stored.filter(({ release }) => release !== joining?.release),
    ...(joining ? [joining] : []),
  ].sort((a, b) => b.release - a.release);

  const waiting: Settled['waiting'] = [];
  for (const entry of line) {
    const place = await judgePlace(context, stage, entry, now);
    const crowded = waiting.length >= LINE_LENGTH && entry.askers.length === 0;
    if (
      typeof place === 'string' ||
      (crowded && place.standing.waits.length > 0)
    ) {
      const why =
        typeof place === 'string'
          ? place
          : 'Too many newer releases are waiting';
      if (stored.some(({ release }) => release === entry.release))
        await leaveLine(store, key, entry.release, why, now);
      continue;
    }
    const { candidate, standing } = place;
    const pending = {
      ...entry,
      waits: periodsAfter(entry.waits, standing.waits, now),
    };
    if (standing.waits.length === 0) {
      const entered = await startRollout(context, {
        ...candidate,
        promotedFrom: standing.promotedFrom,
        promotedBy: pending.askers.at(0),
        decision: decisionOf(pending, standing, now),
      });
      return { entered, waiting };
    }
    const ends = standing.waits.flatMap(({ until }) => until ?? []);
    await store.line.put(
      key,
      pending,
      ends.length > 0 ? Math.min(...ends) : undefined,
    );
    if (standing.awaitsCommits)
      await store.commitReads.add({ ...key, release: entry.release }, now);
    const { policy } = candidate.stage;
    const beginsToWaitFor = (what: Wait['kind']) =>
      waitsFor(standing, what) &&
      !entry.waits.some(({ kind }) => kind === what);
    if (beginsToWaitFor('removal'))
      await store.announceWaitForPerson({
        kind: 'removal',
        app,
        stage,
        pending,
        removals: standing.removals.filter(({ consent }) => !consent),
      });
    if (policy.approvals && beginsToWaitFor('approval'))
      await store.announceWaitForPerson({
        kind: 'approval',
        app,
        stage,
        pending,
        groups: approvingGroups(policy, app.entity.owner),
        count: policy.approvals.count,
      });
    waiting.push({ pending, standing });
  }
  return { waiting };
}

/** Where a release in line stands, or why it has no place there any more. */
export async function judgePlace(
  {
    store,
    app,
    pipelines,
  }: Pick<PromotionContext, 'store' | 'app' | 'pipelines'>,
  stageName: string,
  pending: PendingPromotion,
  now: number,
): Promise<{ candidate: Candidate; standing: Standing } | string> {
  const release = await store.releases.get(app.name, pending.release);
  const stage = stagesOf(pipelines, release).find(
    ({ name }) => name === stageName,
  );
  if (!stage?.traits.promotable)
    return `Its pipeline no longer deploys to ${stageName}`;
  if (pending.askers.length === 0 && stage.promotion === 'manual')
    return `Promotion to ${stageName} has become manual`;
  const candidate = { app, stage, release };
  const standing = await readStanding(store, candidate, now, pending);
  if (standing.stopped) return standing.stopped;
  return waitsFor(standing, 'upstream')
    ? 'It has not succeeded in the earlier stages'
    : { candidate, standing };
}

function periodsAfter(
  periods: WaitPeriod[],
  waits: Wait[],
  now: number,
): WaitPeriod[] {
  const lasts = (period: WaitPeriod) => period.until === undefined;
  return [
    ...periods.map(period =>
      lasts(period) && !waitsFor({ waits }, period.kind)
        ? { ...period, until: now }
        : period,
    ),
    ...waits
      .filter(
        ({ kind }) =>
          !periods.some(period => lasts(period) && period.kind === kind),
      )
      .map(({ kind }) => ({ kind, since: now })),
  ];
}

function decisionOf(
  { askers, requestedAt, reason, takeOver, waits }: PendingPromotion,
  { approvals }: Standing,
  now: number,
): Decision {
  const waited = waits.length > 0;
  return {
    kind: askers.length > 0 ? 'manual' : 'automatic',
    reason,
    takeOver,
    requestedAt: waited ? requestedAt : undefined,
    approvals: approvals.length > 0 ? approvals : undefined,
    waits: waited
      ? waits.map(({ until = now, ...period }) => ({ ...period, until }))
      : undefined,
  };
}
