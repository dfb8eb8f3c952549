import { WorkQueue, type WorkResult } from './WorkQueue';

function queueOf(run: (item: string) => Promise<WorkResult>) {
  const runs: string[] = [];
  const queue = new WorkQueue<string>({
    keyOf: item => item,
    laneOf: item => item[0],
    workersPerLane: 1,
    run: item => {
      runs.push(item);
      return run(item);
    },
    onError: () => {},
  });
  return { queue, runs };
}
const taking = (ms: number) =>
  new Promise<WorkResult>(resolve => setTimeout(resolve, ms, {}));

describe('the work queue', () => {
  beforeEach(() => jest.useFakeTimers());
  afterEach(() => jest.useRealTimers());

  it('merges the wakes that come during a run into one more run', async () => {
    const { queue, runs } = queueOf(() => taking(10));
    for (let i = 0; i < 5; i++) queue.add('a1');
    await jest.advanceTimersByTimeAsync(100);
    expect(runs).toEqual(['a1', 'a1']);
  });

  it('gives one late run to the adds that can wait, also to those during a run, and none if it has run since', async () => {
    const { queue, runs } = queueOf(() => taking(10));
    queue.add('a1');
    for (const item of ['a1', 'b1', 'b1', 'c1']) queue.addWithin(item, 100);
    queue.add('c1');
    await jest.advanceTimersByTimeAsync(90);
    expect(runs).toEqual(['a1', 'c1']);
    await jest.advanceTimersByTimeAsync(1000);
    expect(runs.sort()).toEqual(['a1', 'a1', 'b1', 'c1']);
  });

  it('lets a lane that hangs hold up no other', async () => {
    const { queue, runs } = queueOf(item => taking(item === 'a1' ? 1e6 : 10));
    for (const item of ['a1', 'a2', 'b1', 'b2']) queue.add(item);
    await jest.advanceTimersByTimeAsync(100);
    expect(runs).toEqual(['a1', 'b1', 'b2']);
  });

  it('holds no worker for a key that waits, and wakes it on time', async () => {
    const wakeAt = Date.now() + 5000;
    const { queue, runs } = queueOf(async item =>
      item === 'a1' && Date.now() < wakeAt ? { wakeAt } : {},
    );
    queue.add('a1');
    queue.add('a2');
    await jest.advanceTimersByTimeAsync(4999);
    expect(runs).toEqual(['a1', 'a2']);
    await jest.advanceTimersByTimeAsync(1);
    expect(runs).toEqual(['a1', 'a2', 'a1']);
  });

  it('repeats a failing key ever more slowly, until it is stopped', async () => {
    const { queue, runs } = queueOf(() => Promise.reject(new Error('down')));
    queue.add('a1');
    await jest.advanceTimersByTimeAsync(60_000);
    expect(runs.length).toBeGreaterThanOrEqual(10);
    expect(runs.length).toBeLessThanOrEqual(11);
    await queue.stop();
    expect(jest.getTimerCount()).toBe(0);
  });
});

it('lets the process serve other things during a long queue of work that never waits', async () => {
  const { queue, runs } = queueOf(async () => ({}));
  for (let i = 0; i < 100; i++) queue.add(`a${i}`);
  await new Promise(resolve => setImmediate(resolve));
  expect(runs.length).toBeLessThan(3);
  await queue.stop();
});
