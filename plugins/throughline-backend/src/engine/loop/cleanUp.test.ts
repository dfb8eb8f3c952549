import { mockServices } from '@backstage/backend-test-utils';
import { targetWith } from '../../__testUtils__/pipelinesOf';
import { spec, TestApp } from '../../__testUtils__/TestApp';
import type { Store } from '../../database/Store';
import { EMPTY_MEMORY } from '../../model/rollouts/memory';
import { leavesOf } from '../../model/rollouts/tree';
import type { CleanUp } from '../../model/stages';
import { WORKLOAD_KINDS } from '../../wiring/builtIn';
import { Registries } from '../registries/Registries';
import type { CleanUpContext, CleanUpReport } from '../registries/types';
import { cleanUp } from './cleanUp';

type Action = CleanUp['action'];
const ALL: Action[] = ['await', 'stop', 'tidy'];
const DONE = { retry: false, wakeAt: Infinity };
const TARGET = targetWith();

const left = (action: Action, more: object = {}): CleanUp => ({
  kind: 'thing',
  action,
  subject: `the ${action}`,
  ...more,
});

/** A stage with these clean-ups, of a stand-in kind that `report` answers for. By default the database is a stand-in too. */
function stageWithLeft(
  cleanUps: CleanUp[],
  report: (entry: any) => CleanUpReport = () => ({}),
  { removal, store }: { removal?: string; store?: Store } = {},
) {
  const act = jest.fn(async (_: CleanUpContext, entry: CleanUp) =>
    report(entry),
  );
  const logger = mockServices.logger.mock();
  const registries = new Registries({
    drivers: [],
    checks: [],
    strategies: [],
    preludes: [],
    stepKinds: [
      {
        kind: 'thing',
        run: jest.fn(),
        leftovers: { of: () => [], cleanUp: act },
      },
    ],
    workloadKinds: WORKLOAD_KINDS,
  });
  const stage: any = {
    record: {
      app: 'shop',
      stage: 'dev',
      removal,
      memory: { ...EMPTY_MEMORY, cleanUps },
    },
    services: {
      registries,
      store,
      logger,
      clock: { now: () => 1 },
      clusters: { has: (name: string) => name === 'local' },
    },
    save: jest.fn(async change => void Object.assign(stage.record, change)),
  };
  return {
    act,
    logger,
    save: stage.save,
    run: (actions = ALL) => cleanUp(stage, TARGET, actions),
    stored: () => stage.record.memory.cleanUps,
  };
}

it.each<[Action[], Action[]]>([
  [['stop'], ['await', 'tidy']],
  [['await', 'stop'], ['tidy']],
  [['tidy'], ['await', 'stop']],
])('works off %j, and leaves %j alone', async (asked, others) => {
  const { run, act, stored } = stageWithLeft(ALL.map(action => left(action)));
  expect(await run(asked)).toEqual(DONE);
  expect(act.mock.calls.map(([, { action }]) => action)).toEqual(asked);
  expect(stored()).toEqual(others.map(action => left(action)));
});

it.each<[string, CleanUp[], string | undefined]>([
  [
    'work that is left to finish',
    [left('await', { progress: 'running' })],
    'Waiting for the await (running) to end. To stop it, abort this rollout and retry',
  ],
  [
    'such work that cannot be seen',
    [left('await'), left('await', { says: 'unseen' })],
    'unseen',
  ],
  ['what has not stopped', [left('stop', { says: 'stopping' })], 'stopping'],
  [
    'left work first, and then what has not stopped',
    [left('stop', { says: 'stopping' }), left('await')],
    expect.stringContaining('the await'),
  ],
  [
    'nothing that is only tidied',
    [left('tidy', { says: 'untidy' })],
    undefined,
  ],
])('the next rollout waits for %s', async (_, cleanUps, obstacle) => {
  const { run, save } = stageWithLeft(cleanUps, entry => ({
    next: { ...entry },
    obstacle: entry.says,
  }));
  expect((await run()).obstacle).toEqual(obstacle);
  expect(save).not.toHaveBeenCalled();
});

it('asks again at the earliest time that any clean-up names, and soon if one asks for that', async () => {
  const answers = [{ wakeAt: 9 }, { wakeAt: 5 }, { retry: true }];
  const { run } = stageWithLeft(
    answers.map(answer => left('tidy', { answer })),
    entry => ({ next: entry, ...entry.answer }),
  );
  expect(await run()).toEqual({ wakeAt: 5, retry: true });
});

