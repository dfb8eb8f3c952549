/** A path into a schema as the reference writes it, such as `pipelines.NAME.stages[].cluster`. */
const dotted = (keys: string[]): string =>
  keys
    .map(key => (key === '*' ? 'NAME' : key))
    .join('.')
    .replaceAll('.[]', '[]');

/**
 * The records in `contract/`. For each, the names by which users know an entry, given its path.
 * A changeset must use these names, so each should be what a user would search the changelog for.
 */
export const NAMES = {
  actions: ([id, ...keys]) => [id, dotted(keys)],
  cli: path => [
    path.filter(part => !/^(-|argument \d)/.test(part)).join(' '),
    ...path.filter(part => part.startsWith('-')),
  ],
  config: keys => [dotted(keys)],
  deploy: ([folder, object]) => [object ?? `deploy/${folder}`],
  formats: ([format, ...keys]) =>
    format === 'context' && keys.length > 0
      ? [keys[0], dotted(keys.slice(1))]
      : [dotted(keys) || format],
  routes: ([routeOrType, ...keys]) => [
    routeOrType.replace(/ \((in|out)\)$/, ''),
    dotted(keys).replace(/^(query|path|header) /, ''),
  ],
} satisfies Record<string, (path: string[]) => string[]>;

export type RecordName = keyof typeof NAMES;

export function namesOf(record: RecordName, path: string[]): string[] {
  return NAMES[record](path).filter(Boolean);
}
