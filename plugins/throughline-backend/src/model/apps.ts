import type { Problem } from '@throughline/backstage-plugin-common';
import type {
  AppDefinition,
  Subscription,
} from '@throughline/backstage-plugin-spec';

/** What the catalog last said of the entity that holds an app's name. */
export interface AppEntity {
  /** Absent for an app that is known only from a cluster. */
  ref?: string;
  /** An entity ref. */
  owner?: string;
  /** An entity ref. */
  system?: string;
  tags: string[];
  kubernetesId: string;
  /** The source annotation, as written. */
  source?: string;
  /** Where the entity's own file is; `dir:` sources are relative to it. */
  location?: string;
  /** The entity has left the catalog, or is no longer this app. */
  missing?: boolean;
  /** An entity that would take the app over, if the cluster or a person consented. */
  claimant?: string;
  /** The owner that the catalog has now, while `owner` stays until someone accepts the change. Empty for none. */
  nextOwner?: string;
}

/** The workloads that have never had an image, and the artifacts that have never had a version. */
export interface Awaited {
  workloads: string[];
  artifacts: string[];
}

/** The ETag of the further files that a source's documents name. */
export interface AttachmentsTag {
  paths: string[];
  value: string;
}

/** The state of the files and folders on disk that a source's Manifests were gathered from. */
export type InputsTag = AttachmentsTag;

/** The outcome of the last read of an app's source. */
export interface SourceState {
  problems: Problem[];
  /** While `problems` only says that a read failed: those of the files that `etag` stands for. */
  problemsOfFiles?: Problem[];
  /** Present while only a request can cut a release from the files. */
  awaited?: Awaited;
  /** What the last valid files follow. Absent if they follow nothing. */
  subscriptions?: Subscription[];
  /** The repositories of the images that the files name, and that have not been pushed yet. */
  unpushed?: string[];
  readAt?: number;
  commit?: string;
  /** Holds only while the source's place and the pipelines hash to `context`. */
  etag?: {
    value: string;
    context: string;
    attachments?: AttachmentsTag;
    inputs?: InputsTag;
  };
  /** Of the bytes that need no further release. */
  settledDigest?: string;
  /** The branch's commit when a release was cut from other files, at another commit. If empty, the next read gives it. */
  divergedAt?: string;
  /** The one that the last valid files named. It is all there is to go by before the first release. */
  pipeline?: string;
  /** The last good one, if a stage may observe the app: discovered releases take their context from it. */
  definition?: AppDefinition;
}

export interface App {
  name: string;
  entity: AppEntity;
  source: SourceState;
  /** A decommissioned app's source cuts no release until someone asks for one, and its name is free. */
  life: 'active' | 'decommissioning' | 'decommissioned';
  /** Set by its first deploy. From then on, only a person with the right moves it to another. */
  pipeline?: string;
  /** An entity that may have the app without the cluster's consent. */
  givenTo?: string;
  revision: number;
}

/** Whether its source, and what that follows, may cut releases. */
export function isWatched({ entity, life }: App): boolean {
  return entity.source !== undefined && !entity.missing && life === 'active';
}

export function hasSourceErrors({
  entity,
  source,
}: Pick<App, 'entity' | 'source'>): boolean {
  return (
    entity.source !== undefined &&
    source.problems.some(({ severity }) => severity === 'error')
  );
}
