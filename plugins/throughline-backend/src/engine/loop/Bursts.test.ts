import { Bursts } from './Bursts';

it('is a burst while many stages have work, and not while one has much', () => {
  let now = 0;
  const bursts = new Bursts(() => now);
  for (let i = 0; i < 50; i++) bursts.note('shop:dev');
  expect(bursts.isBursting()).toBe(false);
  for (let i = 0; i < 10; i++) bursts.note(`app-${i}:dev`);
  expect(bursts.isBursting()).toBe(true);
  now += 3_000;
  expect(bursts.isBursting()).toBe(false);
});

it('lets mere progress wait longer in a larger burst, up to a limit', () => {
  const bursts = new Bursts(() => 0);
  expect(bursts.progressWaitMs(5_000)).toBe(300);
  for (let i = 0; i < 10; i++) bursts.note(`app-${i}:dev`);
  expect([10, 400, 5_000].map(busy => bursts.progressWaitMs(busy))).toEqual([
    3_000, 6_000, 15_000,
  ]);
});
