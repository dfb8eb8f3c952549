import type { HealthState } from '@throughline/backstage-plugin-common';
import type { Place } from './places';
import type { StageKey } from './stages';

// These are stored as JSON, and are written anew from the cluster after an upgrade. Add only optional fields.

export interface Condition {
  state: HealthState;
  reason: string;
}

export interface RunningContainer {
  name: string;
  images: string[];
  /** That of the stage's newest rollout, if it is not all that runs. */
  wantedImage?: string;
}

/** One workload as the cluster has it, whatever any rollout wanted. */
export interface RunningWorkload extends Condition {
  workload: string;
  /** What runs it, such as `Deployment api`. Empty if it is not in the cluster. */
  objects: string[];
  /** Those of its pods, the most ready pods first, then its template's. Sidecars are left out. */
  images: string[];
  ready: number;
  desired: number;
  /** A CronJob's, or `suspended`. */
  schedule?: string;
  /** Someone else's, to which its spec's replicas give way, such as `ScaledObject api`. */
  autoscaler?: string;
  /** A Job's. */
  job?: 'running' | 'completed' | 'failed' | 'suspended';
  /** Of a workload of Manifests: its containers other than the one that `images` is about. */
  containers?: RunningContainer[];
  /** The release that its objects and all of its pods are of. */
  release?: number;
  /** The release that its objects are of, even while pods of another are left. */
  templateRelease?: number;
  /** The template's image, while only pods of other images have started. */
  pendingImage?: string;
  /** That of the stage's newest rollout, if it is not all that runs. */
  wantedImage?: string;
  /** A sentence for each edit that no release made. */
  edits?: string[];
}

/** What one stage has in one namespace. */
export interface RunningPlace extends Place {
  /** Whether its objects have the stage's labels. */
  labelled: boolean;
  workloads: RunningWorkload[];
  /** Where the stage has left and its workloads are gone: its Services and routes, such as `Service api`. Never empty. */
  remains?: string[];
  /** Where the stage has left: it wrote HTTPRoutes there. */
  hasHttpRoutes?: true;
}

/** What a stage runs, in the place of its newest rollout. */
export interface Running extends RunningPlace, Condition {
  /** The release that all the workloads run. Absent if they are mixed, or run none. */
  release?: number;
  /** The cluster cannot be read now, so the workloads and the release are as they were last seen. */
  stale?: true;
  /** What still runs where the stage was before it moved. */
  leftBehind: RunningPlace[];
}

/** A stage's last seen state. */
export interface RunningRecord extends Running, StageKey {
  /** When it entered its state of health. */
  since: number;
  /** A time at which the cluster had these workloads. */
  seenAt: number;
  /** The spell of bad health that it is in, or has only just left. */
  spell?: { since: number; told: boolean };
  /** When its owner is due to hear that it is degraded. */
  notifyAt?: number;
  revision: number;
}
