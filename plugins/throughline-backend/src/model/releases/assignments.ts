import type { Problem } from '@throughline/backstage-plugin-common';
import {
  splitImage,
  type Assignment,
} from '@throughline/backstage-plugin-spec';
import type { Snapshot } from './types';

/** Names a value's place among those that a release sets. Claims store this: keep it stable. */
export function placeOfValue(assignment: Assignment): string {
  if (assignment.field === 'revision')
    return `version of chart ${assignment.source?.chart ?? assignment.of.name}`;
  return `${assignment.field === 'helm-value' ? 'Helm value' : 'Kustomize image'} ${assignment.key}`;
}

/** Two values for one place. Lint cannot see these where the images are supplied. `scopeOf` tells apart places of one name. */
export function findClashes(
  stage: string,
  assignments: Assignment[],
  scopeOf: (assignment: Assignment) => string = () => '',
): Problem[] {
  const firsts = new Map<string, Assignment>();
  return assignments.flatMap((assignment): Problem[] => {
    const { of, value } = assignment;
    const place = placeOfValue(assignment);
    const key = `${scopeOf(assignment)} ${place}`;
    const first = firsts.get(key) ?? assignment;
    firsts.set(key, first);
    if (first.value === value) return [];
    return [
      {
        severity: 'error',
        message: `In stage ${stage}, ${first.of.name} would set the ${place} to "${first.value}", and ${of.name} to "${value}".`,
        fix: 'Release both with the same value, or give each its own place with "set".',
      },
    ];
  });
}

/** The images of which only the digest is set, and that have none. */
export function findUnpinned(
  stage: string,
  { definition, workloads }: Snapshot,
): Problem[] {
  return definition.workloads.flatMap(({ name, file, set }): Problem[] => {
    const image = workloads.find(version => version.name === name)?.image;
    const helm = set?.helm;
    if (!image || !helm || helm.image || helm.tag || splitImage(image).digest)
      return [];
    return [
      {
        severity: 'error',
        file,
        message: `In stage ${stage}, only the digest of ${name} is set, and ${image} has none.`,
        fix: 'Release the image with its digest, or add set.helm.tag.',
      },
    ];
  });
}
