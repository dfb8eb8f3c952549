import type { V1PodTemplateSpec } from '@kubernetes/client-node';
import type { LiveObject } from '../../model/objects';
import type { LiveWorkload } from '../kinds/types';
import type { WorkloadKinds } from '../kinds/WorkloadKinds';
import { templateDigest } from '../watching/liveWorkloads';

const REVISION_LABELS = [
  'rollouts-pod-template-hash',
  'pod-template-hash',
  'controller-revision-hash',
];

/** A ReplicaSet or a ControllerRevision. */
export interface RevisionObject extends LiveObject {
  spec?: { template?: V1PodTemplateSpec };
  data?: { spec?: { template?: V1PodTemplateSpec } };
}

export interface Revision {
  /** What its pods' label holds, and the gate's ConfigMap lists. */
  hash: string;
  owner?: { kind: string; name: string; uid: string };
  /** See `templateDigest`. */
  template: string;
  /** Of the template. */
  labels: Record<string, string>;
}

export function revisionOfPod({ metadata }: LiveObject): string | undefined {
  return REVISION_LABELS.map(label => metadata.labels?.[label]).find(Boolean);
}

export function controllerOf({ metadata }: LiveObject): Revision['owner'] {
  return metadata.ownerReferences?.find(({ controller }) => controller);
}

export function toRevision(
  object: RevisionObject,
  workloads: LiveWorkload[],
  kinds: WorkloadKinds,
): Revision | undefined {
  const template = (object.spec ?? object.data?.spec)?.template;
  const owner = controllerOf(object);
  const hash = kinds.find(owner?.kind)?.labelsPodsWithRevisionName
    ? object.metadata.name
    : (revisionOfPod({
        metadata: { ...object.metadata, labels: template?.metadata?.labels },
      }) ?? revisionOfPod(object));
  if (!hash || !template) return undefined;
  const current = workloads.find(
    live =>
      live.object.metadata.uid === owner?.uid &&
      live.rules.currentRevisionOf?.(live) === hash,
  );
  return {
    hash,
    owner,
    template: current?.digest ?? templateDigest(template),
    labels: template.metadata?.labels ?? {},
  };
}

/** Whether pods of this template have been let through before, if only under another revision, as before a restart. */
export function wasCleared(
  { uid, template }: { uid?: string; template: string },
  revisions: Revision[],
  cleared: Set<string>,
): boolean {
  return revisions.some(
    revision =>
      cleared.has(revision.hash) &&
      revision.owner?.uid === uid &&
      revision.template === template,
  );
}

/**
 * Whether a held pod only stands in its owner's way: a StatefulSet waits for it to be ready before it moves on.
 * A ReplicaSet's is left to its owner, since the ReplicaSet would only make another.
 */
export function isSuperseded(
  pod: LiveObject,
  revisions: Revision[],
  workloads: LiveWorkload[],
): boolean {
  const owner = workloads.find(
    ({ object }) => object.metadata.uid === controllerOf(pod)?.uid,
  );
  const revision = revisions.find(({ hash }) => hash === revisionOfPod(pod));
  if (!owner || !revision || revision.template === owner.digest) return false;
  const { metadata, status } = owner.object;
  // Until the controller has seen the new template, it would make the pod again from the old one.
  const successor = revisions.some(
    other =>
      other.owner?.uid === metadata.uid && other.template === owner.digest,
  );
  return (
    successor &&
    !owner.rules.keepsBack?.(owner.object, pod) &&
    Number(status?.observedGeneration) === metadata.generation
  );
}
