import { StepFailure } from '@throughline/backstage-plugin-node';
import { createHash } from 'node:crypto';
import { lockFileOf } from '../names';
import type { Change, Tree } from './types';
import { YamlFile } from './YamlFile';

const EXACT_VERSION = /^v?\d+\.\d+\.\d+(?:[+-][\w+.-]+)?$/;
/** The fields of a dependency, in the order in which Helm hashes them. */
const FIELDS = [
  'name',
  'version',
  'repository',
  'condition',
  'tags',
  'enabled',
  'import-values',
  'alias',
];

type Dependency = Record<string, unknown>;

/**
 * Brings Chart.lock, if the branch has one, in line with the dependencies at the places in `toLock`: it takes the version
 * given there, or else the chart's. Flux would otherwise deploy the locked version, and Helm refuse to build the chart.
 * `earlier` has the versions that were locked.
 */
export async function lockChart(
  tree: Tree,
  chart: YamlFile,
  toLock: Map<number, string | undefined>,
): Promise<Change & { earlier: Map<number, string> }> {
  const earlier = new Map<number, string>();
  const change: Change = { files: new Map(), summary: [] };
  const path = lockFileOf(chart.path);
  const text = await tree.read(path);
  if (text === undefined) return { ...change, earlier };
  const lock = new YamlFile(path, text);
  const wanted = dependenciesOf(chart);
  const names = (all: Dependency[]) => all.map(({ name }) => name).join();
  if (names(wanted) !== names(dependenciesOf(lock)))
    throw new StepFailure(
      `${path} does not list the dependencies of ${chart.path}. Run "helm dependency update" and commit the result, and retry`,
    );

  const entries = lock.entries('dependencies');
  for (const [place, locked] of toLock) {
    const { name } = wanted[place];
    const version = locked ?? wanted[place].version;
    if (!EXACT_VERSION.test(String(version)))
      throw new StepFailure(
        `${path} takes an exact version of ${name}, and the release has ${version}. Release one such as 1.2.3, or remove that file`,
      );
    earlier.set(place, lock.textOf(entries[place], 'version'));
    const done = lock.set([...entries[place], 'version'], String(version));
    if (done)
      change.summary.push(
        `${path}: version of ${name}: ${done.from ?? 'none'} → ${version}`,
      );
  }
  lock.set([lock.first, 'digest'], digestOf(wanted, dependenciesOf(lock)));
  if (lock.text !== text) change.files.set(path, lock.text);
  return { ...change, earlier };
}

function dependenciesOf(file: YamlFile): Dependency[] {
  return file
    .entries('dependencies')
    .map(entry =>
      Object.fromEntries(
        FIELDS.map(field => [field, file.get(file.field(entry, field))]),
      ),
    );
}

/** What `helm dependency build` compares: both lists, as Go writes them in JSON. */
function digestOf(wanted: Dependency[], locked: Dependency[]): string {
  // Helm hashes the URL that a name such as "@stable" stands for, and has locked that URL.
  const resolved = wanted.map((dependency, place) =>
    /^(?:@|alias:)/.test(String(dependency.repository))
      ? { ...dependency, repository: locked[place].repository }
      : dependency,
  );
  const json = JSON.stringify(
    [resolved, locked].map(all => all.map(asHelmHashes)),
  ).replace(
    /[<>&\u2028\u2029]/g,
    char => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return `sha256:${createHash('sha256').update(json).digest('hex')}`;
}

function asHelmHashes(dependency: Dependency): Dependency {
  return Object.fromEntries(
    FIELDS.flatMap((field): Array<[string, unknown]> => {
      const value = dependency[field];
      if (Array.isArray(value))
        return value.length > 0 ? [[field, value.map(withSortedKeys)]] : [];
      if (value) return [[field, value === true ? value : String(value)]];
      return field === 'repository' ? [[field, '']] : [];
    }),
  );
}

function withSortedKeys(item: unknown): unknown {
  return typeof item === 'object' && item !== null
    ? Object.fromEntries(
        Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)),
      )
    : item;
}
