import { mockServices } from '@backstage/backend-test-utils';
import { Signals } from './Signals';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

it.each([
  [false, 200],
  [true, 2_000],
])(
  'tells of changes together (in a burst: %s), and of none after it stops',
  (isBursting, ms) => {
    const publish = jest.fn(async (_: any) => {});
    const signals = new Signals(
      { publish },
      mockServices.logger.mock(),
      () => isBursting,
    );
    const counts = () =>
      publish.mock.calls.map(([{ message }]) => message.count);

    signals.changed();
    jest.advanceTimersByTime(ms - 1);
    signals.changed();
    expect(counts()).toEqual([]);
    jest.advanceTimersByTime(1);
    signals.changed();
    jest.advanceTimersByTime(ms);
    expect(counts()).toEqual([1, 2]);

    signals.changed();
    signals.stop();
    signals.changed();
    jest.advanceTimersByTime(10_000);
    expect(counts()).toEqual([1, 2]);
  },
);
