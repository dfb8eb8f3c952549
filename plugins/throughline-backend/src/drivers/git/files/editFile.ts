import {
  splitHelmKey,
  type Assignment,
} from '@throughline/backstage-plugin-spec';
import { placeOfValue } from '../../../model/releases/assignments';
import { chartEdits, entryName } from './chartEdits';
import { readEarlierKey, restoreKeys } from './earlierKeys';
import { checkImages, imageEdits, imageEntries } from './imageEdits';
import type { EarlierState, KeyEdit } from './types';
import { locateValue } from './valuesDocuments';
import { describePath, refusal, type YamlFile } from './YamlFile';

export interface FileEdit {
  summary: string[];
  earlier: EarlierState[];
  changed: string[];
  renamedImages: Record<string, string>;
  /** The version to lock for each dependency that was set or restored, by its place in the list. */
  toLock: Map<number, string | undefined>;
}

/** Restores keys of one file, and then sets the release's values in it. */
export function editFile(
  file: YamlFile,
  isChart: boolean,
  assignments: Assignment[],
  restore: EarlierState[],
): FileEdit {
  const summary: string[] = [];
  const changed = new Set<string>();
  const toLock: FileEdit['toLock'] = new Map();
  const keys = restore.flatMap(state => state.keys);
  for (const { key, path, summary: line } of restoreKeys(file, keys)) {
    if (line) {
      summary.push(line);
      for (const state of restore)
        if (state.keys.includes(key)) changed.add(state.place);
    }
    if (isChart && key.entry) toLock.set(Number(path[2]), key.locked);
  }

  const { documents } = file;
  const entries = imageEntries(file);
  const images = assignments.filter(one => one.field === 'kustomize-image');
  const charts = assignments.filter(one => one.field === 'revision');
  const editsOf = (one: Assignment): KeyEdit[] => {
    if (one.field === 'kustomize-image') return imageEdits(file, one, images);
    if (one.field === 'revision')
      return chartEdits(
        file,
        isChart ? 'dependencies' : 'helmCharts',
        one,
        charts,
      );
    const key = splitHelmKey(one.key);
    const path = locateValue(file, key);
    return [{ path, value: one.value, label: describePath(key) }];
  };

  const earlier = new Map<string, EarlierState>();
  const owners = new Map<string, { by: string; value: string }>();
  for (const assignment of assignments) {
    const edits = editsOf(assignment);
    const place = placeOfValue(assignment);
    if (!earlier.has(place))
      earlier.set(place, readState(file, documents, assignment, edits));
    for (const { path, value, label } of edits) {
      if (value === undefined) continue;
      const by = assignment.of.name;
      const owner = owners.get(JSON.stringify(path)) ?? { by, value };
      if (owner.value !== value)
        throw refusal(file.path, label ?? describePath(path.slice(1)), {
          cause: `${owner.by} wants "${owner.value}" there, and ${by} wants "${value}"`,
          fix: 'Give each its own entry',
        });
      owners.set(JSON.stringify(path), owner);
      const done = file.set(path, value);
      if (done) changed.add(place);
      if (done && label)
        summary.push(`${label}: ${done.from ?? 'none'} → ${value || 'none'}`);
      if (isChart && assignment.field === 'revision')
        toLock.set(Number(path[2]), undefined);
    }
  }

  const renamedImages = checkImages(file, entries, images);
  for (const [, ...key] of file.writtenOut)
    summary.push(`${describePath(key)}: written out, to keep its value`);
  return {
    summary: summary.map(line => `${file.path}: ${line}`),
    earlier: [...earlier.values()],
    changed: [...changed],
    renamedImages,
    toLock,
  };
}

function readState(
  file: YamlFile,
  documents: unknown[],
  assignment: Assignment,
  edits: KeyEdit[],
): EarlierState {
  const keys = edits.map(({ path }) =>
    readEarlierKey(
      file,
      documents,
      path,
      assignment.field === 'helm-value'
        ? undefined
        : entryName(file, path.slice(0, 3)) || edits[0].value,
    ),
  );
  return {
    file: file.path,
    place: placeOfValue(assignment),
    keys: [...new Map(keys.map(key => [key.path.join(), key])).values()],
  };
}
