import { waitFor } from '@throughline/local-stack';
import { DueStages } from './DueStages';

function start(more: object = {}) {
  const batches: string[][] = [];
  const due = new DueStages(
    {
      stagesIn: async cluster => [{ app: 'all', stage: 'dev', cluster }],
      async look(stages) {
        batches.push(stages.map(({ app }) => app));
        if (stages[0].app === 'hanging') await new Promise(() => {});
        if (stages[0].app === 'failing' && batches.length === 1)
          throw new Error('The database is away');
      },
      isBursting: () => false,
      onError() {},
      ...more,
    },
    { gatherMs: 5, inBurstMs: 300, batch: 2 },
  );
  const add = (cluster: string, ...apps: string[]) =>
    apps.forEach(app => due.add(cluster, { app, stage: 'dev' }));
  const after = async (count: number) => {
    await waitFor('the batches', () => batches.length >= count);
    due.stop();
    return batches;
  };
  return { due, add, after };
}

it('looks once at a stage that changed several times, in batches', async () => {
  const { due, add, after } = start();
  add('near', 'a', 'b', 'a', 'c');
  due.addAll('near');
  expect(await after(2)).toEqual([
    ['a', 'b'],
    ['c', 'all'],
  ]);
});

it('lets no cluster wait for one that hangs', async () => {
  const { add, after } = start();
  add('far', 'hanging');
  add('near', 'a');
  expect(await after(2)).toEqual([['hanging'], ['a']]);
});

it('tries a batch again that failed', async () => {
  const { add, after } = start();
  add('near', 'failing');
  expect(await after(2)).toEqual([['failing'], ['failing']]);
});

it('puts stages off in a burst, but not for ever', async () => {
  const { add, after } = start({ isBursting: () => true });
  const started = Date.now();
  add('near', 'a');
  expect(await after(1)).toEqual([['a']]);
  expect(Date.now() - started).toBeGreaterThanOrEqual(300);
});
