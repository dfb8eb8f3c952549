import type { Store } from '../../database/Store';
import type { RolloutSummary } from '../../model/rollouts/types';
import type { StageKey } from '../../model/stages';

/** Takes a release out of a stage's line, with its approvals, and records why. */
export async function leaveLine(
  store: Store,
  key: StageKey,
  release: number,
  why: string,
  now: number,
): Promise<void> {
  await store.line.remove(key, release);
  await store.marks.remove(key.app, {
    stage: key.stage,
    release,
    kind: 'approved',
  });
  await store.events.add(key, {
    time: now,
    kind: 'withdrawn',
    message: `Release ${release} stopped waiting for promotion. ${why}`,
  });
}

/** What a new rollout does to the app's lines. Nothing that it has passed may overtake it later. */
export async function clearLineFor(
  store: Store,
  rollout: RolloutSummary,
): Promise<void> {
  const { app, stage, release, createdAt, decision } = rollout;
  // An approval lets a release in once.
  if (decision)
    await store.marks.remove(app, { stage, release, kind: 'approved' });
  const all = await store.line.of({ app });
  if (all.length === 0) return;
  const highest = await store.rollouts.highestRelease(app, stage);
  for (const pending of all.filter(
    entry => entry.stage === stage && entry.release <= highest,
  )) {
    await (pending.release === release
      ? store.line.remove(rollout, release)
      : leaveLine(
          store,
          rollout,
          pending.release,
          `Release ${release} was deployed first`,
          createdAt,
        ));
  }
  // The release that it replaces may have been soaking for a later stage.
  await store.line.makeDue(app);
}
