import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate } from 'node:timers/promises';
import { Slots } from './Slots';

describe('calls that share slots', () => {
  it('wait only for those of their own key, even for one that fails', async () => {
    const slots = new Slots(1);
    const log: string[] = [];
    const call = (key: string, name: string) =>
      slots.run(key, async () => {
        log.push(`${name} starts`);
        await setImmediate();
        log.push(`${name} ends`);
        throw new Error(name);
      });
    await Promise.allSettled([
      call('a', 'first'),
      call('a', 'second'),
      call('b', 'other'),
    ]);
    expect(log.filter(line => !line.startsWith('other'))).toEqual([
      'first starts',
      'first ends',
      'second starts',
      'second ends',
    ]);
    expect(log.slice(0, 2)).toEqual(['first starts', 'other starts']);
  });

  it("keep their caller's context", async () => {
    const slots = new Slots(1);
    const trace = new AsyncLocalStorage<number>();
    const calls = [1, 2, 3].map(id =>
      trace.run(id, () => slots.run('a', async () => trace.getStore())),
    );
    expect(await Promise.all(calls)).toEqual([1, 2, 3]);
  });
});
