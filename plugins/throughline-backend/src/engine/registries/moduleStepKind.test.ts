import { mockServices } from '@backstage/backend-test-utils';
import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import { registriesOf, targetWith } from '../../__testUtils__/pipelinesOf';
import { Overtaken } from '../../model/errors/Overtaken';
import { runStep } from '../loop/runStep';
import { MODULE_DEADLINE_MS, moduleStepKind } from './moduleStepKind';

const NOW = 5_000;
const SHIP: any = {
  id: 's1',
  kind: 'ship',
  role: 'delivery',
  name: 'ship',
  title: 'Shipment',
  phase: 'deploy',
  wave: 0,
  after: ['s0'],
  state: 'Running',
  reason: 'starting',
  startedAt: 1,
};
const rolloutOf = (state: string, ...children: object[]): any => ({
  id: 'r1',
  app: 'shop',
  stage: 'dev',
  release: 3,
  traceId: 't',
  state,
  target: {
    ...targetWith(),
    driver: 'acme',
    destinations: { acme: { fleet: 'north' } },
  },
  root: { kind: 'rollout', children },
});
const FACTS = {
  id: 'r1',
  app: 'shop',
  stage: 'dev',
  release: 3,
  traceId: 't',
  target: { cluster: 'local', namespace: 'shop-dev', metadata: {} },
};
const contextOf = (): any => ({
  rollout: rolloutOf('Running'),
  snapshot: {
    definition: {},
    workloads: [{ name: 'api', image: 'api:1' }],
    artifacts: {},
    metadata: {},
  },
  destination: { fleet: 'north' },
  now: NOW,
  inBackground: jest.fn(),
});
const logger = mockServices.logger.mock();
const never = () => new Promise<never>(() => {});

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

