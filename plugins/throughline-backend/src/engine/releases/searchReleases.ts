import type { Store } from '../../database/Store';
import type { Release } from '../../model/releases/types';

const BATCH = 200;
// Fewer digits would match by chance.
const TRACE_ID_START = /^[\da-f]{7,32}$/;

/** The newest releases below `before` that match. With no text, all do. `holder`: one that is known to match. */
export async function searchReleases(
  store: Store,
  app: string,
  text: string,
  limit: number,
  before?: number,
  holder?: number,
): Promise<Release[]> {
  const typed = text.trim().toLowerCase();
  // A whole traceparent stands for its trace.
  const wanted =
    /^[\da-f]{2}-([\da-f]{32})-[\da-f]{16}-[\da-f]{2}$/.exec(typed)?.[1] ??
    typed;
  if (wanted === '') return store.releases.page(app, { limit, before });

  const ids = [
    ...(holder === undefined ? [] : [holder]),
    ...(/^\d{1,9}$/.test(wanted) ? [Number(wanted)] : []),
    ...(TRACE_ID_START.test(wanted)
      ? await store.rollouts.releasesByTrace(app, wanted)
      : []),
  ];
  // The database only narrows it down, by the longest run that JSON and both engines leave as it is.
  const [holding = ''] = wanted
    .split(/[^\w./-]+/)
    .sort((a, b) => b.length - a.length);
  const found: Release[] = [];
  let below = before;
  for (;;) {
    const batch = await store.releases.page(app, {
      limit: BATCH,
      before: below,
      only: { holding, ids },
    });
    found.push(
      ...batch.filter(
        release => ids.includes(release.id) || matches(release, wanted),
      ),
    );
    if (found.length >= limit || batch.length < BATCH)
      return found.slice(0, limit);
    below = batch[BATCH - 1].id;
  }
}

function matches({ snapshot }: Release, wanted: string): boolean {
  const { definition, workloads } = snapshot;
  const requests = [
    snapshot,
    ...workloads.flatMap(({ request }) => request ?? []),
  ];
  const pairs = [
    snapshot.artifacts,
    ...[
      definition.context,
      ...definition.workloads.map(({ context }) => context),
      ...requests,
    ].map(({ metadata }) => metadata),
  ].flatMap(map =>
    Object.entries(map).map(([key, value]) => `${key}=${value}`),
  );
  const texts = [
    ...pairs,
    definition.matrix?.version,
    ...workloads.flatMap(({ image, version }) => [image, version]),
  ];
  const starts = [
    snapshot.commit,
    ...workloads.map(({ commit }) => commit),
    ...(TRACE_ID_START.test(wanted)
      ? requests.map(({ traceparent }) => traceparent?.slice(3))
      : []),
  ];
  return (
    texts.some(text => text?.toLowerCase().includes(wanted)) ||
    starts.some(id => id?.startsWith(wanted))
  );
}
