import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import { moduleTurns } from '../../__testUtils__/moduleTurns';
import { targetWith } from '../../__testUtils__/pipelinesOf';
import { Overtaken } from '../../model/errors/Overtaken';
import { MODULE_DEADLINE_MS } from './ModuleCalls';
import { CLEAN_UP_MS } from './moduleLeftovers';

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
  begun: true,
  deadline: 100_000,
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
});
const never = () => new Promise<never>(() => {});
const throwing = (error: Error) => () => Promise.reject(error);
const reporting =
  (more: object = {}) =>
  async () => ({ state: 'Running', reason: 'under way', ...more });
const withKind = (kind: object) =>
  moduleTurns({
    drivers: [{ name: 'acme', stepKinds: [{ kind: 'ship', ...kind }] }],
  });
const ask = (run: Function, step: object = {}, context: object = {}) =>
  withKind({ run }).ask({ ...contextOf(), ...context }, { ...SHIP, ...step });

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

describe("a module's step", () => {
  it('is stored as begun, with its deadline, before the module is called', async () => {
    const run = jest.fn();
    expect(
      await ask(run, {
        begun: undefined,
        deadline: undefined,
        timeoutMs: 7_000,
      }),
    ).toMatchObject({
      step: { begun: true, deadline: NOW + 7_000 },
      wakeAt: NOW,
    });
    expect(run).not.toHaveBeenCalled();
  });

  it('can change nothing but what a report has', async () => {
    const { step } = await ask(
      reporting({
        id: 'x',
        role: 'check',
        wave: 9,
        blocking: false,
        revision: 'abc',
        internal: true,
        deadline: 1e15,
        children: [],
      }),
    );
    expect(step).toEqual({
      ...SHIP,
      reason: 'under way',
      pacing: expect.anything(),
    });
  });

  it('may say that the release has been applied', async () => {
    const { step } = await ask(
      reporting({ state: 'Succeeded', applied: true }),
    );
    expect(step).toMatchObject({ state: 'Succeeded', applied: true });
  });

  it('gets its data back as a restart would give it, until it reports other data', async () => {
    const { step } = await ask(
      reporting({ data: { at: new Date(0), forget: () => {} } }),
    );
    const data = { at: '1970-01-01T00:00:00.000Z' };
    const run = jest.fn(reporting());
    expect((await ask(run, step, { now: 9_000 })).step.data).toEqual(data);
    expect(run).toHaveBeenCalledWith(expect.anything(), { id: 's1', data });
  });

  it.each([
    [{ state: 'Skipped' }, 'state: '],
    [{ reason: undefined }, 'reason: '],
    [{ url: 'ftp://example.com/a' }, 'url: '],
    [{ askAfterMs: NaN }, 'askAfterMs: '],
    [{ data: 'x'.repeat(20_000) }, 'may take 16 KiB'],
  ])(
    'fails, without blaming the release, for a bad report (case %#)',
    async (report, fault) => {
      const { step } = await ask(reporting(report));
      expect(step).toMatchObject({ state: 'Failed', internal: true });
      expect(step.reason).toContain('the acme driver gave a bad report');
      expect(step.reason).toContain(fault);
    },
  );

  it('says that a connection failed, and not to where', async () => {
    const error = Object.assign(
      new Error('request to /t?token=s3cret failed'),
      { code: 'ECONNRESET' },
    );
    expect((await ask(throwing(error))).step).toMatchObject({
      state: 'Running',
      reason: 'waiting for the acme driver: its connection failed (ECONNRESET)',
    });
  });

  it('has the answer taken of a call that a pause has come too late for', async () => {
    const { turn } = withKind({ run: reporting({ state: 'Succeeded' }) });
    const { step } = await turn(contextOf(), SHIP);
    await jest.advanceTimersByTimeAsync(0);
    expect(
      (await turn({ ...contextOf(), paused: 'paused by Ada' }, step)).step,
    ).toMatchObject({ state: 'Succeeded', writtenAt: NOW });
  });

  it('is not called again in a pause because a restart has lost that answer', async () => {
    const run = jest.fn();
    const { step } = await ask(run, { calling: true }, { paused: 'frozen' });
    expect([step.reason, step.calling, run.mock.calls]).toEqual([
      'frozen',
      undefined,
      [],
    ]);
  });

  it('has a reason of several lines shown on one', async () => {
    expect((await ask(reporting({ reason: 'a\nb' }))).step.reason).toBe('a b');
  });

  it('has a long reason cut', async () => {
    expect(
      (await ask(reporting({ reason: 'x'.repeat(1e6) }))).step.reason,
    ).toHaveLength(1_001);
  });

  it('logs an error that was not foreseen, and does not show its words', async () => {
    const module = withKind({ run: throwing(new TypeError('token s3cret')) });
    expect((await module.ask(contextOf(), SHIP)).step).toMatchObject({
      state: 'Failed',
      internal: true,
      reason:
        "the acme driver had an error. Ask the operator to look for it in the backend's log",
    });
    expect(module.logger.error).toHaveBeenCalledTimes(1);
  });

  it.each([
    ['StepFailure', 'Failed'],
    ['StepDelay', 'Running'],
  ])("is understood when it throws another copy's %s", async (name, state) => {
    const { step } = await ask(
      throwing(Object.assign(new Error('why'), { name })),
    );
    expect([step.state, step.reason, step.internal]).toEqual([
      state,
      'why',
      undefined,
    ]);
  });

  const asked = (repeats: number) => ({
    reason: 'under way',
    pacing: { dueAt: 0, repeats },
  });
  it.each([
    ['after a second', reporting(), {}, 1_000],
    ['later if its answer is the same', reporting(), asked(1), 4_000],
    ['within 30 s', reporting(), asked(20), 30_000],
    [
      'soon if its answer has changed',
      reporting({ reason: 'new' }),
      asked(20),
      1_000,
    ],
    ['when it wants', reporting({ askAfterMs: 60_000 }), {}, 60_000],
    [
      'not at once, whatever it wants',
      reporting({ askAfterMs: -1 }),
      {},
      1_000,
    ],
    [
      'when a rate limit ends',
      throwing(new StepDelay('limited', NOW + 9_000)),
      {},
      9_000,
    ],
    ['by its deadline', throwing(new StepDelay('limited', 1e12)), {}, 95_000],
  ])('is asked again %s', async (_, run, step, wait) => {
    expect((await ask(run, step)).wakeAt).toBe(NOW + wait);
  });

  it('is not asked early when something else wakes the stage', async () => {
    const run = jest.fn();
    expect(
      (await ask(run, { pacing: { dueAt: 9_000, repeats: 0 } })).wakeAt,
    ).toBe(9_000);
    expect(run).not.toHaveBeenCalled();
  });

  it.each([
    ['when it succeeds', {}, { state: 'Succeeded' }, NOW],
    ['when it says so', {}, { written: true }, NOW],
    ['since it first said so', { writtenAt: 2 }, { written: true }, 2],
    [
      'not when a person has approved',
      { awaitsPerson: true },
      { state: 'Succeeded' },
      undefined,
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
    async (_, step, report, writtenAt) => {
      expect((await ask(reporting(report), step)).step.writtenAt).toBe(
        writtenAt,
      );
    },
  );

  it.each([
    [{}, 'paused by Ada', undefined],
    [{ writtenAt: 2 }, 'under way', SHIP.deadline],
    [{ watches: true }, 'under way', SHIP.deadline],
  ])('with %j, in a pause, says "%s"', async (own, reason, deadline) => {
    const { step } = await ask(reporting(), own, { paused: 'paused by Ada' });
    expect([step.reason, step.deadline]).toEqual([reason, deadline]);
  });

  it('is stopped by a pause, or by the end of its rollout, that comes during its call', async () => {
    const write = jest.fn();
    let meanwhile: () => void;
    const module = withKind({
      async run({ confirm }: any) {
        meanwhile();
        await confirm();
        write();
      },
    });
    meanwhile = () =>
      void module.stored.pauses.push({ source: 'request', by: 'Ada' });
    expect((await module.ask(contextOf(), SHIP)).step.reason).toBe(
      'paused by Ada',
    );

    module.stored.pauses = [];
    meanwhile = () => void (module.stored.newest.state = 'Superseded');
    await expect(module.ask(contextOf(), SHIP)).rejects.toBeInstanceOf(
      Overtaken,
    );
    expect(write).not.toHaveBeenCalled();
  });

  it('holds no turn while its call hangs, which is aborted at the deadline and made again', async () => {
    const run = jest.fn(never);
    const { turn } = withKind({ run });
    expect(await turn(contextOf(), SHIP)).toEqual({
      step: { ...SHIP, calling: true },
    });
    await jest.advanceTimersByTimeAsync(MODULE_DEADLINE_MS);
    expect((run.mock.calls as any)[0][0].signal.aborted).toBe(true);
    expect(await turn(contextOf(), SHIP)).toMatchObject({
      wakeAt: NOW + 1_000,
      step: {
        state: 'Running',
        reason: expect.stringContaining('its last call timed out'),
      },
    });
  });

  it('shares 16 calls at a time with the other steps of its driver', async () => {
    const run = jest.fn(never);
    const { turn } = withKind({ run });
    for (let id = 0; id < 20; id++)
      await turn(contextOf(), { ...SHIP, id: `s${id}` });
    await jest.advanceTimersByTimeAsync(0);
    expect(run).toHaveBeenCalledTimes(16);
  });

  it('sees only the published facts, and cannot change what the loop keeps', async () => {
    const context = contextOf();
    const run = async (given: any) => {
      const data = structuredClone([given.rollout, Object.keys(given.release)]);
      given.rollout.target.metadata.team = 'other';
      given.release.workloads[0].image = 'other:1';
      given.destination.fleet = 'south';
      return reporting({ data })();
    };
    expect((await ask(run, {}, context)).step.data).toEqual([
      FACTS,
      ['workloads', 'artifacts', 'metadata', 'commit'],
    ]);
    expect(context).toEqual(contextOf());
  });
});

describe("a module's clean-up", () => {
  const leftBy = (before: string, after: string, step: object, kind = 'ship') =>
    withKind({ kind })
      .registries.leftoversOf({ kind, driver: 'acme', action: 'stop' })!
      .of(
        rolloutOf(before, SHIP),
        rolloutOf(after, { ...SHIP, ...step }),
        {} as any,
      );
  const [entry] = leftBy('Running', 'Aborted', { state: 'Aborted', data: 7 });

  function setUp(kind: object) {
    const module = withKind(kind);
    const attempt = async (left: any = entry, now = NOW) => {
      const turn = () =>
        module.registries
          .leftoversOf(entry)!
          .cleanUp({ now, inBackground: module.inBackground } as any, left);
      await turn();
      await jest.advanceTimersByTimeAsync(0);
      return turn();
    };
    return { ...module, attempt };
  }

  it.each([
    ['Running', 'Failed', { state: 'Failed' }, true],
    ['Running', 'Aborted', { state: 'Aborted' }, true],
    ['Running', 'Superseded', { state: 'Superseded' }, true],
    ['Running', 'Failed', { state: 'Succeeded' }, false],
    ['Running', 'Running', { state: 'Failed' }, false],
    ['Failed', 'Failed', { state: 'Failed' }, false],
    ['Running', 'Aborted', { state: 'Aborted', begun: undefined }, false],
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
                subject: 'Shipment of release 3',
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

  it("gets the step's data, and where its rollout went", async () => {
    const cleanUp = jest.fn();
    expect(await setUp({ cleanUp }).attempt()).toEqual({});
    expect(cleanUp.mock.calls).toMatchObject([
      [
        { rollout: FACTS, destination: { fleet: 'north' } },
        { id: 's1', data: 7 },
      ],
    ]);
  });

  it.each([jest.fn(), undefined])(
    "holds the stage until the step's last call has ended (case %#)",
    async cleanUp => {
      const answer = Promise.withResolvers();
      const { turn, attempt } = setUp({ run: () => answer.promise, cleanUp });
      await turn(contextOf(), SHIP);
      expect((await attempt()).obstacle).toBe(
        'Waiting to clean up after Shipment of release 3',
      );
      expect(cleanUp?.mock.calls ?? []).toEqual([]);

      answer.resolve(reporting()());
      expect(await attempt()).toEqual({});
    },
  );

  it.each([
    [new StepDelay('recalling'), 'recalling', NOW + 1_000],
    [new StepDelay('limited', 9_000), 'limited', 9_000],
    [new StepDelay('limited', 1e12), 'limited', NOW + CLEAN_UP_MS],
    [new TypeError('oops'), 'the acme driver had an error', NOW + 1_000],
  ])(
    'holds the stage after %s, for five minutes at most',
    async (error, reason, wakeAt) => {
      const { attempt } = setUp({ cleanUp: throwing(error) });
      const report = await attempt();
      expect(report).toMatchObject({
        obstacle: expect.stringContaining(`release 3: ${reason}`),
        wakeAt,
      });
      expect(await attempt(report.next, NOW + CLEAN_UP_MS)).toEqual({
        sequel: expect.objectContaining({
          warning: expect.stringContaining(
            `Shipment could not be cleaned up: ${reason}`,
          ),
        }),
      });
    },
  );

  it('is given up at once after a StepFailure, with a warning on its rollout', async () => {
    expect(
      await setUp({
        cleanUp: throwing(new StepFailure('it has sailed')),
      }).attempt(),
    ).toEqual({
      sequel: expect.objectContaining({
        rollout: 'r1',
        step: 's1',
        warning: 'Shipment could not be cleaned up: it has sailed',
      }),
    });
  });
});