describe("a module's step", () => {
  /** Runs it as the loop does, as the only kind of step of a driver. */
  function turn(
    run: (context: any, step: any) => unknown,
    step = SHIP,
    context = contextOf(),
  ) {
    const drivers = [{ name: 'acme', stepKinds: [{ kind: 'ship', run }] }];
    return runStep(
      { registries: registriesOf({ logger }, { drivers }), logger },
      context,
      step,
    );
  }
  const reporting =
    (change: object, more: object = {}) =>
    (_: unknown, step: object) => ({ step: { ...step, ...change }, ...more });

  it.each([
    { id: 'other' },
    { kind: 'apply' },
    { role: 'check' },
    { name: 'other', title: 'Other' },
    { workload: 'api' },
    { phase: 'pre-tasks' },
    { wave: 9, after: [], needs: ['other'] },
    { blocking: false },
    { watches: true },
    { startedAt: 2 },
    { children: [] },
  ])('cannot change its place or its meaning with %j', async change => {
    expect((await turn(reporting(change))).step).toStrictEqual(SHIP);
  });

  it('keeps its place if it reports only its state', async () => {
    const step = { state: 'Running', reason: 'under way' };
    expect((await turn(() => ({ step }))).step).toEqual({ ...SHIP, ...step });
  });

  it('keeps fields of its own, as a restart would give them back', async () => {
    const { step } = await turn(
      reporting({ ticket: 7, at: new Date(0), forget: () => {} }),
    );
    expect(step).toStrictEqual({
      ...SHIP,
      ticket: 7,
      at: '1970-01-01T00:00:00.000Z',
    });
  });

  it.each([
    undefined,
    {},
    { step: { ...SHIP, state: 'Skipped' } },
    { step: { ...SHIP, state: 'Pending' } },
    { step: { ...SHIP, state: 'Done' } },
    { step: { ...SHIP, reason: undefined } },
  ])('fails as an internal error with a bad report (case %#)', async report => {
    expect((await turn(() => report)).step).toMatchObject({
      state: 'Failed',
      internal: true,
      reason: expect.stringContaining(
        'The step ship must report itself with a reason, as Running, Succeeded or Failed',
      ),
    });
  });

  it.each([
    ['soon if it names no time', {}, {}, { retry: true }],
    [
      'at the time that it names',
      {},
      { wakeAt: 9 },
      { retry: false, wakeAt: 9 },
    ],
    [
      'only when it is woken, if it says so',
      {},
      { retry: false },
      { retry: false },
    ],
    [
      'never once it has ended',
      { state: 'Failed' },
      { retry: true },
      { retry: false },
    ],
  ])('is asked again %s', async (_, change, more, expected) => {
    const { retry, wakeAt } = await turn(reporting(change, more));
    expect({ retry, wakeAt }).toEqual(expected);
  });

  it.each([
    ['when it succeeds', {}, { state: 'Succeeded' }, NOW],
    [
      'since the time that it gave',
      {},
      { state: 'Succeeded', writtenAt: 2 },
      2,
    ],
    ['not while it runs', {}, {}, undefined],
    ['not when it fails', {}, { state: 'Failed' }, undefined],
    [
      'never if it only watches',
      { watches: true },
      { state: 'Succeeded' },
      undefined,
    ],
  ])(
    'counts as having changed the stage %s',
    async (_, own, change, writtenAt) => {
      const { step } = await turn(reporting(change), { ...SHIP, ...own });
      expect(step.writtenAt).toBe(writtenAt);
    },
  );

  it.each([
    [{}, 'paused by Ada'],
    [{ writtenAt: 2 }, 'ran'],
    [{ watches: true }, 'ran'],
  ])('with %j, in a pause, says "%s"', async (own, reason) => {
    const context = { ...contextOf(), paused: 'paused by Ada' };
    const { step } = await turn(
      reporting({ reason: 'ran' }),
      { ...SHIP, ...own },
      context,
    );
    expect(step.reason).toBe(reason);
  });

  it('is given up on at the deadline, and tried again', async () => {
    const report = turn(never);
    await jest.advanceTimersByTimeAsync(MODULE_DEADLINE_MS);
    expect(await report).toMatchObject({
      retry: true,
      step: {
        state: 'Running',
        reason: expect.stringContaining('The step took more than 30 s'),
      },
    });
  });

  it('sees only the published facts, and cannot change what the loop keeps', async () => {
    const [context, step] = [contextOf(), structuredClone(SHIP)];
    const report = await turn(
      (given, own) => {
        const seen = structuredClone([
          given.rollout,
          Object.keys(given.snapshot),
        ]);
        given.rollout.target.metadata.team = 'other';
        given.snapshot.workloads[0].image = 'other:1';
        given.destination.fleet = 'south';
        own.after.push('other');
        return { step: { ...own, seen } };
      },
      step,
      context,
    );
    expect(report.step).toEqual({
      ...SHIP,
      seen: [FACTS, ['workloads', 'artifacts', 'metadata', 'commit']],
    });
    expect([context.rollout, context.snapshot, step]).toEqual([
      contextOf().rollout,
      contextOf().snapshot,
      SHIP,
    ]);
  });

  it("keeps its background calls apart from another step's", async () => {
    const context = contextOf();
    const run = ({ inBackground }: any, step: object) => {
      inBackground('send', never);
      return { step };
    };
    for (const id of ['s1', 's2']) await turn(run, { ...SHIP, id }, context);
    expect(
      new Set(context.inBackground.mock.calls.map(([key]) => key)).size,
    ).toBe(2);
  });
});

