import type { Knex } from 'knex';
import { isPostgres } from '../engine';

/** A condition that is true or false for each row, and never null, so that `not` gives the other rows. */
export type Test = Knex.Raw;

/** Conditions that mean the same on both engines. A `column` is SQL of ours; all else is bound. */
export class Sql {
  constructor(private readonly knex: Knex) {}

  raw(sql: string, ...bindings: Knex.RawBinding[]): Test {
    return this.knex.raw(`(${sql})`, bindings);
  }

  not(test: Test): Test {
    return this.raw('not ?', test);
  }

  all(tests: Test[]): Test {
    return tests.length > 0 ? this.#join(tests, 'and') : this.raw('1 = 1');
  }

  any(tests: Test[]): Test {
    return tests.length > 0 ? this.#join(tests, 'or') : this.raw('1 = 0');
  }

  /** The list is one parameter, since the engines limit how many a statement has. */
  among(column: string, values: string[]): Test {
    const list = values.filter(isStorable);
    return isPostgres(this.knex)
      ? this.raw(`${column} is not null and ${column} = any(?::text[])`, list)
      : this.raw(
          `${column} is not null and ${column} in (select value from json_each(?))`,
          JSON.stringify(list),
        );
  }

  /** Not LIKE, which has wildcards, and ignores case on SQLite. */
  holds(column: string, part: string | Knex.Raw, where: '> 0' | '= 1'): Test {
    if (typeof part === 'string' && !isStorable(part)) return this.any([]);
    const find = isPostgres(this.knex) ? 'strpos' : 'instr';
    return this.raw(`${find}(${column}, ?) ${where}`, part);
  }

  /** A key of a JSON document, as text. */
  field(column: string, key: string): Knex.Raw {
    // PostgreSQL refuses a document that has the escape of a NUL or of half a character anywhere in it.
    return isPostgres(this.knex)
      ? this.raw(`replace(${column}, ?, ?)::json ->> '${key}'`, '\\u', '\\t')
      : this.raw(`json_extract(${column}, '$.${key}')`);
  }

  /** Orders as JavaScript does, whatever the database's locale. */
  bytewise(column: string): string {
    return isPostgres(this.knex) ? `${column} collate "C"` : column;
  }

  /** In halves, since SQLite limits the depth of an expression. */
  #join(tests: Test[], operator: 'and' | 'or'): Test {
    if (tests.length === 1) return tests[0];
    const half = tests.length >> 1;
    return this.raw(
      `? ${operator} ?`,
      this.#join(tests.slice(0, half), operator),
      this.#join(tests.slice(half), operator),
    );
  }
}

/** Other text is in no column, and a driver would refuse it or turn it into text that could be. */
function isStorable(text: string): boolean {
  return !text.includes('\0') && !/\p{Surrogate}/u.test(text);
}
