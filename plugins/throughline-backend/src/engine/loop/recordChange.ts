import type { Store } from '../../database/Store';
import type { Snapshot } from '../../model/releases/types';
import type { Rollout } from '../../model/rollouts/types';
import { changedSpans, type SpanRecord } from '../../model/tracing/spans';

export interface RolloutChange {
  before?: Rollout;
  after: Rollout;
  snapshot: Snapshot;
  /** Those that the change starts, ends or alters. */
  spans: SpanRecord[];
}

/** Stores a new or changed rollout with all that follows from the change. Call it in a transaction. */
export async function recordChange(
  store: Store,
  before: Rollout | undefined,
  after: Rollout,
  snapshot: Snapshot,
): Promise<void> {
  await (before
    ? store.rollouts.update(before, after)
    : store.rollouts.insert(after));
  const spans = changedSpans(before, after, snapshot);
  await store.traces.putSpans(after.id, spans);
  await store.announce({ before, after, snapshot, spans });
}
