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
