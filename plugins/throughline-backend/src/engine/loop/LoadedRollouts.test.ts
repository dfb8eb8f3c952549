import type { Store } from '../../database/Store';
import type { Rollout } from '../../model/rollouts/types';
import { LoadedRollouts } from './LoadedRollouts';

const record = { app: 'shop', stage: 'dev', rolloutId: 'a', revision: 4 };
const store = {
  rollouts: {
    get: async (_: string, id: string) => ({ id, reason: 'stored' }),
  },
  releases: { get: async () => ({}) },
} as unknown as Store;

async function afterTurn(left: Partial<Rollout> = {}) {
  const rollouts = new LoadedRollouts();
  const { rollout, release } = await rollouts.take(store, record);
  rollouts.keep(record, {
    release,
    rollout: { ...rollout, reason: 'kept', ...left },
  });
  return async (change: object = {}) =>
    (await rollouts.take(store, { ...record, ...change })).rollout.reason;
}

describe('the next turn', () => {
  it('reads no rollout if nothing else has changed the stage', async () => {
    const take = await afterTurn();
    expect(await take()).toBe('kept');
  });

  it.each([{ revision: 5 }, { rolloutId: 'b' }, { stage: 'prod' }])(
    'reads the rollout for a stage with %j',
    async change => {
      const take = await afterTurn();
      expect(await take(change)).toBe('stored');
    },
  );

  it('reads the rollout after a turn that threw, and so kept nothing', async () => {
    const take = await afterTurn();
    await take();
    expect(await take()).toBe('stored');
  });

  it('reads a rollout that has finished', async () => {
    const take = await afterTurn({ finishedAt: 1 });
    expect(await take()).toBe('stored');
  });
});
