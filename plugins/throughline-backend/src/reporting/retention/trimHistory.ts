import type { LoggerService } from '@backstage/backend-plugin-api';
import { setImmediate } from 'node:timers/promises';
import type { Settings } from '../../config/settings';
import type { Store } from '../../database/Store';
import { isDatabaseOutage } from '../../model/errors/isDatabaseOutage';
import { logError } from '../../runtime/logError';
import { expired } from './expired';

// Keeps each transaction short, and each statement within the engines' limits on parameters.
const BATCH = 500;

/** What is past a limit and still needed can cease to be needed with no new row, as when a release leaves a line. */
const QUIET_APPS_EVERY_MS = 24 * 3_600_000;

/** By app, what was past the limits when it was last trimmed, and when that was. */
export type Trimmed = Map<string, { counts: string; at: number }>;

/** Removes expired rollouts, releases and events. It looks only at apps that may have some, and touches no cluster. */
export async function trimHistory(
  { store, logger }: { store: Store; logger: LoggerService },
  { count, ageMs }: Settings['retention'],
  now: number,
  trimmed: Trimmed = new Map(),
): Promise<void> {
  const limits = { count, since: now - ageMs };
  const due = await store.due.pastLimits(limits);
  for (const name of trimmed.keys()) if (!due.has(name)) trimmed.delete(name);
  for (const [name, { counts, newestAt }] of due) {
    const last = trimmed.get(name);
    const quietSince = now - QUIET_APPS_EVERY_MS;
    if (
      last?.counts === counts &&
      newestAt < quietSince &&
      last.at > quietSince
    )
      continue;
    // SQLite answers without any I/O, so many apps would otherwise keep requests waiting.
    await setImmediate();
    try {
      let more = true;
      while (more)
        more = await store.transaction(transaction =>
          trimApp(transaction, name, limits),
        );
      trimmed.set(name, { counts, at: now });
    } catch (error) {
      if (isDatabaseOutage(error)) throw error;
      logError(logger, `The history of ${name} could not be trimmed`, error);
    }
  }
}

/** True if there is more to remove. */
async function trimApp(
  store: Store,
  app: string,
  limits: { count: number; since: number },
): Promise<boolean> {
  if (!(await store.apps.find(app))) return false;
  // No promotion can then link to a rollout that is about to go.
  await store.apps.lock(app);
  const stages = await store.stages.ofApp(app);
  const gone = expired(
    {
      stages,
      waiting: (await store.line.of({ app })).map(({ release }) => release),
      marks: await store.marks.of(app),
      rollouts: await store.rollouts.history(app),
      releases: await store.releases.history(app),
    },
    limits,
  );
  await store.rollouts.remove(app, { ids: gone.rollouts.slice(0, BATCH) });
  if (gone.rollouts.length > BATCH) return true;
  await store.releases.remove(app, gone.releases.slice(0, BATCH));
  if (gone.releases.length > 0) await store.inputs.trim(app);
  for (const stage of stages) await store.events.trim(stage, limits);
  return gone.releases.length > BATCH;
}
