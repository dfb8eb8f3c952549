import { mockServices } from '@backstage/backend-test-utils';
import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import { parseSource } from '@throughline/backstage-plugin-spec';
import { stringify } from 'yaml';
import { z } from 'zod';
import {
  registriesOf,
  stageWith,
  targetWith,
} from '../../__testUtils__/pipelinesOf';
import { runStep } from '../../engine/loop/runStep';
import { rehearseChecks } from '../../engine/releases/rehearseChecks';
import { Overtaken } from '../../model/errors/Overtaken';
import { advance, close } from '../../model/rollouts/advance';
import { buildSteps } from '../../model/rollouts/buildSteps';
import { leavesOf } from '../../model/rollouts/tree';
import { withRoot } from '../../model/rollouts/withRoot';
import { newSpanId } from '../../model/tracing/ids';
import { STRATEGIES } from '../../wiring/builtIn';

const START = 1_000;
const DEADLINE = START + 60_000;
const logger = mockServices.logger.mock();

/** The started pre-task `change`, which uses a stand-in for a module's check and has a timeout of a minute. */
function setUp(
  run: Function,
  given: object = { queue: 'ops' },
  cleanUp?: Function,
) {
  const task = {
    apiVersion: 'throughline.dev/v1',
    kind: 'Task',
    metadata: { name: 'change' },
    spec: { uses: 'ticket', with: given, timeout: '1m' },
  };
  const content = [
    { version: 3, context: { preDeploymentTasks: ['change'] } },
    task,
  ]
    .map(document => stringify(document))
    .join('---\n');
  const { definition, problems } = parseSource(
    [{ path: 'api.yaml', content }],
    { app: 'shop' },
  );
  expect(problems).toEqual([]);
  const snapshot: any = {
    definition,
    workloads: [],
    artifacts: {},
    metadata: {},
  };
  const settings = z.strictObject({
    queue: z.string(),
    urgent: z.boolean().default(false),
  });
  const registries = registriesOf(
    { logger },
    { checkKinds: [{ kind: 'ticket', settings, run, cleanUp }] },
  );

  const placement = {
    app: 'shop',
    stage: 'dev',
    snapshot,
    target: targetWith(),
  };
  const { steps: deploy } = stageWith().driver;
  const root = advance(
    buildSteps({ ...placement, deploy, strategies: STRATEGIES, newSpanId }),
    START,
    first => registries.start(first, START),
  );
  const [step] = leavesOf(root);
  const rollout: any = {
    ...placement,
    id: 'r1',
    release: 3,
    state: 'Running',
    root,
  };
  return {
    step,
    rollout,
    registries,
    turn: (now: number) =>
      runStep({ registries, logger }, { rollout, snapshot, now } as any, step),
    rehearsed: () => rehearseChecks(registries, placement, deploy),
  };
}
const reporting =
  (change: object, more: object = {}) =>
  (_: unknown, step: object) => ({ step: { ...step, ...change }, ...more });
const throwing = (error: Error) => () => Promise.reject(error);

it("gets the Task's settings as its schema reads them, and changes nothing in the stage by passing", async () => {
  const run = jest.fn(reporting({ state: 'Succeeded', reason: 'approved' }));
  const { step, turn, rehearsed } = setUp(run);
  expect(rehearsed()).toEqual([]);
  expect((await turn(START)).step).toEqual({
    ...step,
    state: 'Succeeded',
    reason: 'approved',
    attemptCount: 1,
  });
  expect(run).toHaveBeenCalledWith(expect.anything(), step, {
    queue: 'ops',
    urgent: false,
  });
});

it.each([
  [{}, 'with.queue: '],
  [{ queue: 'ops', urgent: 'very' }, 'with.urgent: '],
  [{ queue: 'ops', quue: 'ops' }, '"quue"'],
])(
  'with %j is refused when the release is cut, and is never run',
  async (given, fault) => {
    const run = jest.fn();
    const { turn, rehearsed } = setUp(run, given);
    expect(rehearsed()).toMatchObject([
      {
        message: 'Pre-task change of api cannot run in stage dev.',
        fix: expect.stringContaining(fault),
      },
    ]);
    expect((await turn(START)).step).toMatchObject({
      state: 'Failed',
      reason: expect.stringContaining('its settings do not fit ticket'),
    });
    expect(run).not.toHaveBeenCalled();
  },
);

