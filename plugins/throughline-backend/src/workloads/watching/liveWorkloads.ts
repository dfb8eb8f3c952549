import type { V1PodTemplateSpec } from '@kubernetes/client-node';
import type { WorkloadKind } from '../../model/objects';
import { digest } from '../../runtime/digest';
import type { LiveWorkload, WorkloadObject } from '../kinds/types';

const digests = new WeakMap<V1PodTemplateSpec, string>();

/** The same for a workload and for its revisions, and after `kubectl rollout restart`, which is no change of intent. */
export function templateDigest(template: V1PodTemplateSpec): string {
  const known = digests.get(template);
  if (known) return known;
  const { 'pod-template-hash': _hash, ...labels } =
    template.metadata?.labels ?? {};
  const { 'kubectl.kubernetes.io/restartedAt': _time, ...annotations } =
    template.metadata?.annotations ?? {};
  const computed = digest([labels, annotations, template.spec ?? null]);
  digests.set(template, computed);
  return computed;
}

/** A namespace's workloads. A Deployment that only lends its template to an Argo Rollout is none. */
export function toLiveWorkloads(
  objects: Array<{ kind: WorkloadKind; object: WorkloadObject }>,
): LiveWorkload[] {
  const workloads = objects.flatMap(({ kind, object }): LiveWorkload[] => {
    const ref = object.spec?.workloadRef;
    const referenced =
      ref &&
      objects.find(
        other =>
          other.kind === ref.kind && other.object.metadata.name === ref.name,
      )?.object;
    const template = (referenced ?? object).spec?.template;
    return template?.spec?.containers?.length &&
      !object.metadata.deletionTimestamp
      ? [
          {
            kind,
            object,
            referenced,
            template,
            digest: templateDigest(template),
          },
        ]
      : [];
  });
  const lenders = new Set(workloads.map(({ referenced }) => referenced));
  return workloads.filter(({ object }) => !lenders.has(object));
}
