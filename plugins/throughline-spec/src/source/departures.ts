import type {
  AppContext,
  AppDefinition,
  WorkloadDefinition,
} from '../definition';
import { error, quote } from '../lint/finding';
import { stated } from '../values/stated';
import type { SourceDocument } from './SourceDocument';

/** What an AppContext says of workloads that the source had before. */
export type Departures = {
  removed?: string[];
  /** A name is absent where it has been refused. */
  renamed?: Array<{ from?: string; to?: string }>;
};

type Reading = Departures & { context: AppContext; document?: SourceDocument };

/** The name of a workload's own Secret and ConfigMap. A rename does not change it, since Throughline cannot move them. */
export function configurationNameOf({
  name,
  formerNames = [],
}: Pick<WorkloadDefinition, 'name' | 'formerNames'>): string {
  return formerNames.at(-1) ?? name;
}

/** Whether a context says anything that an app with none would lack. */
export function saysAnything({
  pipeline,
  releaseOn,
  ...lists
}: AppContext): boolean {
  return (
    pipeline !== 'default' ||
    releaseOn !== 'change' ||
    Object.keys(stated(lists)).length > 0
  );
}

/** Checks `removed` and `renamed` against the workloads. `seesAll`: no workload can be defined out of sight. */
export function applyDepartures(
  { context, document, removed = [], renamed = [] }: Reading,
  workloads: WorkloadDefinition[],
  seesAll: boolean,
): Pick<AppDefinition, 'workloads' | 'removed' | 'blankContext'> {
  if (!document) return { workloads };
  const files = new Map(workloads.map(({ name, file }) => [name, file]));
  const mustBeGone = (name: string, ...path: Array<string | number>) =>
    files.has(name) &&
    document.report(
      error(
        ['spec', ...path],
        `${path[0]} says that ${quote(name)} is gone, but ${files.get(name)} still defines it`,
        `Take it out of ${path[0]}, or delete the workload.`,
      ),
    );
  removed.forEach((name, index) => mustBeGone(name, 'removed', index));

  const formerOf = new Map<string, string>();
  const left = new Set<string>();
  renamed.forEach(({ from, to }, index) => {
    if (from === undefined || to === undefined) return;
    mustBeGone(from, 'renamed', index, 'from');
    if (formerOf.has(to) || left.has(from))
      document.report(
        error(
          ['spec', 'renamed', index],
          `renamed already has a rename ${left.has(from) ? `from ${quote(from)}` : `to ${quote(to)}`}`,
          'Keep one of the two. To merge workloads, list the others under removed.',
        ),
      );
    else if (!files.has(from)) formerOf.set(to, from);
    left.add(from);
  });

  const reached = new Set(files.keys());
  const withFormerNames = workloads.map(workload => {
    const formerNames: string[] = [];
    for (
      let former = formerOf.get(workload.name);
      former !== undefined;
      former = formerOf.get(former)
    ) {
      formerNames.push(former);
      reached.add(former);
    }
    return { ...workload, ...stated({ formerNames }) };
  });
  renamed.forEach(({ to }, index) => {
    if (seesAll && to !== undefined && !reached.has(to))
      document.report(
        error(
          ['spec', 'renamed', index, 'to'],
          `the app has no workload ${quote(to)}`,
          'Name the workload as its file does. If it is gone too, delete this rename, and list the workload under removed.',
        ),
      );
  });
  return {
    workloads: withFormerNames,
    ...stated({ removed: [...new Set(removed)].sort() }),
    ...(!saysAnything(context) && { blankContext: true }),
  };
}
