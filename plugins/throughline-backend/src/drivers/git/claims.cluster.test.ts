import type { Assignment } from '@throughline/backstage-plugin-spec';
import { targetWith, viaGit } from '../../__testUtils__/pipelinesOf';
import {
  databases,
  ENGINES,
  openStore,
} from '../../database/__testUtils__/engines';
import type { Store } from '../../database/Store';
import { EMPTY_MEMORY } from '../../model/rollouts/memory';
import { assertKeysFree, claimKeys } from './claims';

const repo = 'https://git.example.com/acme/deploy';
let store: Store;
let sequence = 0;

describe.each(ENGINES)('in %s', engine => {
  beforeEach(async () => {
    store = await openStore(await databases.init(engine));
    for (const app of ['a', 'b']) {
      await store.apps.claim(app, { ref: app } as any);
      await store.releases.insert({
        app,
        id: 1,
        createdAt: 0,
        cause: 'source',
        snapshot: {} as any,
      });
    }
  }, 60_000);

  async function start(app: string, { takeOver = false, git = {} } = {}) {
    const id = `r${++sequence}`;
    const edit = { values: 'values.yaml' };
    const rollout: any = {
      id,
      app,
      stage: 'dev',
      sequence,
      release: 1,
      state: 'Running',
      reason: '',
      traceId: id,
      spanId: id,
      createdAt: 0,
      decision: { kind: 'retry', takeOver },
      target: targetWith(viaGit({ repo, edit, ...git })),
      links: [],
      root: {},
    };
    await store.rollouts.insert(rollout);
    await store.stages.assign(rollout, EMPTY_MEMORY);
    return rollout;
  }
  const helm = (values: Record<string, string>): Assignment[] =>
    Object.entries(values).map(([key, value]) => ({
      of: { kind: 'workload', name: 'api' },
      field: 'helm-value',
      key,
      value,
    }));
  const claim = (rollout: any, values: Record<string, string>) =>
    claimKeys(store, rollout, helm(values)).then(
      () => 'held',
      error => error.message,
    );

  it('shares an equal value, and names the holder of another', async () => {
    expect(await claim(await start('a'), { tag: '1', a: '1' })).toBe('held');
    const git = { repo: `${repo}.git` };
    expect(await claim(await start('b', { git }), { tag: '1', b: '2' })).toBe(
      'held',
    );
    expect(await claim(await start('a'), { tag: '1', a: '2' })).toBe('held');
    expect(await claim(await start('a'), { tag: '2' })).toBe(
      'conflict in values.yaml: b:dev holds Helm value tag at "1", and this release wants "2". Agree on one value, or run "throughline retry a dev --take-over"',
    );
  });

  it('gives a key to one of two that ask at once', async () => {
    const [a, b] = [await start('a'), await start('b')];
    const said = await Promise.all([
      claim(a, { tag: '1' }),
      claim(b, { tag: '2' }),
    ]);
    expect(said.filter(one => one === 'held')).toHaveLength(1);
  });

  it('lets a rollout take over once, and not by looking', async () => {
    const a = await start('a', { takeOver: true });
    const b = await start('b', { takeOver: true });
    expect(await claim(a, { tag: '1' })).toBe('held');
    await assertKeysFree(store, b, helm({ tag: '2' }));
    expect(await claim(a, { tag: '1' })).toBe('held');
    expect(await claim(b, { tag: '2' })).toBe('held');
    expect(await claim(a, { tag: '1' })).toMatch(/b:dev holds/);
    expect(await claim(b, { tag: '2' })).toBe('held');
  });

  it.each<[string, () => Promise<unknown>]>([
    ['rolls out without it', async () => claim(await start('a'), { a: '1' })],
    ['moves to another branch', () => start('a', { git: { branch: 'live' } })],
    [
      'is decommissioned',
      async () =>
        store.stages.remove(
          (await store.stages.find({ app: 'a', stage: 'dev' }))!,
        ),
    ],
  ])('frees a key when its stage %s', async (_, leave) => {
    await claim(await start('a'), { tag: '1' });
    const b = await start('b');
    await expect(assertKeysFree(store, b, helm({ tag: '2' }))).rejects.toThrow(
      'a:dev holds',
    );
    await leave();
    expect(await claim(b, { tag: '2' })).toBe('held');
  });
});
