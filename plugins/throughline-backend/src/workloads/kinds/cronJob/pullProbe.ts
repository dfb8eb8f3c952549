import type { V1Container, V1Job } from '@kubernetes/client-node';
import { LABEL_WORKLOAD } from '@throughline/backstage-plugin-common';
import type { LiveObject } from '../../../model/objects';
import { digest } from '../../../runtime/digest';
import type { WorkloadObject } from '../types';

const LABEL_PROBE = 'throughline.dev/pull-probe';
/** No image has it, so the kubelet pulls the image and then has nothing to start. */
const NO_COMMAND = '/throughline-pull-probe/no-such-command';
const SMALL = { cpu: '100m', memory: '64Mi' };

export function isPullProbe({ metadata }: LiveObject): boolean {
  return metadata.labels?.[LABEL_PROBE] !== undefined;
}

export function pullProbeNameOf(
  { metadata: { name, uid } }: LiveObject,
  rolloutId: string,
): string {
  return `${name.slice(0, 48)}-pull-${digest([rolloutId, uid]).slice(0, 8)}`;
}

/** A Job that pulls a CronJob's images as its runs would. It gets none of their variables, volumes or hooks. */
export function pullProbeOf(cronJob: WorkloadObject, rolloutId: string) {
  const { name, uid } = cronJob.metadata;
  const { metadata, spec } = cronJob.spec?.jobTemplate?.spec?.template ?? {};
  // Policies may demand the team's labels. With the workload's, it would count as one of its pods.
  const { [LABEL_WORKLOAD]: _workload, ...shared } = metadata?.labels ?? {};
  const labels = { ...shared, [LABEL_PROBE]: name };
  const all = [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])];
  const nodeAffinity = spec?.affinity?.nodeAffinity;
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: {
      name: pullProbeNameOf(cronJob, rolloutId),
      labels,
      // Not as its controller, which would take it for a run.
      ownerReferences: [{ apiVersion: 'batch/v1', kind: 'CronJob', name, uid }],
    },
    spec: {
      backoffLimit: 0,
      // These remove it if its rollout is aborted or superseded.
      activeDeadlineSeconds: 180,
      ttlSecondsAfterFinished: 120,
      template: {
        metadata: {
          labels: { ...labels, 'sidecar.istio.io/inject': 'false' },
          annotations: { 'linkerd.io/inject': 'disabled' },
        },
        spec: {
          restartPolicy: 'Never',
          terminationGracePeriodSeconds: 1,
          automountServiceAccountToken: false,
          enableServiceLinks: false,
          serviceAccountName: spec?.serviceAccountName,
          imagePullSecrets: spec?.imagePullSecrets,
          securityContext: spec?.securityContext,
          runtimeClassName: spec?.runtimeClassName,
          nodeSelector: spec?.nodeSelector,
          tolerations: spec?.tolerations,
          affinity: nodeAffinity && { nodeAffinity },
          // Side by side: an init container that cannot start would keep the later images from being pulled.
          containers: all.map(withNothingToRun),
        },
      },
    },
  } satisfies V1Job;
}

function withNothingToRun(container: V1Container): V1Container {
  const { name, image, imagePullPolicy, securityContext } = container;
  const { requests, limits } = container.resources ?? {};
  return {
    name,
    image,
    imagePullPolicy,
    securityContext,
    command: [NO_COMMAND],
    // A quota may demand these or forbid them. A run's own amounts could make the cluster add a node.
    resources: (requests ?? limits) && { requests: SMALL, limits: SMALL },
  };
}
