import { resolvePackagePath } from '@backstage/backend-plugin-api';
import { EMPTY_MEMORY } from '../model/rollouts/memory';
import { rollOut } from '../reporting/telemetry/__testUtils__/rollouts';
import { databases, ENGINES, openStore as open } from './__testUtils__/engines';

const letters = (count: number, channel = 'a') =>
  Array.from({ length: count }, (_, n) => ({ channel, payload: { n } }));
const at = (now: number, limit = 100) => ({ limit, now, until: now + 100 });

describe.each(ENGINES)('in %s', id => {
  it('gives each message to one replica, until its claim runs out', async () => {
    const { outbox } = await open(await databases.init(id));
    await outbox.add(letters(600), 1);
    expect(await outbox.due(['a', 'b'], 10)).toEqual(['a']);
    const claims = await Promise.all(
      Array.from({ length: 8 }, () => outbox.claim('a', at(10))),
    );
    const ids = claims.flat().map(message => message.id);
    expect([ids.length, new Set(ids).size]).toEqual([600, 600]);
    expect(await outbox.due(['a'], 50)).toEqual([]);

    expect(await outbox.claim('a', at(200, 600))).toHaveLength(600);
    // The first holder wakes, too late.
    await outbox.release(ids, 110);
    expect(await outbox.due(['a'], 250)).toEqual([]);
  });

  it('keeps a claim that is renewed, and not for a holder whose claim has passed on', async () => {
    const { outbox } = await open(await databases.init(id));
    await outbox.add(letters(1), 1);
    const [{ id: message }] = await outbox.claim('a', at(10));
    await outbox.extend([message], 110, 300);
    await outbox.extend([message], 110, 900);
    expect(await outbox.due(['a'], 200)).toEqual([]);
    expect(await outbox.due(['a'], 300)).toEqual(['a']);
  });

  it('offers a postponed message when it is due, and trims one channel alone', async () => {
    const { outbox } = await open(await databases.init(id));
    await outbox.add([...letters(3), ...letters(2, 'b')], 1);
    const [first] = await outbox.claim('a', at(10, 1));
    await outbox.postpone([first.id], 110, 20);
    expect(await outbox.claim('a', at(15))).toHaveLength(2);
    expect(await outbox.claim('a', at(20))).toEqual([
      { ...first, attempts: 1 },
    ]);
    expect(await outbox.trim('a', { count: 1, since: 0 })).toBe(2);
    expect(await outbox.trim('a', { count: 1, since: 2 })).toBe(1);
    expect(await outbox.backlogs()).toEqual([
      { channel: 'b', length: 2, oldestAt: 1 },
    ]);
  });

  it('opens a database of the first release whole, and measures its history', async () => {
    const knex = await databases.init(id);
    await knex.migrate.up({
      directory: resolvePackagePath(
        '@throughline/backstage-plugin-backend',
        'migrations',
      ),
    });
    expect(await knex.schema.hasTable('outbox')).toBe(false);
    const today = await databases.init(id);
    const old = await open(today);
    const first = await rollOut(old, 1, { state: 'Failed' });
    const links = [{ traceId: first.traceId }];
    await rollOut(old, 2, { cause: 'discovery', links });
    const tables = ['apps', 'releases', 'rollouts', 'stages', 'spans'];
    for (const table of tables) {
      const columns = Object.keys(await knex(table).columnInfo());
      for (const row of await today(table).select(columns))
        await knex(table).insert(row);
    }
    const formatOne = { inventory: [], verified: [], jobs: [] };
    await knex('stages').update({ memory: JSON.stringify(formatOne) });
    const dump = () => Promise.all(tables.map(table => knex(table).select()));
    const before = await dump();

    const store = await open(knex);
    expect(await dump()).toMatchObject(
      // A start ends dead leases, which raises the stage's revision. Format 2 rewrites the other two.
      before.map(rows =>
        rows.map(({ revision: _, memory: __, target: ___, ...row }) => row),
      ),
    );
    expect((await store.stages.find(first))?.memory).toEqual(EMPTY_MEMORY);
    expect((await store.rollouts.get('shop', first.id)).target).toMatchObject(
      first.target,
    );
    expect(await store.outbox.backlogs()).toEqual([]);
    expect(await store.history.of(['shop'])).toMatchObject([
      { release: 1, finishedAt: first.finishedAt, root: first.root },
      { release: 2, upstream: [first.traceId], root: undefined },
    ]);
  });
});
