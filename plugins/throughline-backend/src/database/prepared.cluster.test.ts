import { databases, ENGINES } from './__testUtils__/engines';
import { prepared } from './prepared';

describe.each(ENGINES)('a prepared statement on %s', engine => {
  it('is built once for each shape, and gives each call its own values', async () => {
    const knex = await databases.init(engine);
    await knex.schema.createTable('things', table => {
      table.text('name').primary();
      table.bigInteger('size');
      table.boolean('busy');
    });
    const insert = prepared<object[]>((db, rows) => db('things').insert(rows));
    const build = jest.fn((db, { above, limit }) => {
      const query = db('things')
        .where({ busy: true })
        .orderBy('name', 'desc')
        .limit(limit);
      return above === undefined ? query : query.where('size', '>', above);
    });
    const select = prepared<{ above?: number; limit: number }, any>(build);
    const names = async (limit: number, above?: number) =>
      (await select(knex, { above, limit })).rows.map(({ name }) => name);
    const remove = prepared<string[]>((db, some) =>
      db('things').whereIn('name', some).delete(),
    );

    await insert(knex, [
      { name: "a?'", size: null, busy: true },
      { name: 'b', size: 8_000_000_000_000_000, busy: true },
    ]);
    await insert(knex, [
      { name: 'c', size: 3, busy: true },
      { name: 'd', size: null, busy: false },
    ]);

    expect(await names(9)).toEqual(['c', 'b', "a?'"]);
    expect(await names(1)).toEqual(['c']);
    expect(await names(9, 2)).toEqual(['c', 'b']);
    expect(await names(9, 3)).toEqual(['b']);
    expect(build).toHaveBeenCalledTimes(2);
    expect((await remove(knex, [])).count).toBe(0);
    const undone = knex.transaction(async transaction => {
      expect((await remove(transaction, ['b', 'c', 'x'])).count).toBe(2);
      throw new Error('undone');
    });
    await expect(undone).rejects.toThrow('undone');
    expect(await names(9)).toHaveLength(3);
  });
});
