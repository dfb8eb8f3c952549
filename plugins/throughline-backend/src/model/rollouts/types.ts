import type {
  Attributes,
  Diagnosis,
  Driver,
  Measurement,
  Phase,
  RolloutState,
  SpanLink,
  StepState,
} from '@throughline/backstage-plugin-common';
import type {
  Manifest,
  Platform,
  RenderInput,
} from '@throughline/backstage-plugin-spec';
import type { ArgoTarget, SyncStep } from '../../drivers/argocd/types';
import type {
  CommitStep,
  GitTarget,
  MergeStep,
  Withdrawal,
} from '../../drivers/git/types';
import type { HostPacing } from '../../gitHosts/askHost';
import type {
  ReleasePullRequestStep,
  ReleasePullRequestTarget,
} from '../../pullRequests/types';
import type { ArriveStep } from '../../workloads/arrival/types';
import type { Kind, WorkloadKind } from '../objects';
import type { Decision } from '../promotion';

// These are stored as JSON: add only optional fields.

/** A rollout is a tree of steps, and each step that has started is a span. */
export type Step = GroupStep | LeafStep;
export type LeafStep =
  CheckStep | DriverStep | ObserveStep | ArriveStep | DeliveryStep;
/** What is done once for the whole release, in Git or Argo CD. */
export type DeliveryStep =
  ReleasePullRequestStep | CommitStep | MergeStep | SyncStep;
export type CheckStep = TaskStep | EvaluationStep;

export interface StepBase {
  /** Also its span's id. */
  id: string;
  name: string;
  /** A step starts when its siblings in earlier waves have passed; those in one wave run side by side. */
  wave: number;
  /** The ids of steps anywhere in the rollout that must also have passed. */
  after?: string[];
  workload?: string;
  phase?: Phase;
  state: StepState;
  reason: string;
  /** It failed for a fault in Throughline, which says nothing of the release. */
  internal?: true;
  startedAt?: number;
  finishedAt?: number;
}

export interface GroupStep extends StepBase {
  kind: 'rollout' | 'phase' | 'workload';
  children: Step[];
  /** On the root: what is wrong beside the steps, and stops none of them. */
  warnings?: string[];
}

export interface DeliveryStepBase extends StepBase {
  /** When it had changed what the stage is to run. */
  writtenAt?: number;
  /** Of its commit or pull request. */
  url?: string;
  /** Of its calls to a Git host. */
  pacing?: HostPacing;
  /** For its span. */
  attributes?: Attributes;
}

interface CheckStepBase extends StepBase {
  phase: Phase;
  /** The names of the siblings that must pass first. */
  needs?: string[];
  /** Its failure is then only a warning. */
  blocking?: false;
  /** Why it cannot run. It fails when its turn comes. */
  fault?: string;
}

export interface TaskStep extends CheckStepBase {
  kind: 'task';
  attempts: Attempt[];
  /** In place of the operator's setting. */
  keepForSeconds?: number;
}

export interface EvaluationStep extends CheckStepBase {
  kind: 'evaluation';
  /** Those that have ended. */
  attemptCount: number;
  /** When the next attempt is due. */
  notBefore?: number;
  /** The moment that the attempt under way measures. */
  measuringAt?: number;
  /** The last attempt's. */
  measurements?: Measurement[];
}

/** Waits for a workload that something else deploys. */
export interface ObserveStep extends StepBase {
  kind: 'observe';
  subject: Subject;
  /** When its pods had been let through the gate. */
  clearedAt?: number;
  /** Since when the object has no longer been the subject. */
  changedAt?: number;
  /** The furthest that it has come, and when. Its deadline counts from there. */
  progress?: { count: number; at: number };
  diagnosis?: Diagnosis;
}

/** A discovered workload's object, as it was when its change was taken. */
export interface Subject {
  kind: WorkloadKind;
  name: string;
  uid: string;
  generation: number;
  /** Of its pod template. */
  template: string;
  /** Of all that its annotations and labels say to Throughline. */
  statement: string;
}

