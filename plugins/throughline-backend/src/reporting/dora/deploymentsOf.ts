import type { DoraDeployment, PastRollout } from '../../model/history';
import { verdictOf } from '../../model/rollouts/verdictOf';

/** Each stage's deployments, from one app's rollouts. Both are oldest first. */
export function deploymentsOf(
  history: PastRollout[],
): Map<string, DoraDeployment[]> {
  const starts = leadStarts(history);
  const stages = new Map<string, DoraDeployment[]>();
  const highest = new Map<string, { release: number; rank: number }>();
  const rankOf = ranksOf(history);
  const commitsBetween = commitTimes(history);
  const ranks = new Map<DoraDeployment, number>();
  for (const rollout of history) {
    const { stage, release, finishedAt: at } = rollout;
    const deployments = stages.get(stage) ?? [];
    stages.set(stage, deployments);
    const verdict = verdictOf(rollout);
    if (!verdict || at === undefined) continue;

    const previous = deployments.at(-1);
    const current: DoraDeployment =
      previous?.release === release ? previous : { release, at };
    if (current !== previous) deployments.push(current);
    const rank = rankOf(rollout);
    ranks.set(current, rank);
    // A redeploy of what has already been delivered changes nothing.
    if (current.deliveredAt !== undefined) continue;
    // Going back to an older release says that the newer one was bad.
    if (previous && rank < (ranks.get(previous) ?? rank))
      previous.failedAt ??= previous.deliveredAt;

    if (verdict === 'failed') {
      current.failedAt ??= at;
      continue;
    }
    current.deliveredAt = at;
    const newest = highest.get(stage);
    if (release > (newest?.release ?? 0) && rank >= (newest?.rank ?? 0)) {
      highest.set(stage, { release, rank });
      const cutAt = starts.get(rollout.traceId) ?? at;
      // A stage's first release brings all that came before it, of which only its own commits say anything of the pipeline.
      const times = commitsBetween(newest?.release ?? release - 1, release);
      current.leadTimesMs = (times.length > 0 ? times : [cutAt]).map(time =>
        // A committer's clock may be wrong.
        Math.max(at - Math.min(time, cutAt), 0),
      );
    }
  }
  return stages;
}

/** When the commits were written that the releases after `from` have brought, up to `to`. */
function commitTimes(
  history: PastRollout[],
): (from: number, to: number) => number[] {
  const byRelease = new Map<number, number[]>();
  for (const { release, committedAt } of history)
    if (committedAt) byRelease.set(release, committedAt);
  return (from, to) => {
    const times: number[][] = [];
    for (let id = from + 1; byRelease.size > 0 && id <= to; id++)
      times.push(byRelease.get(id) ?? []);
    return times.flat();
  };
}

/** Orders what is deployed from old to new: a discovered release counts as the first of its versions in the stage. */
function ranksOf(history: PastRollout[]): (rollout: PastRollout) => number {
  const keyOf = ({ stage, versions }: PastRollout) => `${stage} ${versions}`;
  const first = new Map<string, number>();
  for (const rollout of history)
    if (rollout.versions !== undefined && !first.has(keyOf(rollout)))
      first.set(keyOf(rollout), rollout.release);
  return rollout => first.get(keyOf(rollout)) ?? rollout.release;
}

/** By trace: when the earliest release in its lineage was cut. A link leads only to an earlier rollout. */
function leadStarts(history: PastRollout[]): Map<string, number> {
  const starts = new Map<string, number>();
  for (const { traceId, releasedAt, upstream } of history) {
    const earlier = upstream.flatMap(linked => starts.get(linked) ?? []);
    starts.set(traceId, Math.min(releasedAt, ...earlier));
  }
  return starts;
}
