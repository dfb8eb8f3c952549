import type { Knex } from 'knex';
import { LRUCache } from 'lru-cache';
import { isPostgres } from './engine';

export interface Result<Row> {
  rows: Row[];
  /** Of the rows that it gave or changed. */
  count: number;
}

interface Compiled {
  sql: string;
  /** For each `?`, where its value comes from. */
  bindings: Array<(values: unknown[]) => unknown>;
}

/** While a statement is built, value number N stands as this plus N. A number passes wherever Knex takes a value. */
const FIRST_PLACEHOLDER = 8_000_000_000_000_000;
const SHAPES_KEPT = 32;

/**
 * A statement that Knex builds once for each shape of its parameters, which are values in objects and arrays. Building takes
 * three quarters of the time of a simple query, and a rollout makes some seventy.
 *
 * `build` gets placeholders, so it may look only at which keys are there, and at how long the arrays are. A null is a value
 * like any other, and so never becomes `is null`. `first` and `pluck` do not apply.
 */
export function prepared<Params, Row = never>(
  build: (knex: Knex, params: Params) => Knex.QueryBuilder,
): (knex: Knex, params: Params) => Promise<Result<Row>> {
  const shapes = new LRUCache<string, Compiled>({ max: SHAPES_KEPT });
  return async (knex, params) => {
    const values: unknown[] = [];
    const shape = `${knex.client.dialect}${shapeOf(params, values)}`;
    let compiled = shapes.get(shape);
    if (!compiled) {
      const placeholders = withPlaceholders(params, { next: 0 }) as Params;
      compiled = compile(build(knex, placeholders));
      shapes.set(shape, compiled);
    }
    const reply = await knex.raw(
      compiled.sql,
      compiled.bindings.map(pick => pick(values) as Knex.RawBinding),
    );
    if (isPostgres(knex)) return { rows: reply.rows, count: reply.rowCount };
    return Array.isArray(reply)
      ? { rows: reply, count: reply.length }
      : { rows: [], count: reply.changes };
  };
}

function compile(query: Knex.QueryBuilder): Compiled {
  const { sql, bindings } = query.toSQL();
  return {
    sql,
    bindings: bindings.map(binding =>
      typeof binding === 'number' && binding >= FIRST_PLACEHOLDER
        ? values => values[binding - FIRST_PLACEHOLDER]
        : () => binding,
    ),
  };
}

/** Also adds the values to the list, in the order in which `withPlaceholders` numbers them. */
function shapeOf(params: unknown, values: unknown[]): string {
  if (params === undefined) return '-';
  if (typeof params !== 'object' || params === null) {
    values.push(params);
    return '?';
  }
  let shape = '{';
  for (const [key, value] of Object.entries(params))
    shape += key + shapeOf(value, values);
  return `${shape}}`;
}

function withPlaceholders(params: unknown, count: { next: number }): unknown {
  if (params === undefined) return undefined;
  if (typeof params !== 'object' || params === null)
    return FIRST_PLACEHOLDER + count.next++;
  if (Array.isArray(params))
    return params.map(value => withPlaceholders(value, count));
  return Object.fromEntries(
    Object.entries(params).map(([key, value]) => [
      key,
      withPlaceholders(value, count),
    ]),
  );
}
