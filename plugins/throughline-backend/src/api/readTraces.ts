import type {
  Lineage,
  RolloutTrace,
  SpanLink,
} from '@throughline/backstage-plugin-common';
import type { Release } from '../model/releases/types';
import type { RolloutSummary } from '../model/rollouts/types';
import { inTreeOrder } from '../model/tracing/inTreeOrder';
import type { TraceUrl } from '../model/tracing/traceUrl';
import { decisionView } from '../model/promotionViews';
import { readLineage, type TracedRollout } from './readLineage';
import type { ReadServices } from './readStatus';
import { iso, optionalIso } from '../runtime/time';

// Some tracing backends search by time, and a CI run's is not known.
const AROUND_RELEASE_MS = 6 * 3_600_000;

/** A rollout's trace, then those of its lineage. */
export async function readTraces(
  { store, traceUrl }: Pick<ReadServices, 'store' | 'traceUrl'>,
  start: RolloutSummary,
): Promise<Lineage> {
  const lineage = await readLineage(store, start);
  const releases = await store.releases.getMany(
    start.app,
    lineage.map(({ rollout }) => rollout.release),
  );
  return {
    rollouts: lineage.flatMap(traced =>
      releases
        .filter(({ id }) => id === traced.rollout.release)
        .map(release => traceView(traced, release, traceUrl)),
    ),
  };
}

function traceView(
  { rollout, traits, spans, deliveries }: TracedRollout,
  { createdAt, snapshot }: Release,
  traceUrl: TraceUrl,
): RolloutTrace {
  const { id, stage, release, state, traceId, promotedBy, decision } = rollout;
  const deliveryOf = new Map(deliveries.map(step => [step.id, step]));
  const linkView = (link: SpanLink): SpanLink =>
    link.kind === 'promotion'
      ? link
      : {
          ...link,
          traceUrl: traceUrl({
            ...rollout,
            ...link,
            createdAt: createdAt - AROUND_RELEASE_MS,
            finishedAt: createdAt + AROUND_RELEASE_MS,
          }),
        };
  return {
    id,
    stage,
    release,
    state,
    traceId,
    traits,
    traceUrl: traceUrl(rollout),
    promotedBy,
    decision: decision && decisionView(decision),
    releasedAt: iso(createdAt),
    commit: snapshot.commit,
    spans: inTreeOrder(spans).map(
      ({
        spanId,
        parentSpanId,
        name,
        startedAt,
        endedAt,
        status,
        statusMessage,
        attributes,
        links,
      }) => ({
        spanId,
        parentSpanId: parentSpanId ?? null,
        name,
        title: deliveryOf.get(spanId)?.title,
        awaitsPerson: deliveryOf.get(spanId)?.awaitsPerson,
        startTime: iso(startedAt),
        endTime: optionalIso(endedAt),
        status,
        statusMessage,
        attributes,
        links: links.map(linkView),
      }),
    ),
  };
}
