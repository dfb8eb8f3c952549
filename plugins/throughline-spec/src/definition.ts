import type { JsonObject } from '@backstage/types';
import type { V1Container } from '@kubernetes/client-node';

// Releases store these shapes as JSON, and must open in every later version: add only optional fields.

/** Everything that an app's source says. Equal files, however they were saved, give equal definitions. */
export interface AppDefinition {
  context: AppContext;
  /** Sorted by name. */
  tasks: TaskDefinition[];
  /** Sorted by name. Absent if there are none. */
  evaluations?: EvaluationDefinition[];
  /** Sorted by name. Absent if there are none. No two are for one stage. */
  canaries?: CanaryDefinition[];
  /** Sorted by name. Empty for an app that something else deploys. */
  workloads: WorkloadDefinition[];
  matrix?: ReleaseMatrix;
  /** Sorted by name. Absent if there are none. */
  artifacts?: ArtifactDefinition[];
  /** Sorted by name. Absent if there are none. Their workloads are among `workloads` only after `expandDefinition`. */
  manifests?: ManifestsDefinition[];
  /** Those of the Manifests, after `expandDefinition`. Absent if there are none. */
  customResources?: CustomResource[];
  /** What the context says is gone on purpose. Sorted; absent if there are none. */
  removed?: string[];
  /** The context's renames, from parsing until `expandDefinition`, which knows all the workloads. */
  renamed?: Array<{ from?: string; to?: string }>;
  /** The source has an AppContext, though `context` holds only defaults. */
  blankContext?: true;
}

/** Check definitions that belong to no single source. */
export interface CheckDefinitions {
  tasks: TaskDefinition[];
  evaluations: EvaluationDefinition[];
  /** Absent if there are none. */
  canaries?: CanaryDefinition[];
}

/** The steps by which a release takes over a stage's traffic. */
export interface CanaryDefinition {
  name: string;
  /** Absent for all. */
  stages?: string[];
  /** Absent for all that change. */
  workloads?: string[];
  evaluations: string[];
  /** The weights are percentages, and never fall. */
  steps: Array<{ weight: number; seconds: number; hold?: true }>;
  /** Between measurements. */
  intervalSeconds: number;
}

/** The workload versions that make up one version of the app. */
export interface ReleaseMatrix {
  version: string;
  /** Raising it runs the checks again. */
  revision: number;
  /** Sorted by name. */
  workloads: Array<{ name: string; version: string }>;
}

export interface WorkloadContext {
  preDeploymentTasks: string[];
  postDeploymentTasks: string[];
  /** Absent if empty. */
  preDeploymentEvaluations?: string[];
  /** Absent if empty. */
  postDeploymentEvaluations?: string[];
  metadata: Record<string, string>;
}

export interface AppContext extends WorkloadContext {
  pipeline: string;
  releaseOn: 'change' | 'request';
  promotionTasks: string[];
  /** Absent if empty. */
  onFailureTasks?: string[];
  /** Valid W3C traceparents. */
  traceLinks: string[];
}

/** What tasks and evaluations have in common. An optional field is absent where it has its default. */
export interface CheckDefinition {
  name: string;
  /** Checks of the same phase that must pass first. */
  needs?: string[];
  /** The only stages that it runs in. */
  stages?: string[];
  /** Its failure is then only a warning. */
  blocking?: false;
  /** `shared`: the operator wrote it. `keptn`: it was in Keptn's format. */
  origin?: 'shared' | 'keptn';
}

export interface TaskDefinition extends CheckDefinition {
  /** Its image is empty where the rollout chooses that: with `workload`, and with a `script` that names none. With `uses` it is empty too. */
  container: TaskContainer;
  script?: TaskScript;
  /** Runs a workload's released image, with its environment. With no name, that of the workload whose check it is. */
  workload?: { name?: string };
  /** Runs no Job, but a kind of check that a backend module adds. Only that module can tell whether `with` is valid. */
  uses?: { kind: string; with: JsonObject };
  /** One that the operator allows. */
  serviceAccount?: { name: string; mountToken: boolean };
  imagePullSecrets?: string[];
  /** For its Jobs and their pods. */
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  /** Where an empty folder in memory is mounted. */
  scratch?: string;
  /** How long its finished Jobs stay, in place of the operator's setting. */
  keepForSeconds?: number;
  /** Attempts after the first. */
  retries: number;
  /** For all attempts together. */
  timeoutSeconds: number;
}

