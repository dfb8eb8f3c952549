import { StepFailure } from '@throughline/backstage-plugin-node';
import {
  splitHelmKey,
  splitImage,
  type Assignment,
  type YamlPath,
} from '@throughline/backstage-plugin-spec';
import { setImmediate } from 'node:timers/promises';
import type { EditedFiles } from '../types';
import { lockChart } from './lockChart';
import type { Change, Tree } from './types';
import { describePath, YamlFile } from './YamlFile';

type Setter = (path: YamlPath, value: string, label?: string) => void;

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

/** Sets a release's images and versions in files that others keep. */
export async function setVersions(
  tree: Tree,
  edit: EditedFiles,
  assignments: Assignment[],
): Promise<Change> {
  const change: Change = { files: new Map(), summary: [] };
  const byFile = Map.groupBy(assignments, one => fileFor(one, edit));
  for (const [path, own] of byFile) {
    if (path === undefined) {
      const { cause, fix } = explainNoFile(own[0]);
      throw new StepFailure(`${cause}. ${fix}`);
    }
    const text = await tree.read(path);
    if (text === undefined)
      throw new StepFailure(
        `the branch has no file ${path}. Add it, or correct the stage's git.edit`,
      );
    const file = new YamlFile(path, text);
    const set: Setter = (key, value, label = describePath(key)) => {
      const done = file.set(key, value);
      if (done)
        change.summary.push(
          `${path}: ${label}: ${done.from ?? 'none'} → ${value || 'none'}`,
        );
    };
    const dependencies: number[] = [];
    for (const assignment of own) {
      // A value under an anchor takes a parse of the whole file.
      await setImmediate();
      if (assignment.field === 'helm-value')
        set(splitHelmKey(assignment.key), assignment.value);
      else if (assignment.field === 'kustomize-image')
        setImage(file, set, assignment);
      else
        dependencies.push(
          ...setChart(file, set, assignment, path === edit.chart),
        );
    }
    if (file.text !== text) change.files.set(path, file.text);
    if (path === edit.chart && dependencies.length > 0) {
      const locked = await lockChart(tree, file, dependencies);
      change.files = new Map([...change.files, ...locked.files]);
      change.summary.push(...locked.summary);
    }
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

function setImage(
  file: YamlFile,
  set: Setter,
  { key: name, value: image }: { key: string; value: string },
): void {
  const { repository, tag, digest } = splitImage(image);
  let places = file.find('images', ['name'], name);
  if (places.length === 0) {
    const images = file.get(['images']);
    places = [Array.isArray(images) ? images.length : 0];
    file.set(['images', places[0], 'name'], name);
  }
  for (const place of places) {
    const key = (field: string) => ['images', place, field];
    const fields = {
      newName:
        repository !== name || file.get(key('newName'))
          ? repository
          : undefined,
      newTag: tag ?? (digest ? undefined : 'latest'),
      digest,
    };
    // To Kustomize an empty field is none, and the line keeps its comment.
    for (const [field, value = ''] of Object.entries(fields))
      if (value || (file.get(key(field)) ?? '') !== '')
        set(key(field), value, `${field} of ${name}`);
  }
}

/** Gives the chart's places in its list. */
function setChart(
  file: YamlFile,
  set: Setter,
  { source, of, value }: Assignment,
  isChartFile: boolean,
): number[] {
  const name = source?.chart ?? of.name;
  const list = isChartFile ? 'dependencies' : 'helmCharts';
  const places = file.find(list, ['name', 'alias', 'releaseName'], name);
  if (places.length === 0)
    throw new StepFailure(
      `${file.path} has no chart ${name} under "${list}". Add it, or name the chart under "set.source.chart" of artifact ${of.name}`,
    );
  for (const place of places)
    set([list, place, 'version'], value, `version of ${name}`);
  return places;
}
