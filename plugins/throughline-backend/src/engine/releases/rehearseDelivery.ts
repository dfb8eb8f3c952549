import type { Problem } from '@throughline/backstage-plugin-common';
import {
  assignmentsOf,
  splitImage,
  type Assignment,
} from '@throughline/backstage-plugin-spec';
import type { Stage } from '../../config/Pipelines';
import {
  explainNoFile,
  fileFor,
  keyInFile,
} from '../../drivers/git/files/setVersions';
import type { GitTarget } from '../../drivers/git/types';
import type { Snapshot } from '../../model/releases/types';
import { digest } from '../../runtime/digest';

type Delivering = Pick<Stage, 'name' | 'driver'> & {
  git?: Pick<GitTarget, 'edit'>;
};

/** Whether a stage only sets versions in manifests that others keep, and so renders nothing. */
export function onlySetsValues({
  driver,
  git,
}: Pick<Delivering, 'driver' | 'git'>): boolean {
  return git ? git.edit !== undefined : driver === 'argocd';
}

/** What a stage's driver would have no way to deliver. */
export function rehearseDelivery(
  stage: Delivering,
  snapshot: Snapshot,
): Problem[] {
  if (onlySetsValues(stage))
    return [
      ...findHomeless(stage, snapshot),
      ...findClashes(stage, snapshot),
      ...findUnpinned(stage.name, snapshot),
    ];

  const { workloads } = snapshot.definition;
  const needs = `stage ${stage.name} ${stage.driver === 'git' ? 'commits' : 'applies'} rendered specs`;
  const fix = `or name a pipeline whose stages set values: with the argocd driver, or the git driver's "edit".`;
  if (workloads.length === 0)
    return [
      {
        severity: 'error',
        message: `The app has only artifacts, and ${needs}.`,
        fix: `Add a spec, ${fix}`,
      },
    ];
  return workloads
    .filter(({ named }) => named)
    .map(({ name, file }) => ({
      severity: 'error',
      file,
      message: `Workload ${name} has no spec, and ${needs}.`,
      fix: `Replace its Workload with a spec in ${name}.yaml, ${fix}`,
    }));
}

function findHomeless(
  { name, git }: Delivering,
  snapshot: Snapshot,
): Problem[] {
  const edit = git?.edit;
  const homeless =
    edit && assignmentsOf(snapshot).find(one => !fileFor(one, edit));
  if (!homeless) return [];
  const { cause, fix } = explainNoFile(homeless);
  return [
    {
      severity: 'error',
      message: `In stage ${name}, ${cause}.`,
      fix: `${fix}.`,
    },
  ];
}

/** Lint cannot see these where the images are supplied, nor that Git has one file for all sources. */
function findClashes({ name, git }: Delivering, snapshot: Snapshot): Problem[] {
  const firsts = new Map<string, Assignment>();
  return assignmentsOf(snapshot).flatMap((assignment): Problem[] => {
    const { source = {}, field, of, value } = assignment;
    if (field === 'revision' && !git) return [];
    const key = keyInFile(assignment);
    const place = git ? key : digest([source, key]);
    const first = firsts.get(place) ?? assignment;
    firsts.set(place, first);
    if (first.value === value) return [];
    return [
      {
        severity: 'error',
        message: `In stage ${name}, ${first.of.name} would set the ${key} to "${first.value}", and ${of.name} to "${value}".`,
        fix: 'Release both with the same value, or give each its own place with "set".',
      },
    ];
  });
}

function findUnpinned(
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