export interface TaskScript {
  runtime: 'deno' | 'python';
  /** A ConfigMap holds it under the key `code`. */
  source: { code: string } | { url: string } | { configMap: string };
  /** Given as JSON in `DATA`. */
  parameters?: Record<string, string>;
  /** A Secret whose key `SECURE_DATA` is given in `SECURE_DATA`. */
  secret?: string;
  /** Given in `CMD_ARGS`. */
  arguments?: string;
}

export interface EvaluationDefinition extends CheckDefinition {
  objectives: Objective[];
  /** Attempts after the first. */
  retries: number;
  /** Before the first attempt. */
  delaySeconds?: number;
  /** Between attempts. */
  intervalSeconds: number;
}

export interface Objective {
  name?: string;
  /** One of the operator's, by its name or, from a KeptnMetricsProvider, by its address. */
  provider: { name: string } | { server: string };
  /** With its placeholders. See `splitQuery`. */
  query: string;
  /** It has this, or `compare`. */
  target?: { operator: Operator; value: number };
  /** Holds a canary against the stable side. A relative tolerance is a share of that side's value. */
  compare?: { worse: 'higher' | 'lower'; tolerance: number; relative?: true };
  /** Without it, the query is for the present instant. */
  range?: { seconds: number; stepSeconds: number; aggregation: Aggregation };
}

export type Operator = '<' | '<=' | '>' | '>=' | '==' | '!=';

export type Aggregation =
  'avg' | 'min' | 'max' | 'median' | 'p90' | 'p95' | 'p99' | 'first' | 'last';

/** The part of a Kubernetes container that a repo may choose. */
export type TaskContainer = { image: string } & Pick<
  V1Container,
  | 'command'
  | 'args'
  | 'env'
  | 'envFrom'
  | 'imagePullPolicy'
  | 'resources'
  | 'securityContext'
  | 'workingDir'
>;

export interface WorkloadDefinition {
  name: string;
  /** What the context says that it was called before, latest first. Absent if it was never renamed. */
  formerNames?: string[];
  /** The spec file's path within the source. */
  file: string;
  /** Absent when CI supplies it. */
  image?: string;
  context: WorkloadContext;
  /** The spec as written, without defaults, `image` and `context`. Only rendering reads it. */
  spec: JsonObject;
  /** The files that the spec names, for any stage. Sorted by path; absent if there are none. */
  attachments?: Attachment[];
  /** It has no spec, and nothing renders: its manifests live in Helm or Kustomize. */
  named?: true;
  /** The URL of the repo that it is built from. */
  origin?: string;
  /** Where its new images are looked for: its own, and then its containers'. Absent if nothing is followed. */
  follows?: FollowedImage[];
  /** Where its image goes in manifests that others keep. By default, in the Kustomize image of its repository's name. */
  set?: ImagePlacement;
  /** The object that runs it, where its image does not tell. */
  object?: { kind: string; name: string };
  /** The Manifests that renders it. It then has an `object` and an `image`, has no spec, and is not `named`. */
  manifests?: string;
  /** With `manifests`: the only stages that have it. Absent if all do. */
  stages?: string[];
  /** With `manifests`: its init containers and containers, each with the image of the first stage that has it. */
  containers?: Array<{
    name: string;
    image: string;
    init?: true;
    /** Its image in each stage that has it. Absent if all of the workload's stages have `image`. */
    byStage?: Record<string, string>;
  }>;
  /** With `manifests`: `image` is that of its Workload document, and replaces the manifests' own. */
  statesImage?: true;
}

/** A chart, an overlay or plain manifests. All its paths are relative to the source folder, and may hold `{{ stage }}`. */
export interface ManifestsDefinition {
  /** Also Helm's release name, unless the source has its own. */
  name: string;
  /** The document's path within the source. */
  file: string;
  /** Absent if only `stages` have one. Read it with `sourceFor`. */
  source?: ManifestsOverride;
  stages?: Record<string, ManifestsOverride>;
  /** What a release was rendered from. */
  inputs?: ManifestsInputs;
}

