import type {
  V1LabelSelector,
  V1PodTemplateSpec,
  V1Volume,
} from '@kubernetes/client-node';
import type { Namespace } from '../../kubernetes/Namespace';
import type { Job, KnownKind, LiveObject, Pod } from '../../model/objects';
import type { DeployStep, LeafReport } from '../../model/rollouts/steps';
import type { WorkloadPlan } from '../../model/rollouts/types';
import type { Condition } from '../../model/running';
import type { WithPods } from '../../model/tracing/podGroups';
import type { ReadinessContext, RolloutContext } from '../RolloutContext';
import type { Intent } from '../writing/stamps';

/** What the kinds have, or some of them. */
export interface WorkloadObject extends LiveObject {
  spec?: {
    replicas?: number;
    paused?: boolean;
    progressDeadlineSeconds?: number;
    selector?: V1LabelSelector;
    template?: V1PodTemplateSpec;
    updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } };
    ordinals?: { start?: number };
    workloadRef?: { kind?: string; name?: string };
    jobTemplate?: { spec?: { template?: V1PodTemplateSpec } };
    schedule?: string;
    timeZone?: string;
    startingDeadlineSeconds?: number;
    suspend?: boolean;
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
    currentRevision?: string;
    updateRevision?: string;
    lastScheduleTime?: string;
    phase?: string;
    message?: string;
    conditions?: Array<{
      type: string;
      status?: string;
      reason?: string;
      message?: string;
      lastTransitionTime?: string;
    }>;
  };
}

/** A workload that something else deploys. */
export interface LiveWorkload {
  kind: KnownKind;
  /** How objects of that kind are read. */
  rules: WorkloadKind;
  object: WorkloadObject;
  /** The Deployment that holds an Argo Rollout's template. */
  referenced?: WorkloadObject;
  template: V1PodTemplateSpec;
  /** Of the template. See `templateDigest`. */
  digest: string;
  /** Why the app may learn only whether it runs a release, and how many pods are ready. See `visibleTo`. */
  hidden?: string;
}

export interface Readiness {
  outcome: 'done' | 'failed' | 'waiting';
  reason: string;
  /** Rises as the rollout gets further. */
  progress: number;
  /** It waits for a person, so it has no deadline. */
  patient?: boolean;
}

export type PodCounts = Record<
  'wanted' | 'total' | 'updated' | 'available',
  number
>;

/** One run of a scheduled workload. */
export interface Run {
  job: Job;
  /** Oldest first. */
  pods: Pod[];
  /** The volume that its pod waits for, and when to ask again. */
  mount?: { obstacle?: string; wakeAt?: number };
}

export interface RunsVerdict extends Condition {
  /** It changes then, even if nothing happens. */
  overdueAt?: number;
}

/** A rendered workload whose objects the cluster has. */
export interface WrittenWorkload {
  plan: WorkloadPlan;
  object: LiveObject;
  /** When the wait began. */
  since: number;
  /** Runs once the pods are ready, and says what is in the way, if anything. */
  whenReady?(): Promise<string | undefined>;
}

/** How to know the pods of a workload's present template. */
export interface PodRevision {
  /** Only they have these. */
  labels: Record<string, string>;
  /** What makes them, unless the workload itself does. */
  replicaSet?: string;
}

/** A step that waits for a workload's pods. */
export interface AwaitingStep extends DeployStep, WithPods {
  /** When the pods were ready, if routes or certificates were then waited for. */
  readyAt?: number;
  /** When it began to check that a scheduled workload's images can be pulled. */
  probedAt?: number;
  /** The furthest that the object has come, and when. Its deadline counts from there. */
  progress?: { count: number; at: number };
  /** Kept, since it may take a request. `of` names the object as it then was. */
  podRevision?: PodRevision & { of: string };
  /** Those of an earlier revision that it deleted, as they blocked the update. */
  removedPods?: string[];
}

/** Whether a rendered workload can be written. With neither field, it can. */
export interface Way {
  /** What must happen first. */
  obstacle?: string;
  /** Why there is nothing to write, or to wait for. */
  done?: string;
}

/** A kind of object that runs pods. */
export interface WorkloadKind {
  /** Its path in the API is in model/objects.ts. */
  name: KnownKind;
  /** `required`: nothing works without the right to read it. `custom`: a cluster may not have the kind at all. */
  availability: 'required' | 'optional' | 'custom';
  /** As kubectl writes it, such as `deployments.apps`. */
  resource: string;
  /** Its pods run only now and then. Observed stages leave it out, since they could neither hold nor judge those pods. */
  scheduled?: boolean;
  /** Its pods run to their end, once for each version of it. Only those that Throughline renders are workloads. */
  runsOnce?: boolean;
  /** By default, `spec.template`. */
  templateOf?(object: WorkloadObject): V1PodTemplateSpec | undefined;
  /** The volumes that its controller gives each pod, in place of any of the template's with their names. */
  volumesAdded?(object: WorkloadObject): V1Volume[];
  /** The merge patch of its `spec` that replaces the pods which are older than that time. Absent if each run gets new ones anyway. */
  restartPatch?(time: string): object;
  /** The object that holds its pod template, if another does. */
  templateHolderOf?(
    object: WorkloadObject,
  ): { kind?: string; name?: string } | undefined;
  countPods(object: WorkloadObject): PodCounts;
  /** By the object's own status, as its controller reports it. */
  judge(live: LiveWorkload): Readiness;
  /** Runs before Throughline writes an object of this kind, and may delete the one that is there. Safe to repeat. */
  makeWay?(
    context: RolloutContext,
    plan: WorkloadPlan,
    intent: Intent,
  ): Promise<Way>;
  /** Reports on an object that Throughline has rendered. Absent if it renders none of this kind. */
  awaitWritten?<S extends AwaitingStep>(
    context: ReadinessContext,
    step: S,
    written: WrittenWorkload,
  ): Promise<LeafReport<S>>;
  /** Call it once its controller has seen its template. Undefined if it cannot be told. */
  findRevision?(
    live: LiveWorkload,
    namespace: Namespace,
  ): Promise<PodRevision | undefined>;
  /** It has no ReplicaSets, so only its own events tell that a pod was refused. */
  makesPodsItself?: boolean;
  /** For a kind whose pods end: which Jobs are an object's, and its health by them. */
  runs?: {
    of(object: LiveObject, jobs: Job[], pods: Pod[]): Run[];
    explain(namespace: Namespace, runs: Run[], now: number): Promise<Run[]>;
    judge(object: WorkloadObject, runs: Run[], now: number): RunsVerdict;
  };
  /** Its pods are labelled with their revision's whole name, and not with its hash. */
  labelsPodsWithRevisionName?: boolean;
  /** The hash of the revision that has its template, where the templates cannot be compared. */
  currentRevisionOf?(live: LiveWorkload): string | undefined;
  /** Whether it keeps this pod at an older revision on purpose. */
  keepsBack?(object: WorkloadObject, pod: LiveObject): boolean;
}