describe("a module's clean-up", () => {
  const leftoversWith = (cleanUp: any, kind = 'ship') =>
    moduleStepKind({ kind, run: never, cleanUp }, { driver: 'acme', logger })
      .leftovers!;
  const leftBy = (before: string, after: string, step: object, kind?: string) =>
    leftoversWith(never, kind).of(
      rolloutOf(before, SHIP),
      rolloutOf(after, { ...SHIP, ...step }),
      {} as any,
    );
  const [entry] = leftBy('Running', 'Aborted', { state: 'Aborted', ticket: 7 });
  const cleanUpWith = (cleanUp: Function) =>
    leftoversWith(cleanUp).cleanUp({ now: NOW } as any, entry);

  it.each([
    ['Running', 'Failed', { state: 'Failed' }, true],
    ['Running', 'Failed', { state: 'Succeeded' }, true],
    ['Running', 'Aborted', { state: 'Aborted' }, true],
    ['Running', 'Superseded', { state: 'Superseded' }, true],
    ['Running', 'Succeeded', { state: 'Succeeded' }, false],
    ['Running', 'Running', { state: 'Failed' }, false],
    ['Failed', 'Failed', { state: 'Failed' }, false],
    ['Running', 'Failed', { state: 'Skipped', startedAt: undefined }, false],
    ['Running', 'Failed', { state: 'Failed', kind: 'other' }, false],
  ])(
    'from %s to %s, for a step with %j, is due: %s',
    (before, after, step, due) => {
      expect(leftBy(before, after, step)).toMatchObject(
        due
          ? [
              {
                kind: 'ship',
                driver: 'acme',
                action: 'stop',
                subject: 'shipment of release 3',
              },
            ]
          : [],
      );
    },
  );

  it("is not given an app's tasks because the driver has a step of kind task too", () => {
    const task = {
      kind: 'task',
      role: 'check',
      phase: 'pre-tasks',
      state: 'Failed',
    };
    expect(leftBy('Running', 'Failed', task, 'task')).toEqual([]);
  });

  it('is not kept for a kind that has none', () => {
    expect(leftoversWith(undefined)).toBeUndefined();
  });

  it('gets the step as it ended, and where its rollout went', async () => {
    const cleanUp = jest.fn();
    expect(await cleanUpWith(cleanUp)).toEqual({});
    expect(cleanUp.mock.calls).toMatchObject([
      [
        { rollout: FACTS, destination: { fleet: 'north' }, now: NOW },
        { id: 's1', state: 'Aborted', ticket: 7 },
      ],
    ]);
  });

  const waiting = (reason: string) =>
    `Waiting to clean up after shipment of release 3: ${reason}`;
  it.each([
    [
      'reports an obstacle',
      async () => ({ obstacle: 'Recalling' }),
      { obstacle: 'Recalling', retry: true },
    ],
    [
      'names a time',
      async () => ({ obstacle: 'Recalling', wakeAt: 9 }),
      { obstacle: 'Recalling', retry: false, wakeAt: 9 },
    ],
    [
      'meets a rate limit',
      () => Promise.reject(new StepDelay('limited', 9)),
      { obstacle: waiting('limited'), retry: false, wakeAt: 9 },
    ],
    [
      'has a fault',
      () => Promise.reject(new TypeError('oops')),
      { obstacle: expect.stringContaining('TypeError: oops'), retry: true },
    ],
    [
      'hangs',
      never,
      {
        obstacle: expect.stringContaining('The clean-up took more than 30 s'),
        retry: true,
      },
    ],
  ])(
    'holds the stage, and is tried again, if it %s',
    async (_, cleanUp, expected) => {
      const report = cleanUpWith(cleanUp);
      await jest.advanceTimersByTimeAsync(MODULE_DEADLINE_MS);
      expect(await report).toEqual({ next: entry, ...expected });
    },
  );

  it('is given up after a StepFailure, with a warning on its rollout', async () => {
    const { next, sequel } = await cleanUpWith(() =>
      Promise.reject(new StepFailure('it has sailed')),
    );
    expect(next).toBeUndefined();
    expect(sequel).toMatchObject({
      rollout: 'r1',
      step: 's1',
      warning: 'Shipment could not be cleaned up: it has sailed',
    });
  });

  it('ends the turn when another replica has taken the stage', async () => {
    await expect(
      cleanUpWith(() => Promise.reject(new Overtaken())),
    ).rejects.toBeInstanceOf(Overtaken);
  });
});
