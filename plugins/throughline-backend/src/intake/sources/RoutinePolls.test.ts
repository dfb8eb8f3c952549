import { mockServices } from '@backstage/backend-test-utils';
import type { App } from '../../model/apps';
import { RoutinePolls } from './RoutinePolls';

const MINUTE = 60_000;

beforeEach(() => jest.useFakeTimers({ now: 0 }));
afterEach(() => jest.useRealTimers());

/** Five apps share a branch. The poller is a stand-in, which notes a look-up for each branch and a download for each new one. */
function setUp(
  count: number,
  { type = '', readAt = undefined as number | undefined },
) {
  const apps = new Map<string, App>();
  for (let at = 0; at < count; at++)
    apps.set(`${at}`, {
      name: `${at}`,
      life: 'active',
      entity: { source: 'dir:.' },
      source: { problems: [], readAt },
    } as never);
  const keyOf = ({ name }: App) => `repo${Math.floor(Number(name) / 5)}`;
  const state = {
    isBursting: false,
    requests: [] as number[],
    steps: [] as number[],
  };
  const polledAt = new Map<string, number>();
  const polls = new RoutinePolls({
    apps: {
      watched: async () => [...apps.values()],
      named: async names => names.map(name => apps.get(name)!),
    },
    reader: {
      branchOf: app =>
        type ? { key: keyOf(app), host: 'host', type } : undefined,
    },
    poller: {
      poll(some) {
        const fresh = some.filter(({ source }) => !source.readAt);
        for (const each of [some, fresh])
          new Set(each.map(keyOf)).forEach(() =>
            state.requests.push(Date.now()),
          );
        state.steps.push(some.length);
        for (const app of some) {
          app.source.readAt = 1;
          polledAt.set(app.name, Date.now());
        }
      },
    },
    isBursting: () => state.isBursting,
    intervalMs: MINUTE,
    clock: Date,
    logger: mockServices.logger.mock(),
  });
  const rounds = async (left: number) => {
    for (let round = 0; round < left; round++) {
      await polls.beginRound();
      await jest.advanceTimersByTimeAsync(MINUTE);
    }
  };
  return { polls, state, polledAt, rounds };
}

it("reads 2,000 new repos on GitHub, and then each every four minutes, within the host's 900 requests a minute", async () => {
  const { state, polledAt, rounds } = setUp(10_000, { type: 'github' });
  await rounds(14);
  expect(polledAt.size).toBe(10_000);
  polledAt.clear();
  await rounds(4);
  expect(polledAt.size).toBe(10_000);
  const { requests } = state;
  expect(
    requests.filter((at, index) => requests[index + 810] < at + MINUTE),
  ).toEqual([]);
});

it('polls each of 600 branches on GitHub in every round', async () => {
  const { polledAt, rounds } = setUp(3_000, { type: 'github', readAt: 1 });
  await rounds(1);
  expect(polledAt.size).toBe(3_000);
});

it('gives every branch its turn although the catalog holds each round up for two intervals', async () => {
  const { polls, polledAt } = setUp(5_000, { type: 'github', readAt: 1 });
  for (let round = 0; round < 3; round++) {
    const dueAt = Date.now();
    await jest.advanceTimersByTimeAsync(2 * MINUTE);
    await polls.beginRound(dueAt);
  }
  polls.stop();
  expect(polledAt.size).toBe(5_000);
});

it.each([
  [30, 1],
  [10_000, 162],
])(
  'polls %i folders within the interval, in %i steps',
  async (count, steps) => {
    const { state, polledAt, rounds } = setUp(count, { readAt: 1 });
    await rounds(1);
    expect([polledAt.size, state.steps.length]).toEqual([count, steps]);
  },
);

it('gives way to a burst until it ends, or for one interval', async () => {
  const { polls, state, polledAt, rounds } = setUp(1, { readAt: 1 });
  state.isBursting = true;
  await rounds(1);
  expect(polledAt.get('0')).toBe(MINUTE);
  await polls.beginRound();
  await jest.advanceTimersByTimeAsync(2_900);
  state.isBursting = false;
  await jest.advanceTimersByTimeAsync(MINUTE);
  expect(polledAt.get('0')).toBe(MINUTE + 3_000);
});

it('reads a new app during a burst', async () => {
  const { polls, state, polledAt } = setUp(1, {});
  state.isBursting = true;
  await polls.beginRound();
  expect(polledAt.size).toBe(1);
});
