import type { YamlPath } from '@throughline/backstage-plugin-spec';
import { entryName } from './chartEdits';
import type { EarlierKey } from './types';
import { locateValue } from './valuesDocuments';
import { describePath, refusal, type YamlFile } from './YamlFile';

/**
 * A key's state, before it is set. `documents` are the file's before any key was set. `entry` is the name of the image
 * or chart that the key is in. An entry that is not there yet is one key.
 */
export function readEarlierKey(
  file: YamlFile,
  documents: unknown[],
  [document, ...key]: YamlPath,
  entry?: string,
): EarlierKey {
  const inEntry = [document, ...key.slice(0, 2)];
  const path = entry && file.get(inEntry) === undefined ? key.slice(0, 2) : key;
  let depth = 0;
  let value: unknown = documents[Number(document)] ?? null;
  while (depth < path.length && Object.hasOwn(Object(value), path[depth]))
    value = Reflect.get(Object(value), path[depth++]);

  const earlier: EarlierKey = { path };
  if (entry) {
    const above = namesakes(file, path, entry).filter(
      at => at < Number(key[1]),
    );
    earlier.entry = { name: entry, nth: above.length };
  }
  if (depth === path.length)
    return { ...earlier, was: file.getLiteral([document, ...path]) };
  return {
    ...earlier,
    missingParents: path.length - depth - 1,
    ...(value === null && { underNull: true }),
  };
}

/** Gives the keys their earlier states, in this order. Says where each was found, and what it changed. */
export function restoreKeys(
  file: YamlFile,
  keys: EarlierKey[],
): Array<{ key: EarlierKey; path: YamlPath; summary?: string }> {
  // The items at the end of a list go first, so that no other moves.
  const isItem = ({ path, entry, was }: EarlierKey) =>
    !entry && was === undefined && path.some(step => typeof step === 'number');
  const items = keys.filter(isItem).toSorted((a, b) =>
    describePath(b.path).localeCompare(describePath(a.path), 'en', {
      numeric: true,
    }),
  );
  const restored = [...keys.filter(key => !isItem(key)), ...items].flatMap(
    key => {
      const path = locate(file, key);
      return path ? [{ key, path, summary: restoreKey(file, key, path) }] : [];
    },
  );
  // A parent may have been held by a key that came later.
  for (const { key, path } of restored) removeEmptyParents(file, key, path);
  return restored;
}

function restoreKey(
  file: YamlFile,
  key: EarlierKey,
  path: YamlPath,
): string | undefined {
  const from = file.get(path);
  if (key.was === undefined) {
    if (from === undefined) return undefined;
    remove(file, key, path);
    removeEmptyParents(file, key, path);
    return `${labelOf(key)}: removed`;
  }
  const done = file.setLiteral(path, key.was);
  const to = key.was.startsWith('"') ? file.get(path) : key.was;
  return done && `${labelOf(key)}: ${done.from ?? 'none'} → ${to || 'none'}`;
}

function removeEmptyParents(
  file: YamlFile,
  key: EarlierKey,
  path: YamlPath,
): void {
  if (key.missingParents === undefined) return;
  const isEmpty = (parent: YamlPath) =>
    ['{}', '[]'].includes(JSON.stringify(file.get(parent)));
  const found = path.length - 1 - key.missingParents;
  for (let length = path.length - 1; length > found; length--)
    if (isEmpty(path.slice(0, length)))
      remove(file, key, path.slice(0, length));
  if (key.underNull && isEmpty(path.slice(0, found)))
    file.setLiteral(path.slice(0, found), '');
}

function remove(file: YamlFile, key: EarlierKey, path: YamlPath): void {
  const last = path.at(-1);
  const next = [...path.slice(0, -1), Number(last) + 1];
  if (typeof last === 'number' && !key.entry && file.get(next) !== undefined)
    throw refusal(file.path, describePath(key.path), {
      cause: `it was not there before, and removing it would move ${describePath(next.slice(1))}`,
      fix: 'Take the later items out of the list',
    });
  file.remove(path);
}

/** Undefined if its image or chart is no longer listed. */
function locate(
  file: YamlFile,
  { path, entry }: EarlierKey,
): YamlPath | undefined {
  if (!entry) return locateValue(file, path);
  const at = namesakes(file, path, entry.name).at(entry.nth);
  return at === undefined ? undefined : [file.first, ...path.with(1, at)];
}

function namesakes(file: YamlFile, [list]: YamlPath, name: string): number[] {
  return file
    .entries(String(list))
    .flatMap((entry, at) => (entryName(file, entry) === name ? [at] : []));
}

function labelOf({ path, entry }: EarlierKey): string {
  return entry ? `${path[2] ?? 'entry'} of ${entry.name}` : describePath(path);
}
