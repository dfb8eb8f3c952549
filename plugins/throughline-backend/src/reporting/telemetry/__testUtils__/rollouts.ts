import type { Store } from '../../../database/Store';
import { recordChange } from '../../../engine/loop/recordChange';
import { EMPTY_MEMORY } from '../../../model/rollouts/memory';
import type { Rollout } from '../../../model/rollouts/types';

export const SNAPSHOT: any = {
  definition: {
    context: { pipeline: 'default', metadata: { team: 'payments' } },
    workloads: [],
    tasks: [],
  },
  workloads: [],
  metadata: {},
};

/** A rollout of one deploy phase, as it starts and as it ends. */
export function rolloutOf(n: number, more: object = {}) {
  const id = (digit: string) => digit + n.toString(16).padStart(15, '0');
  const startedAt = Date.now() - 2000;
  const at = (state: string, finishedAt?: number): Rollout => {
    const progress = { state, reason: 'why', startedAt, finishedAt, wave: 0 };
    const phase = { id: id('b'), kind: 'phase', name: 'deploy', children: [] };
    return {
      id: `r${n}`,
      app: 'shop',
      sequence: n,
      stage: 'dev',
      release: n,
      traceId: id('c') + id('c'),
      spanId: id('a'),
      createdAt: startedAt,
      target: { cluster: 'local', namespace: 'shop-dev', metadata: {} },
      links: [],
      plan: { workloads: [], stale: [] },
      root: {
        ...progress,
        id: id('a'),
        kind: 'rollout',
        name: `rollout ${n}`,
        children: [{ ...phase, ...progress, phase: 'deploy' }],
      },
      ...progress,
      ...more,
    } as any;
  };
  return {
    running: at('Running'),
    ended: (state = 'Succeeded') => at(state, startedAt + 1500),
  };
}

export async function begin(store: Store, rollout: Rollout, cause = 'source') {
  await store.apps.claim(rollout.app, {} as any);
  await store.transaction(async transaction => {
    await transaction.releases.insert({
      app: rollout.app,
      id: rollout.release,
      createdAt: rollout.createdAt,
      cause: cause as any,
      snapshot: SNAPSHOT,
    });
    await recordChange(transaction, undefined, rollout, SNAPSHOT);
    await transaction.stages.assign(rollout, EMPTY_MEMORY);
  });
}

export async function rollOut(
  store: Store,
  n: number,
  { state, cause, ...more }: Record<string, any> = {},
) {
  const { running, ended } = rolloutOf(n, more);
  await begin(store, running, cause);
  await store.transaction(transaction =>
    recordChange(transaction, running, ended(state), SNAPSHOT),
  );
  return ended(state);
}
