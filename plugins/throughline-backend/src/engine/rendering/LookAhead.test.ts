import { once } from 'node:events';
import { LookAhead } from './LookAhead';

const { signal } = new AbortController();
const endless = (stop: AbortSignal) =>
  once(stop, 'abort').then(() => Promise.reject(stop.reason));

it('starts nothing early while other work runs, early or not', async () => {
  const ahead = new LookAhead(60_000);
  const refused = jest.fn();
  await ahead.inTurn('a', async () => ahead.offer('b', signal, refused));
  const caller = new AbortController();
  ahead.offer('b', caller.signal, endless);
  ahead.offer('c', signal, refused);
  expect(await ahead.inTurn('c', async () => 'not held up')).toBe(
    'not held up',
  );
  expect(refused).not.toHaveBeenCalled();
  caller.abort();
  await ahead.inTurn('b', async () => {});
});

it('stops early work that takes long, and then gives it its turn', async () => {
  const ahead = new LookAhead(1);
  let given: AbortSignal | undefined;
  ahead.offer('a', signal, stop => endless((given = stop)));
  expect(await ahead.inTurn('a', async () => given?.aborted)).toBe(true);
});
