import { isSetback } from '../../engine/releases/setbacks';
import { isFitToGoBackTo } from '../../model/policy/assess';
import type { Mark } from '../../model/promotion';
import type { Release } from '../../model/releases/types';
import type { RolloutSummary } from '../../model/rollouts/types';
import type { StageRecord } from '../../model/stages';

export interface History {
  /** Newest first. `linked`: the traces that its root links to. */
  rollouts: Array<
    Pick<
      RolloutSummary,
      'id' | 'stage' | 'release' | 'state' | 'traceId' | 'createdAt'
    > & { linked: string[] }
  >;
  /** Newest first. */
  releases: Array<Pick<Release, 'id' | 'createdAt'>>;
  /** The releases in a stage's line. */
  waiting: number[];
  marks: Mark[];
  stages: Array<
    Pick<StageRecord, 'stage' | 'rolloutId'> & {
      memory: Pick<StageRecord['memory'], 'verified'>;
    }
  >;
}

/** What is past the newest `count` or from before `since`, and is needed by nothing. */
export function expired(
  { rollouts, releases, stages, waiting, marks }: History,
  { count, since }: { count: number; since: number },
): { rollouts: string[]; releases: number[] } {
  const isRecent = ({ createdAt }: { createdAt: number }, index: number) =>
    index < count && createdAt >= since;
  const needed = new Set<History['rollouts'][number]>();
  const recent: History['rollouts'] = [];
  for (const { stage, rolloutId, memory } of stages) {
    const own = rollouts.filter(rollout => rollout.stage === stage);
    const succeeded = own.filter(({ state }) => state === 'Succeeded');
    const highest = (some: History['rollouts']) =>
      some.reduce((a, b) => (b.release > a.release ? b : a), some[0]);
    const good = succeeded.filter(({ release }) =>
      isFitToGoBackTo(marks, release, stage),
    );
    const running = [rolloutId, ...memory.verified.map(entry => entry.rollout)];
    [
      ...own.filter(({ id }) => running.includes(id)),
      succeeded[0],
      // What a rollback goes back to.
      good.find(({ release }) => release !== succeeded[0].release),
      good.find(({ release }) => release < succeeded[0].release),
      // A release in line must still show what it has passed, however long a freeze lasts.
      ...succeeded.filter(({ release }) => waiting.includes(release)),
      // Promotion is decided by these.
      highest(own),
      highest(succeeded),
    ].forEach(rollout => rollout && needed.add(rollout));
    recent.push(...own.filter(isRecent));
  }

  // A set's iterator also visits what is added on the way, so this takes in the whole lineage.
  const byTrace = new Map(rollouts.map(rollout => [rollout.traceId, rollout]));
  for (const { linked } of needed) {
    for (const upstream of linked.flatMap(
      traceId => byTrace.get(traceId) ?? [],
    ))
      needed.add(upstream);
  }

  const kept = new Set([...needed, ...recent]);
  const inUse = new Set([
    releases[0]?.id,
    ...waiting,
    ...[...kept].map(({ release }) => release),
  ]);
  // A release that was cut before another's rejection or rollback may have the same images, which only that mark tells.
  const staying = releases.filter(
    (release, index) => inUse.has(release.id) || isRecent(release, index),
  );
  for (const { release, time } of marks.filter(isSetback))
    if (staying.some(({ id, createdAt }) => id > release && createdAt <= time))
      inUse.add(release);
  return {
    rollouts: rollouts
      .filter(rollout => !kept.has(rollout))
      .map(({ id }) => id),
    releases: releases
      .filter(
        (release, index) => !inUse.has(release.id) && !isRecent(release, index),
      )
      .map(({ id }) => id),
  };
}