/** One run of a task. It is stored before its Job is created. */
export interface Attempt {
  job: string;
  notBefore: number;
  /** The time that the earlier attempts took. */
  spentSeconds: number;
  /** Set once the Job has been seen: from then on, its absence means that it was lost. */
  uid?: string;
  /** Why its pod could not start, when last seen. */
  trouble?: string;
  finishedAt?: number;
}

export interface DriverStep extends StepBase {
  kind: 'apply' | 'prune';
  /** When the objects had been written. Only readiness is then left. */
  writtenAt?: number;
  /** The Deployment's, once written. */
  generation?: number;
  /** When the Deployment was ready, if certificates were then waited for. */
  readyAt?: number;
  diagnosis?: Diagnosis;
}

/** The stage's settings and the app's entity, as they were when the release was promoted. */
export interface Target {
  pipeline: string;
  driver: Driver;
  cluster: string;
  namespace: string;
  createNamespace: boolean;
  metadata: Record<string, string>;
  platform: Platform;
  entity: RenderInput['entity'];
  git?: GitTarget;
  /** With the argocd driver, and with a git driver that a sync follows. */
  argocd?: ArgoTarget;
  releasePullRequest?: ReleasePullRequestTarget;
}

export interface Place {
  cluster: string;
  namespace: string;
}

export interface ObjectRef extends Place {
  kind: Kind;
  name: string;
}

export interface WorkloadPlan {
  name: string;
  /** As rendered, with no stamps. */
  objects: Manifest[];
  /** cert-manager's Certificates that must be ready. */
  certificates: string[];
  /** Of its objects and its checks. */
  fingerprint: string;
  /** It runs as rendered and has passed these checks here, so it skips them. */
  unchanged: boolean;
}

export interface Plan {
  workloads: WorkloadPlan[];
  /** What earlier rollouts made and this one does not have. */
  stale: Array<ObjectRef & { workload: string }>;
}

export interface RolloutSummary {
  id: string;
  app: string;
  sequence: number;
  stage: string;
  release: number;
  state: RolloutState;
  reason: string;
  traceId: string;
  /** The root span's. */
  spanId: string;
  createdAt: number;
  finishedAt?: number;
  promotedBy?: string;
  /** Absent if it was discovered, or taken from a FIAAS Application. */
  decision?: Decision;
  /** Absent if there are none. */
  warnings?: string[];
}

export interface Rollout extends RolloutSummary {
  target: Target;
  links: SpanLink[];
  root: GroupStep;
  /** Absent while the rollout is Pending. */
  plan?: Plan;
}

/** A Job that must end or be stopped before anything else runs, or whose result is stored and may now expire. */
export interface JobCleanup {
  action: 'await' | 'stop' | 'expire';
  keepForSeconds?: number;
  cluster: string;
  namespace: string;
  name: string;
  /** Set until the Job's end is recorded on its step. */
  task?: LeftTask;
}

/** A task whose step has ended before its Job. */
export interface LeftTask {
  rollout: string;
  step: string;
  /** Such as "pre-task migrate of release 3". */
  subject: string;
  /** The step's last attempt, as last seen, and its number. */
  attempt: Attempt;
  number: number;
  /** The step's, when it ended. */
  reason: string;
  /** How its Job was doing, when last recorded. */
  progress?: string;
}

/** What a stage knows beyond its newest rollout. */
export interface StageMemory {
  /** Every object that a rollout may have created, listed before it was. */
  inventory: Plan['stale'];
  /** The workloads whose objects in the cluster have passed their checks, and the rollouts that hold those objects. */
  verified: Array<{ workload: string; fingerprint: string; rollout: string }>;
  /** The objects that were last pruned. A replica that was frozen may still create one. */
  pruned?: ObjectRef[];
  /** Repairs that came in quick succession. */
  repairs?: { count: number; at: number };
  jobs: JobCleanup[];
  withdrawals?: Withdrawal[];
}

export interface StageKey {
  app: string;
  stage: string;
}

export interface StageRecord extends StageKey {
  rolloutId: string;
  revision: number;
  memory: StageMemory;
  busy: boolean;
  /** Set while the stage is being decommissioned: what that waits for. */
  removal?: string;
}