it('stores what takes the place of an entry, and no longer waits for work that has ended', async () => {
  const { run, act, stored } = stageWithLeft(
    [left('await'), left('tidy', { subject: 'other' })],
    () => ({ next: left('tidy') }),
  );
  expect(await run(['await'])).toEqual(DONE);
  expect(stored()).toEqual([left('tidy'), left('tidy', { subject: 'other' })]);
  expect(act).toHaveBeenCalledTimes(1);
});

it.each([
  [true, [['await'], ['stop']], []],
  [false, [['await']], [left('stop')]],
])(
  'with actAtOnce: %s, acts on a decision only once it is stored',
  async (actAtOnce, seen, rest) => {
    const storedAtEachAct: Action[][] = [];
    const { run, stored } = stageWithLeft([left('await')], ({ action }) => {
      storedAtEachAct.push(stored().map(entry => entry.action));
      return action === 'await' ? { next: left('stop'), actAtOnce } : {};
    });
    await run();
    expect(storedAtEachAct).toEqual(seen);
    expect(stored()).toEqual(rest);
  },
);

it('forgets nothing if a clean-up throws', async () => {
  const cleanUps = [left('stop'), left('tidy')];
  const { run, stored } = stageWithLeft(cleanUps, ({ action }) => {
    if (action === 'stop') throw new TypeError('oops');
    return {};
  });
  await expect(run()).rejects.toThrow('oops');
  expect(stored()).toContainEqual(left('stop'));
});

it('gives up what is in a cluster that the operator has taken away', async () => {
  const cleanUps = ['local', 'gone'].map(cluster => left('stop', { cluster }));
  const { run, act, stored } = stageWithLeft(cleanUps, next => ({ next }));
  await run();
  expect(act).toHaveBeenCalledTimes(1);
  expect(stored()).toEqual([cleanUps[0]]);
});

it.each([
  [undefined, TARGET],
  ['going', undefined],
])(
  'tells a clean-up where the stage deploys, unless it is decommissioned (%s)',
  async (removal, target) => {
    const { run, act } = stageWithLeft([left('stop')], undefined, { removal });
    await run();
    expect(act.mock.calls[0][0].target).toBe(target);
  },
);

it('lets decommissioning wait for what is only tidied', async () => {
  const { run } = stageWithLeft(
    [left('tidy')],
    next => ({ next, obstacle: 'untidy' }),
    { removal: 'going' },
  );
  expect((await run()).obstacle).toBe('untidy');
});

describe.each([{ kind: 'uses:ticket' }, { driver: 'acme' }])(
  'what a module has left that is no longer installed (%j)',
  whose => {
    const entry = left('stop', { ...whose, subject: 'shipment of release 3' });

    it('holds the next rollout, and says what to do', async () => {
      const { run, stored } = stageWithLeft([entry]);
      expect((await run()).obstacle).toBe(
        'Waiting to clean up after shipment of release 3, whose module is no longer installed. Ask the operator to put it back',
      );
      expect(stored()).toEqual([entry]);
    });

    it('is dropped if nothing would wait for it', async () => {
      const { run, stored } = stageWithLeft([left('tidy', whose)]);
      expect([await run(), stored()]).toEqual([DONE, []]);
    });

    it('does not hold up decommissioning, and is logged', async () => {
      const { run, stored, logger } = stageWithLeft([entry], undefined, {
        removal: 'going',
      });
      expect([await run(), stored()]).toEqual([DONE, []]);
      expect(logger.warn).toHaveBeenCalledWith(
        expect.stringContaining(
          'shop:dev goes on without cleaning up after shipment',
        ),
      );
    });
  },
);

it('records what became of a step on its ended rollout, unless retention has removed that', async () => {
  const shop = await TestApp.create();
  await shop.push({ 'api.yaml': spec('api:1') });
  await shop.finish('dev', 'Aborted');
  const { rollouts } = shop.store;
  const { id } = (await rollouts.newest({ app: 'shop', stage: 'dev' }))!;
  const [step] = leavesOf((await rollouts.get('shop', id)).root);
  const { run, stored } = stageWithLeft(
    ['removed', id].map(rollout => left('await', { rollout })),
    ({ rollout }) => ({
      sequel: {
        rollout,
        step: step.id,
        amend: own => ({ ...own, reason: 'It ended later' }),
        warning: 'It failed',
      },
    }),
    { store: shop.store },
  );

  await run();
  const after = await rollouts.get('shop', id);
  expect(after).toMatchObject({ state: 'Aborted', warnings: ['It failed'] });
  expect(leavesOf(after.root)).toEqual([{ ...step, reason: 'It ended later' }]);
  expect(stored()).toEqual([]);
}, 60_000);
