import type { Problem } from '@throughline/backstage-plugin-common';
import type { AppDefinition, WorkloadDefinition } from '../definition';
import { SOURCE_LIMITS } from '../limits';
import { quote } from '../lint/finding';
import { didYouMean, listNames, suggestOrComplete } from '../lint/suggest';

/** What lint could not tell until the manifests' workloads were known. */
export function checkExpansion(
  {
    workloads,
    tasks,
    manifests: documents = [],
    customResources = [],
    removed = [],
  }: AppDefinition,
  problems: Problem[],
): void {
  const refuse = (message: string, fix: string, file?: string) =>
    problems.push({ severity: 'error', message, fix, ...(file && { file }) });
  const rendered = workloads.filter(({ manifests }) => manifests);
  const names = workloads.filter(one => !one.named).map(({ name }) => name);
  const choose = (some: string[]) =>
    some.length > 0
      ? `Name one of these: ${listNames(some)}.`
      : 'Remove it: the manifests have no workload.';

  if (workloads.length > SOURCE_LIMITS.workloads)
    refuse(
      `the app has ${workloads.length} workloads, and the limit is ${SOURCE_LIMITS.workloads}`,
      'Split it into several apps.',
    );

  for (const { name, object, file } of workloads.filter(one => one.named)) {
    const [wanted, known] = object
      ? [`${object.kind}/${object.name}`, rendered.map(objectOf)]
      : [name, rendered.map(one => one.name)];
    const meant =
      known.find(one => one.endsWith(`-${wanted}`)) ??
      suggestOrComplete(wanted, known);
    refuse(
      `the Workload ${name} names ${quote(wanted)}, which the manifests have in no stage${didYouMean(meant)}`,
      choose(known),
      file,
    );
  }

  for (const { name, file, set, follows = [], containers = [] } of rendered) {
    const known = containers.map(one => one.name);
    const isOnlyOne = containers.filter(({ init }) => !init).length === 1;
    for (const { container } of follows)
      if (container === undefined && !set && !isOnlyOne)
        refuse(
          `the workload ${name} has several containers, so it is not clear which one follows`,
          `Move follow under containers.NAME. It has ${listNames(known)}.`,
          file,
        );
      else if (container !== undefined && !known.includes(container))
        refuse(
          `the workload ${name} has no container ${quote(container)} that could follow${didYouMean(suggestOrComplete(container, known))}`,
          choose(known),
          file,
        );
  }

  // An entry that stayed would agree to a later slip.
  const present = new Set([
    ...documents.map(({ name }) => `Manifests/${name}`),
    ...customResources.map(({ name }) => name),
  ]);
  for (const name of removed.filter(one => present.has(one)))
    refuse(
      `in the AppContext, removed says that ${quote(name)} is gone, but the source still has it`,
      'Take it out of removed, or delete it.',
    );

  for (const task of tasks) {
    const name = task.workload?.name;
    if (name && !workloads.some(one => one.name === name))
      refuse(
        `the task ${task.name} runs the image of ${quote(name)}, and the app has no such workload${didYouMean(suggestOrComplete(name, names))}`,
        choose(names),
      );
  }

  rendered.forEach((workload, index) => {
    for (const key of keysOf(workload)) {
      const rival = rendered
        .slice(0, index)
        .find(
          other =>
            other.manifests === workload.manifests &&
            keysOf(other).includes(key),
        );
      if (rival)
        refuse(
          `the workloads ${rival.name} and ${workload.name} both set ${key}`,
          'Keep set on one of them. Its image then reaches both.',
          workload.file,
        );
    }
  });
}

function objectOf({ object }: WorkloadDefinition): string {
  return `${object?.kind}/${object?.name}`;
}

/** Charts often have one key for the registry of all their images. */
function keysOf({ set = {} }: WorkloadDefinition): string[] {
  const { registry: _registry, ...keys } = set.helm ?? {};
  return [
    ...Object.values(keys).map(key => `the Helm value ${quote(key)}`),
    ...(set.kustomize ? [`the image ${quote(set.kustomize.image)}`] : []),
  ];
}
