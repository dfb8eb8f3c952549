/* eslint-disable @backstage/no-relative-monorepo-imports */
import type Database from 'better-sqlite3';
import { digest } from '../../../plugins/throughline-backend/src/runtime/digest';

/** Turns a text about the model app into the same about another. */
export type Copy = (text: string) => string;

const TABLES = {
  apps: 'name',
  releases: 'app',
  rollouts: 'app',
  stages: 'app',
  running: 'app',
};

/** Copies the model's rows until there are that many apps. It gives what copies its objects to match, the model's own first. */
export function copyApp(
  database: Database.Database,
  model: string,
  apps: number,
): Copy[] {
  const rowsOf = (table: string, column: string) =>
    database
      .prepare(`select * from ${table} where ${column} = ?`)
      .all(model) as Array<Record<string, any>>;
  const rollouts = rowsOf('rollouts', 'app');
  const objects = JSON.stringify(
    rollouts.flatMap(({ plan }) =>
      JSON.parse(plan).workloads.flatMap((each: any) => each.objects),
    ),
  );
  // Each object is stamped with these, and has drifted if they are not those of the stored one.
  const digestsOf = (text: string): string[] =>
    JSON.parse(text).flatMap((object: any) =>
      [object, object.spec?.template].filter(Boolean).map(digest),
    );
  const ids: string[] = rollouts.map(({ id }) => id);
  const originals = [model, ...ids, ...digestsOf(objects)];
  const pattern = new RegExp(originals.join('|'), 'g');

  const copies = Array.from({ length: apps - 1 }, (_, n): Copy => {
    const number = String(n).padStart(6, '0');
    const app = `app-${number}`;
    const own = [
      app,
      ...ids.map(id => id.slice(0, -number.length) + number),
      ...digestsOf(objects.replaceAll(model, app)),
    ];
    return text =>
      text.replace(pattern, found => own[originals.indexOf(found)]);
  });
  database.transaction(() => {
    for (const [table, column] of Object.entries(TABLES))
      for (const row of rowsOf(table, column)) {
        const values = Object.values(row);
        const insert = database.prepare(
          `insert into ${table} values (${values.map(() => '?').join()})`,
        );
        for (const copy of copies)
          insert.run(
            values.map(value =>
              typeof value === 'string' ? copy(value) : value,
            ),
          );
      }
  })();
  return [text => text, ...copies];
}
