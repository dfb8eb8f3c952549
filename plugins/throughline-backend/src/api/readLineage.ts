import type { DriverTraits } from '@throughline/backstage-plugin-common';
import type { Store } from '../database/Store';
import type { DeliveryStep } from '../model/rollouts/steps';
import { isDelivery, leavesOf } from '../model/rollouts/tree';
import type { RolloutSummary } from '../model/rollouts/types';
import type { SpanRecord } from '../model/tracing/spans';

export interface TracedRollout {
  rollout: RolloutSummary;
  traits: DriverTraits;
  spans: SpanRecord[];
  deliveries: DeliveryStep[];
}

/** A rollout, then those that its root's links lead back to, nearest first and each once. */
export async function readLineage(
  store: Store,
  start: RolloutSummary,
): Promise<TracedRollout[]> {
  const lineage: TracedRollout[] = [];
  const queue = [start];
  const seen = new Set([start.traceId]);
  for (const rollout of queue) {
    const spans = await store.traces.spansOf(rollout.id);
    const { target, root } = await store.rollouts.get(rollout.app, rollout.id);
    lineage.push({
      rollout,
      traits: target.traits,
      spans,
      deliveries: leavesOf(root).filter(isDelivery),
    });
    for (const { traceId } of spans[0]?.links ?? []) {
      if (seen.has(traceId)) continue;
      seen.add(traceId);
      // Only within the app: the right to read it says nothing of another.
      const linked = await store.rollouts.findByTrace(start.app, traceId);
      if (linked) queue.push(linked);
    }
  }
  return lineage;
}
