import type {
  V1LabelSelector,
  V1PodTemplateSpec,
} from '@kubernetes/client-node';
import type { LiveObject, WorkloadKind } from '../../model/objects';

/** What the four kinds have, or some of them. */
export interface WorkloadObject extends LiveObject {
  spec?: {
    replicas?: number;
    paused?: boolean;
    progressDeadlineSeconds?: number;
    selector?: V1LabelSelector;
    template?: V1PodTemplateSpec;
    updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } };
    workloadRef?: { kind?: string; name?: string };
  };
  status?: {
    /** Argo gives it as text. */
    observedGeneration?: number | string;
    workloadObservedGeneration?: string;
    replicas?: number;
    updatedReplicas?: number;
    availableReplicas?: number;
    desiredNumberScheduled?: number;
    currentNumberScheduled?: number;
    updatedNumberScheduled?: number;
    numberAvailable?: number;
    currentPodHash?: string;
    phase?: string;
    message?: string;
    conditions?: Array<{ type: string; reason?: string; message?: string }>;
  };
}

/** A workload that something else deploys. */
export interface LiveWorkload {
  kind: WorkloadKind;
  object: WorkloadObject;
  /** The Deployment that holds an Argo Rollout's template. */
  referenced?: WorkloadObject;
  template: V1PodTemplateSpec;
  /** Of the template. See `templateDigest`. */
  digest: string;
}
