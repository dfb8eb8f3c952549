import type { Sql, Test } from './sql';

/** Which apps: a policy's conditions as its rules' `toQuery` gives them, a token's limit, or a listing's filters. */
export type AppCondition =
  | { allOf: AppCondition[] }
  | { anyOf: AppCondition[] }
  | { not: AppCondition }
  | { key: 'name' | 'owner' | 'stage'; values: string[] }
  | { nameStartsWith: string }
  | { nameIncludes: string }
  | { hasEntity: boolean };

/** For the table `apps`, as `a`. */
export function conditionTest(sql: Sql, condition: AppCondition): Test {
  const testOf = (part: AppCondition) => conditionTest(sql, part);
  if ('allOf' in condition) return sql.all(condition.allOf.map(testOf));
  if ('anyOf' in condition) return sql.any(condition.anyOf.map(testOf));
  if ('not' in condition) return sql.not(testOf(condition.not));
  if ('nameStartsWith' in condition)
    return sql.holds('a.name', condition.nameStartsWith, '= 1');
  if ('nameIncludes' in condition)
    return sql.holds(
      'lower(a.name)',
      condition.nameIncludes.toLowerCase(),
      '> 0',
    );
  if ('hasEntity' in condition)
    return sql.raw(condition.hasEntity ? 'a.has_entity' : 'not a.has_entity');
  switch (condition.key) {
    case 'name':
      return sql.among('a.name', condition.values);
    case 'owner':
      return sql.among('a.owner', condition.values);
    case 'stage':
      // A listing is of whole apps, which are in no stage.
      return sql.any([]);
    default:
      throw new Error(
        `A permission rule asks for ${JSON.stringify(condition)}, which apps cannot be listed by. Its toQuery must give the key name, owner or stage.`,
      );
  }
}