it.each([
  { blocking: false },
  { role: 'deploy' },
  { phase: 'post-tasks' },
  { attemptCount: 7 },
])('cannot change what it means to the rollout with %j', async change => {
  const { step, turn } = setUp(reporting(change));
  expect((await turn(START)).step).toEqual(step);
});

it.each([
  [undefined, DEADLINE],
  [DEADLINE - 1, DEADLINE - 1],
  [DEADLINE + 1, DEADLINE],
])('that wants to be asked at %s is asked by %s', async (wakeAt, expected) => {
  const { turn } = setUp(reporting({}, { wakeAt }));
  expect((await turn(START)).wakeAt).toBe(expected);
});

describe('its timeout', () => {
  const late = 'did not finish within its timeout of 60 s';
  const open = reporting({ reason: 'OPS-1 is open' });
  const down = throwing(new StepDelay('the desk is down'));

  it.each([
    [
      'has not passed a moment before',
      open,
      DEADLINE - 1,
      'Running',
      'OPS-1 is open',
    ],
    [
      'fails one that still waits',
      open,
      DEADLINE,
      'Failed',
      `${late}: OPS-1 is open`,
    ],
    [
      'lets an outage be waited out until then',
      down,
      DEADLINE - 1,
      'Running',
      'the desk is down',
    ],
    [
      'ends the wait for an outage',
      down,
      DEADLINE,
      'Failed',
      `${late}: the desk is down`,
    ],
    [
      'lets a result count that came while the backend was down',
      reporting({ state: 'Succeeded', reason: 'approved' }),
      2 * DEADLINE,
      'Succeeded',
      'approved',
    ],
    [
      'hides no refusal',
      throwing(new StepFailure('rejected')),
      DEADLINE,
      'Failed',
      'rejected',
    ],
  ])('%s', async (_, run, now, state, reason) => {
    const { step } = await setUp(run).turn(now);
    expect([step.state, step.reason, step.internal]).toEqual([
      state,
      reason,
      undefined,
    ]);
  });

  it('is kept although a rate limit lasts longer', async () => {
    const { turn } = setUp(throwing(new StepDelay('limited', 10 * DEADLINE)));
    expect(await turn(START)).toMatchObject({
      wakeAt: DEADLINE,
      step: { state: 'Running', reason: 'limited' },
    });
  });

  it.each([
    ['a fault', throwing(new TypeError('oops'))],
    ['a bad report', reporting({ state: 'Skipped' })],
  ])('does not blame the release for %s of the module', async (_, run) => {
    expect((await setUp(run).turn(DEADLINE)).step).toMatchObject({
      state: 'Failed',
      internal: true,
    });
  });

  it('fails nothing in a turn that another replica has overtaken', async () => {
    await expect(
      setUp(throwing(new Overtaken())).turn(DEADLINE),
    ).rejects.toBeInstanceOf(Overtaken);
  });
});

it('is cleaned up when its rollout is aborted, until the module gives that up', async () => {
  const cleanUp = jest
    .fn()
    .mockResolvedValueOnce({ obstacle: 'Closing OPS-1' })
    .mockRejectedValueOnce(new StepFailure('OPS-1 is locked'));
  const { rollout, registries } = setUp(jest.fn(), undefined, cleanUp);
  const aborted = withRoot(rollout, close(rollout.root, 'Aborted', 'why', 2));
  const { cleanUps } = registries.effectsOf(rollout, aborted, rollout.snapshot);
  expect(cleanUps).toMatchObject([
    { action: 'stop', subject: 'pre-task change of api of release 3' },
  ]);

  const [entry] = JSON.parse(JSON.stringify(cleanUps));
  const attempt = () =>
    registries.leftoversOf(entry)!.cleanUp({} as any, entry);
  expect(await attempt()).toMatchObject({
    next: entry,
    obstacle: 'Closing OPS-1',
  });
  expect(await attempt()).toEqual({
    sequel: expect.objectContaining({
      warning:
        'Pre-task change of api could not be cleaned up: OPS-1 is locked',
    }),
  });
});
