import { mockServices, TestDatabases } from '@backstage/backend-test-utils';
import { connect } from '../../database/connect';
import { rollOut } from '../telemetry/__testUtils__/rollouts';
import { trimHistory } from './trimHistory';

const databases = TestDatabases.create({ ids: ['SQLITE_3'] });

it("trims the other apps when one's history cannot be read, and logs that", async () => {
  const knex = await databases.init('SQLITE_3');
  const logger = mockServices.logger.mock();
  const { store } = await connect(mockServices.database({ knex }), 20_000);
  const apps = ['first', 'second', 'third'];
  let count = 0;
  for (const app of apps)
    for (let times = 0; times < 4; times++)
      await rollOut(store, ++count, { app, state: 'Failed' });
  await knex('stages').where({ app: 'second' }).update({ memory: '{' });

  await trimHistory(
    { store, logger },
    { count: 1, ageMs: 0, intervalMs: 0 },
    Date.now(),
  );
  const left = apps.map(
    async app => (await store.rollouts.history(app)).length,
  );
  expect(await Promise.all(left)).toEqual([1, 4, 1]);
  expect(logger.error.mock.calls).toEqual([
    [
      expect.stringContaining('The history of second could not be trimmed'),
      { stack: expect.stringContaining('SyntaxError') },
    ],
  ]);
}, 20_000);

it('opens no transaction for an app within the limits, and one a day for a quiet app that needs its old history', async () => {
  const knex = await databases.init('SQLITE_3');
  const { store } = await connect(mockServices.database({ knex }), 20_000);
  await rollOut(store, 1, { app: 'lone', state: 'Succeeded' });
  for (const count of [2, 3])
    await rollOut(store, count, { app: 'quiet', state: 'Succeeded' });
  const transaction = jest.spyOn(store, 'transaction');
  const hour = 3_600_000;
  const trimmed = new Map();
  const transactionsAt = async (hours: number, ageMs: number) => {
    transaction.mockClear();
    await trimHistory(
      { store, logger: mockServices.logger.mock() },
      { count: 5, ageMs, intervalMs: hour },
      Date.now() + hours * hour,
      trimmed,
    );
    return transaction.mock.calls.length;
  };
  expect(await transactionsAt(0, Date.now())).toBe(0);
  expect(await transactionsAt(48, hour)).toBe(1);
  // The first may have removed something, which counts as a change.
  await transactionsAt(49, hour);
  expect(await transactionsAt(50, hour)).toBe(0);
  expect(await transactionsAt(74, hour)).toBe(1);
}, 20_000);
