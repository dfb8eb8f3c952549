import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Assignment } from '@throughline/backstage-plugin-spec';
import { setImmediate } from 'node:timers/promises';
import type { EditedFiles } from '../types';
import { editFile } from './editFile';
import { lockChart } from './lockChart';
import type { Change, EarlierState, Tree } from './types';
import { YamlFile } from './YamlFile';

export interface VersionChange extends Change {
  /**
   * One for each place that was assigned, changed or not: what it held after `restore`, and before its value was set.
   * Store it before the push, since a later call finds the new values.
   */
  earlier: EarlierState[];
  /** The places, assigned or restored, that held something else. */
  changed: string[];
  /** By workload, the image that will run where the kustomization gives it another name, as for the stage's own registry. */
  renamedImages: Record<string, string>;
}

/** The file that takes the value, if the stage has one. */
export function fileFor(
  { field }: Assignment,
  edit: EditedFiles,
): string | undefined {
  if (field === 'helm-value') return edit.values;
  return field === 'revision'
    ? (edit.chart ?? edit.kustomization)
    : edit.kustomization;
}

/**
 * Sets a release's images and versions in files that others keep, or throws if any other value would change.
 * It first gives the places in `restore` their earlier states, in that order. A file that the stage no longer edits is left alone.
 */
export async function setVersions(
  tree: Tree,
  edit: EditedFiles,
  assignments: Assignment[],
  restore: EarlierState[] = [],
): Promise<VersionChange> {
  const homeless = assignments.find(one => !fileFor(one, edit));
  if (homeless) {
    const { cause, fix } = explainNoFile(homeless);
    throw new StepFailure(`${cause}. ${fix}`);
  }
  const change: VersionChange = {
    files: new Map(),
    summary: [],
    earlier: [],
    changed: [],
    renamedImages: {},
  };
  for (const path of new Set([edit.chart, edit.values, edit.kustomization])) {
    const own = assignments.filter(one => fileFor(one, edit) === path);
    const states = restore.filter(state => state.file === path);
    if (!path || own.length + states.length === 0) continue;
    const text = await tree.read(path);
    if (text === undefined)
      throw new StepFailure(
        `the branch has no file ${path}. Add it, or correct the stage's git.edit`,
      );
    const file = new YamlFile(path, text);
    // A large file takes a while to parse, and its edit is parsed too.
    await setImmediate();
    const edited = editFile(file, path === edit.chart, own, states);
    if (file.text !== text) change.files.set(path, file.text);
    change.summary.push(...edited.summary);
    change.earlier.push(...edited.earlier);
    change.changed.push(...edited.changed);
    Object.assign(change.renamedImages, edited.renamedImages);
    if (edited.toLock.size === 0) continue;

    const lock = await lockChart(tree, file, edited.toLock);
    change.files = new Map([...change.files, ...lock.files]);
    change.summary.push(...lock.summary);
    for (const key of edited.earlier.flatMap(({ keys }) => keys))
      key.locked = lock.earlier.get(Number(key.path[1]));
  }
  return change;
}

export function explainNoFile({ field, of }: Assignment): {
  cause: string;
  fix: string;
} {
  const whose = `${of.kind} ${of.name}`;
  const ask = 'Ask the operator for one';
  if (field === 'helm-value')
    return {
      cause: `${whose} sets Helm values, but the stage has no git.edit.values`,
      fix: of.kind === 'workload' ? `${ask}, or use "set.kustomize"` : ask,
    };
  return field === 'revision'
    ? {
        cause: `${whose} is a chart's version, but the stage has neither git.edit.chart nor git.edit.kustomization`,
        fix: `${ask}, or name a key of the values under "set.helm"`,
      }
    : {
        cause: `${whose} sets a Kustomize image, but the stage has no git.edit.kustomization`,
        fix: `${ask}, or name keys of the values under "set.helm"`,
      };
}