/** An object whose controller may delete pods or data with it, so that it is removed only as a workload is. */
export interface CustomResource {
  /** Such as `Cluster/db`, as `removed` lists it. */
  name: string;
  group: string;
  manifests: string;
  /** Where it is rendered. */
  stages: string[];
  /** Where it is marked as one that is never deleted. */
  keptIn?: string[];
}

/** Digests only, so that a change of any input changes the definition. */
export interface ManifestsInputs {
  /** The source folder's path in the repo. */
  folder?: string;
  /** By path in the repo. */
  files: Record<string, string>;
  /** Remote charts and bases, by address. */
  remotes?: Record<string, string>;
  /** What the hosts answered, by a digest of the question, so that the next release need not ask them. */
  pins?: Record<string, string>;
  /** The charts among them, for people to read. A remote one has the SHA-256 of its archive. */
  charts?: Array<{ name: string; version?: string; digest?: string }>;
}

/** Where one stage's objects come from. */
export type ManifestsSource =
  | { files: string[]; kustomize?: undefined; helm?: undefined }
  | { kustomize: string; files?: undefined; helm?: undefined }
  | {
      helm: HelmSource & { set?: Record<string, string> };
      files?: undefined;
      kustomize?: undefined;
    };

/** It has one of the three. */
export interface ManifestsOverride {
  files?: string[];
  kustomize?: string;
  helm?: Partial<HelmSource>;
}

export interface HelmSource {
  /** A path, an `oci://` address, or a name in `repo`. */
  chart: string;
  repo?: string;
  /** Only a remote chart has one. It is exact or, where a tag is followed, a digest. */
  version?: string;
  /** By default, the name of the Manifests. */
  releaseName?: string;
  /** The later wins, and `values` wins over all. */
  valueFiles?: string[];
  /** A null removes the chart's default. */
  values?: JsonObject;
}

/** A further file of the repo that a document names, as it was at the release's commit. It has `text` or `base64`. */
export interface Attachment {
  /** Relative to the source folder. It may start with `../`. */
  path: string;
  text?: string;
  /** Bytes that might not stay the same as text, in JSON, YAML or a database. */
  base64?: string;
}

/** It has `kustomize` or `helm`, or neither. */
export interface ImagePlacement {
  source?: SourceSelector;
  /** The image's name in the manifests. */
  kustomize?: { image: string };
  /** Each is a key of the values, such as `api.image.tag`, that gets that part. `registry` takes the host out of `repository`. */
  helm?: Partial<
    Record<
      'image' | 'registry' | 'repository' | 'tag' | 'digest' | 'tagWithDigest',
      string
    >
  >;
}

/** Picks among an Argo CD Application's sources. All that it gives must match. */
export type SourceSelector = Partial<
  Record<'name' | 'repoURL' | 'chart' | 'path' | 'ref', string>
>;

/** Something versioned that is no image, such as a chart. */
export interface ArtifactDefinition {
  name: string;
  /** Absent when CI supplies it. */
  version?: string;
  /** Its version is the source's target revision, unless `helm` names a key of the values for it. */
  set?: { source?: SourceSelector; helm?: string };
  follow?: FollowedChart;
  /** No document declares it: it is the chart that the Manifests of this name follows. */
  ofManifests?: true;
}

/** Which of a repository's tags are released. It has `tag`, or else `semver`, `pattern` or both. */
export interface FollowRule {
  /** A range. */
  semver?: string;
  /** In RE2's syntax, for the whole tag. Its first group, if it has one, is what is ordered. */
  pattern?: string;
  /** With `semver`, that is the order. */
  order?: 'semver' | 'numeric' | 'alphabetical';
  /** Each new digest of this tag is released. */
  tag?: string;
  /** All that name the same group are released together, and at the same version. */
  group?: string;
}

export interface FollowedImage extends FollowRule {
  /** With no tag or digest. */
  image: string;
  /** Of a workload of Manifests. */
  container?: string;
}

export interface FollowedChart extends FollowRule {
  /** An `oci://` address, or a name in `repo`. */
  chart: string;
  repo?: string;
}
