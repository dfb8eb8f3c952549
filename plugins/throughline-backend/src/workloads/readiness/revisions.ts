import { LABEL_HELD } from '@throughline/backstage-plugin-common';
import type { Namespace } from '../../kubernetes/Namespace';
import type { Pod } from '../../model/objects';
import { isRewriteOf } from '../arrival/images';
import type { AwaitingStep, LiveWorkload, PodRevision } from '../kinds/types';

function versionOf({ object: { metadata }, digest }: LiveWorkload): string {
  return `${metadata.uid}/${metadata.generation}/${digest}`;
}

/** The last answer of `revisionOf`, if it still holds. */
export function ifCurrent(
  known: AwaitingStep['podRevision'],
  live: LiveWorkload,
): PodRevision | undefined {
  return known?.of === versionOf(live) ? known : undefined;
}

/** The workload's present revision. `known` is the last answer, which holds until the object changes. */
export async function revisionOf(
  live: LiveWorkload,
  namespace: Namespace,
  known: AwaitingStep['podRevision'],
): Promise<AwaitingStep['podRevision']> {
  const of = versionOf(live);
  if (known?.of === of) return known;
  const found = await live.rules.findRevision?.(live, namespace);
  return found && { ...found, of };
}

/**
 * Whether a pod was made from the workload's present template. Admission may have changed anything else about it, so
 * it is compared with the template only where the revision is not known. A held pod is about to be let through, or superseded.
 */
export function isNew(
  { metadata, spec }: Pod,
  { template, rules, object }: LiveWorkload,
  revision: PodRevision | undefined,
): boolean {
  if (metadata.deletionTimestamp || metadata.labels?.[LABEL_HELD]) return false;
  if (revision)
    return Object.entries(revision.labels).every(
      ([key, value]) => metadata.labels?.[key] === value,
    );
  const { total, updated } = rules.countPods(object);
  return (
    (updated > 0 && total <= updated) ||
    (template.spec?.containers ?? []).every(({ name, image = '' }) =>
      spec?.containers.some(
        container =>
          container.name === name && isRewriteOf(container.image ?? '', image),
      ),
    )
  );
}
