import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Assignment, YamlPath } from '@throughline/backstage-plugin-spec';
import type { KeyEdit } from './types';
import type { YamlFile } from './YamlFile';

const chartOf = ({ source, of }: Assignment) => source?.chart ?? of.name;

/** What an entry of a list goes by. One chart can be listed several times, under aliases or release names. */
export function entryName(file: YamlFile, entry: YamlPath): string {
  return (
    file.textOf(entry, 'alias') ||
    file.textOf(entry, 'releaseName') ||
    file.textOf(entry, 'name')
  );
}

/** The keys that give a chart its version. `all` are the release's charts in this file. */
export function chartEdits(
  file: YamlFile,
  list: 'dependencies' | 'helmCharts',
  assignment: Assignment,
  all: Assignment[],
): KeyEdit[] {
  const name = chartOf(assignment);
  const entries = file.entries(list);
  const copies = entries.filter(entry => file.textOf(entry, 'name') === name);
  const found = [
    entries.filter(entry => entryName(file, entry) === name),
    copies.filter(entry => !all.map(chartOf).includes(entryName(file, entry))),
    copies,
  ].find(some => some.length > 0);
  if (!found)
    throw new StepFailure(
      `${file.path} has no chart ${name} under "${list}". Add it, or name the chart under "set.source.chart" of artifact ${assignment.of.name}`,
    );
  return found.map(entry => ({
    path: file.field(entry, 'version'),
    value: assignment.value,
    label: `version of ${found.length > 1 ? entryName(file, entry) : name}`,
  }));
}
