import { Progress } from './Progress';

let now: number;
let progress: Progress;
beforeEach(() => {
  now = 0;
  progress = new Progress(1000, () => now);
});
const pass = (ms: number) => progress.beat((now += ms));

it('stalls while a turn hangs, and recovers when it ends', async () => {
  const turn = Promise.withResolvers<void>();
  const running = progress.during('shop:dev', () => turn.promise);
  pass(900);
  expect(progress.pulse().stalls).toEqual([]);
  pass(1100);
  expect(progress.pulse()).toMatchObject({
    stalls: [expect.stringContaining('turn has lasted 2 s')],
    oldestTurnMs: 2000,
  });
  turn.resolve();
  await running;
  expect(progress.pulse()).toMatchObject({ stalls: [], oldestTurnMs: 0 });
});

it('tells a database that is down from a loop that nobody runs', () => {
  now = 3000;
  expect(progress.pulse().stalls).toEqual([
    expect.stringContaining('database has not answered for 3 s'),
  ]);
  progress.beat(undefined);
  expect(progress.pulse().stalls).toEqual([
    expect.stringContaining('No replica has run the loop for 3 s'),
  ]);
});

it('counts a stage whose turns keep failing, until one does not', async () => {
  const fail = () =>
    progress
      .during('shop:dev', () => Promise.reject(new Error('no')))
      .catch(() => {});
  await fail();
  pass(2000);
  await fail();
  expect(progress.pulse()).toMatchObject({ stalls: [], failingStages: 1 });
  await progress.during('shop:dev', async () => {});
  expect(progress.pulse().failingStages).toBe(0);
});

it('stalls while stages wait for a turn and none begins, but not while a long queue moves', async () => {
  pass(3000);
  expect(progress.pulse(0).stalls).toEqual([
    expect.stringContaining('waited 3 s for a turn'),
  ]);
  await progress.during('shop:dev', async () => {});
  expect(progress.pulse(0).stalls).toEqual([]);
});
