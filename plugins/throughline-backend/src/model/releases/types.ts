import type {
  AppDefinition,
  FiaasOrigin,
} from '@throughline/backstage-plugin-spec';
import type { HostUse } from '../hosts/types';
import type { Target } from '../rollouts/types';
import type { StageKey } from '../stages';

/** What a request says about itself. */
export interface RequestContext {
  metadata: Record<string, string>;
  traceparent?: string;
  tracestate?: string;
}

export interface WorkloadVersion {
  name: string;
  /** Of a workload of Manifests: its main container's. `inStage` gives another stage's. */
  image: string;
  /** Of a workload of Manifests: the images that take the place of the manifests' own, by container or under `WHOLE`. */
  supplied?: Record<string, string>;
  /** Of a workload of Manifests: by stage, what it has there in place of `image`. */
  stageImages?: Record<string, string>;
  /** A discovered workload's. Any other's is its image's. */
  version?: string;
  /** A discovered workload's: what it shares with itself in another stage, whose registry and settings may differ. */
  build?: string;
  /** The repo that its image says it is built from. One in its spec goes first. It stays for as long as the image does. */
  origin?: string;
  /** In its origin repo. It stays for as long as the image does. */
  commit?: string;
  /** From a request that named this workload. It stays for as long as the image does. */
  request?: RequestContext;
}

export type UnpinnedCause =
  | 'unlisted'
  | 'forbidden'
  | 'off'
  | 'earlier'
  | 'field'
  | 'tag'
  | 'placeholder';

/** One image that a release names. It has `digest` or `unpinned`. */
export interface ReleaseImage {
  /** With no digest of its own, it stands for each use of its tag in the release. */
  image: string;
  digest?: string;
  unpinned?: UnpinnedCause;
}

/** Everything that a release deploys. It is stored as JSON: see database/format.ts. */
export interface Snapshot extends RequestContext {
  definition: AppDefinition;
  workloads: WorkloadVersion[];
  artifacts: Record<string, string>;
  /** All its images, in any stage. Those in `workloads` have their digests already. Absent if no registry was listed. */
  images?: ReleaseImage[];
  commit?: string;
  /** By stage, the hosts that its Manifests serve, so that a transaction knows them without rendering. */
  manifestHosts?: Record<string, HostUse[]>;
  /** That commit was not on the source's branch when the release was cut. */
  offBranch?: true;
  /** Checks that a discovered release names, and whose definitions are broken. */
  faults?: Array<{ kind: 'task' | 'evaluation'; name: string; reason: string }>;
  /** The FIAAS Application that it was taken from. That owns the objects of this one stage. */
  application?: { stage: string; origin: FiaasOrigin };
}

export interface Release {
  app: string;
  id: number;
  createdAt: number;
  cause: 'source' | 'request' | 'application' | 'discovery' | 'registry';
  createdBy?: string;
  snapshot: Snapshot;
  /** The URL of the source's repo. Absent until its commits are first read, and empty unless it is on GitHub, GitLab or Gitea. */
  sourceRepo?: string;
}

/** A release in a stage. */
export interface Placement extends StageKey {
  target: Target;
  snapshot: Snapshot;
}
