import { LRUCache } from 'lru-cache';
import type { Store } from '../../database/Store';
import type { Release } from '../../model/releases/types';
import type { Rollout } from '../../model/rollouts/types';
import type { StageKey, StageRecord } from '../../model/stages';

export interface Loaded {
  rollout: Rollout;
  release: Release;
}

type Version = Pick<StageRecord, 'app' | 'stage' | 'rolloutId' | 'revision'>;

const keyOf = ({ app, stage }: StageKey) => `${app}:${stage}`;

const MOST_KEPT = 256;

/**
 * Unfinished rollouts as their last turns left them, so that a rollout of many steps is not read again for each. The database
 * still decides: whatever changes a rollout raises its stage's revision, and then the rollout is read anew.
 */
export class LoadedRollouts {
  readonly #kept = new LRUCache<string, Loaded & { revision: number }>({
    max: MOST_KEPT,
  });

  /** Nothing stays kept, so that a turn which throws leaves nothing that may be ahead of the database. */
  async take(
    { rollouts, releases }: Pick<Store, 'rollouts' | 'releases'>,
    record: Version,
  ): Promise<Loaded> {
    const { app, rolloutId, revision } = record;
    const kept = this.#kept.get(keyOf(record));
    this.forget(record);
    if (kept?.revision === revision && kept.rollout.id === rolloutId)
      return kept;
    const rollout = await rollouts.get(app, rolloutId);
    return { rollout, release: await releases.get(app, rollout.release) };
  }

  /** `record` is the stage as the turn left it. */
  keep(record: Version, loaded: Loaded): void {
    if (loaded.rollout.finishedAt !== undefined) return;
    this.#kept.set(keyOf(record), { ...loaded, revision: record.revision });
  }

  forget(stage: StageKey): void {
    this.#kept.delete(keyOf(stage));
  }
}
