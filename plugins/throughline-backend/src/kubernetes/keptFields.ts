import { LABEL_MANIFESTS } from '@throughline/backstage-plugin-common';
import { concealSecret } from '../model/concealed';
import {
  CONTAINER_FIELDS,
  CONTAINER_STATUS_FIELDS,
  POD_SPEC_FIELDS,
  POD_STATUS_FIELDS,
} from '../model/keptPods';
import type { Job, Kind, LiveObject, Pod } from '../model/objects';

/** What a cache holds of an object. Without one, it holds all but the field managers. */
export type Kept = (object: LiveObject) => LiveObject;

/** The API server adds it to every pod. */
const TOKEN_VOLUME = 'kube-api-access-';

/** For the watch of a kind's objects that have Throughline's labels. */
export function keptOf(kind: Kind): Kept | undefined {
  switch (kind) {
    case 'Pod':
      return keptOfPod;
    case 'Job':
      return keptOfJob;
    case 'Secret':
      return concealSecret;
    case 'PodDisruptionBudget':
      return keptOfBudget;
    default:
      return undefined;
  }
}

/** A pod that no controller made may be one of a Manifests, where any field can drift. */
export function keptOfPod(pod: Pod): Pod {
  if (!isMadeByController(pod)) return pod;
  const { kind, metadata, spec, status } = pod;
  return {
    kind,
    metadata,
    spec: spec && keptOfSpec(spec),
    status: status && {
      ...pick(status, POD_STATUS_FIELDS),
      containerStatuses: status.containerStatuses?.map(each =>
        pick(each, CONTAINER_STATUS_FIELDS),
      ),
      initContainerStatuses: status.initContainerStatuses?.map(each =>
        pick(each, CONTAINER_STATUS_FIELDS),
      ),
    },
  };
}

/** Only its metadata is ever given out. */
export function keptOfNamespace({ metadata }: LiveObject): LiveObject {
  return { metadata };
}

export function isMadeByController({ metadata }: LiveObject): boolean {
  return Boolean(
    metadata.generateName &&
    metadata.ownerReferences?.some(ref => ref.controller),
  );
}

/** A CronJob's run repeats the template that its CronJob has. */
function keptOfJob(job: Job): Job {
  const { spec, metadata } = job;
  if (
    !spec?.template.spec ||
    !metadata.ownerReferences?.some(({ kind }) => kind === 'CronJob')
  )
    return job;
  const template = { ...spec.template, spec: keptOfSpec(spec.template.spec) };
  return { ...job, spec: { ...spec, template } };
}

/** Its status changes with each pod, and only the objects of a Manifests are judged by theirs. */
function keptOfBudget(budget: LiveObject & { status?: unknown }): LiveObject {
  if (budget.metadata.labels?.[LABEL_MANIFESTS]) return budget;
  const { status: _status, ...kept } = budget;
  return kept;
}

function keptOfSpec(spec: NonNullable<Pod['spec']>): NonNullable<Pod['spec']> {
  return {
    ...pick(spec, POD_SPEC_FIELDS),
    volumes: spec.volumes?.filter(({ name }) => !name.startsWith(TOKEN_VOLUME)),
    containers: spec.containers?.map(each => pick(each, CONTAINER_FIELDS)),
    initContainers: spec.initContainers?.map(each =>
      pick(each, CONTAINER_FIELDS),
    ),
  };
}

function pick<T, K extends keyof T>(from: T, keys: readonly K[]): Pick<T, K> {
  const picked = {} as Pick<T, K>;
  for (const key of keys) if (from[key] !== undefined) picked[key] = from[key];
  return picked;
}
