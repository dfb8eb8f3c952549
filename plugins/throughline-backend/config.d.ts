import type { HumanDuration } from '@backstage/types';

// Not JsonObject, whose compiled schema refuses lists. The backend checks what these hold.
type OpenMap = { [key: string]: unknown };

interface Hook {
  /** Where each object is posted. */
  url: string;
  /**
   * Sent as a bearer token.
   * @visibility secret
   */
  token?: string;
  /** For each request. Default: 10. */
  timeoutSeconds?: number;
}

/** What a release must wait for before it enters a stage. */
interface StagePolicy {
  /** The stages that a release must pass first: all of a list, or any. */
  after?: string[] | { all: string[] } | { any: string[] };
  /** How long it must have stayed in those stages. */
  soak?: HumanDuration | string;
  /** People who must approve it. */
  approvals?: {
    /** Catalog groups. `{{ owner }}` stands for the app's owner. */
    groups: string[];
    /** How many of their members. Default: 1. */
    count?: number;
  };
  /** A rollout starts only while one of these is open. */
  windows?: Array<{
    /** The days on which it opens. Default: all. */
    days?: Array<'mon' | 'tue' | 'wed' | 'thu' | 'fri' | 'sat' | 'sun'>;
    /** When it opens. Default: 00:00. */
    from?: string;
    /** When it closes. Default: 24:00. */
    until?: string;
    /** Such as Europe/Oslo. */
    timeZone: string;
  }>;
  /** No rollout starts during one of these. The ends are dates, with or without a time. */
  freezes?: Array<{
    /** When it begins. */
    from: string;
    /** When it ends. */
    until: string;
    /** Such as Europe/Oslo. */
    timeZone: string;
    /** Shown to whoever waits. */
    reason?: string;
  }>;
  /** Goes back to the last good release when a deploy or a post-check fails. Default: false. */
  autoRollback?: boolean;
}

/** `repo`, `branch` and the paths may use `{{ app }}`, `{{ stage }}`, `{{ owner }}` and `{{ system }}`. */
interface Git {
  /** Its https:// URL. Credentials come from `integrations`. */
  repo: string;
  /** The branch that the cluster follows. Default: main. */
  branch?: string;
  /** A Kustomize folder for the rendered objects. */
  path?: string;
  /** One file with all rendered objects. */
  file?: string;
  /** Instead of `path` and `file`: existing files in which only images and versions are set. */
  edit?: {
    /** A kustomization.yaml. */
    kustomization?: string;
    /** A Helm values file. */
    values?: string;
    /** A Chart.yaml. */
    chart?: string;
  };
  /** Opens a pull request, and waits for its merge. Default: false. */
  pullRequest?: boolean;
  /** Of the commits. */
  author?: { name: string; email: string };
  /** Ends each commit's subject with `[skip ci]`. Default: false. */
  skipCi?: boolean;
  /** For the cluster to show the version. Default: 15 minutes. */
  timeout?: HumanDuration | string;
}

interface ArgoCd {
  /** May use `{{ app }}`, `{{ stage }}`, `{{ owner }}` and `{{ system }}`. */
  application: string;
  /** The Application's. Default: argocd. */
  namespace?: string;
  /** The one that holds the Application. Default: the stage's. */
  cluster?: string;
  /** For the sync, and again for the version to show. Default: 10 minutes. */
  timeout?: HumanDuration | string;
}

interface StageSettings extends StagePolicy {
  /** Whether a release enters by itself, or when someone asks. Default: automatic. */
  promotion?: 'automatic' | 'manual';
  /** How a release is made real. Default: apply. */
  driver?: 'apply' | 'observe' | 'git' | 'argocd';
  /** For `driver: git`. */
  git?: Git;
  /** For `driver: argocd`. With `driver: git`, a sync follows the commit; false for none. */
  argocd?: ArgoCd | false;
  /** The name of one in `kubernetes.clusterLocatorMethods` or `clusters`. */
  cluster?: string;
  /** May use `{{ app }}`, `{{ stage }}`, `{{ owner }}` and `{{ system }}`. */
  namespace?: string;
  /** Creates the namespace if it is missing. It is never deleted. Default: false. */
  createNamespace?: boolean;
  /**
   * Which namespaces an app may use, where the template takes the name from its entity. `own`: one that
   * was created for it, or that consents. `unclaimed`: also any that no other app holds. `shared`: any.
   * Default: own.
   */
  namespaceAccess?: 'own' | 'unclaimed' | 'shared';
  /** Added to the metadata of each rollout. */
  metadata?: { [key: string]: string };
  /** Overrides keys of `throughline.platform`. */
  platform?: OpenMap;
  /** Replaces `throughline.hook`; false for none. */
  hook?: Hook | false;
  /** Takes FIAAS Application resources in the stage's namespaces as releases. Default: false. */
  fiaasApplications?: boolean;
  /** Takes releases of commits that are not on the source's branch, such as a pull request's. Default: false. */
  offBranchCommits?: boolean;
  /** Opens a pull request in the origin repo of each workload that differs from what the stage runs; false for none. */
  releasePullRequest?:
    | false
    | {
        /** The branch to merge into. Default: main. */
        base?: string;
        /** The branch whose tip is used for a workload whose commit is not known. */
        head?: string;
        /** Holds the rollout until the merge. Default: false. */
        wait?: boolean;
        /** Patterns that an origin must match, besides `allowedSources`. Default: only the repo of the app's source. */
        allowedOrigins?: string[];
      };
}

interface PipelineStage extends StageSettings {
  /** Unique in the pipeline. */
  name: string;
  /** The name of one in `kubernetes.clusterLocatorMethods` or `clusters`. */
  cluster: string;
  /** May use `{{ app }}`, `{{ stage }}`, `{{ owner }}` and `{{ system }}`. */
  namespace: string;
}

export interface Config {
  throughline?: {
    /** Where apps' files may come from: `https:` or `file:` patterns with `*`. Nothing is allowed by default. */
    allowedSources?: string[];
    sources?: {
      /** How often the catalog and the sources are checked for changes. Default: 1 minute. */
      pollInterval?: HumanDuration | string;
    };
    git?: {
      /** How often a pull request that a rollout waits for is looked at. Default: 30 seconds. */
      pollInterval?: HumanDuration | string;
    };
    /** How specs render. A stage may override it. */
    platform?: OpenMap;
    /** A service that may change each object before it is applied, by FIAAS's protocol. */
    hook?: Hook;
    /** By name. An app whose context names none takes `default`. */
    pipelines?: {
      [pipeline: string]: {
        /** The only owners whose apps may use it, as entity refs or names of groups. Default: all. */
        owners?: string[];
        /** The places that a release passes through. */
        stages: PipelineStage[];
      };
    };
    /** Stage settings for single apps. */
    apps?: {
      [app: string]: {
        /** By name. Each takes the keys of a stage, but for `name`. */
        stages?: {
          [stage: string]: StageSettings;
        };
      };
    };
    /** Limits tokens of `backend.auth.externalAccess` to some apps. A name may end in `*`. */
    serviceTokens?: Array<{
      /** The token's subject. */
      subject: string;
      /** The apps that it may see and act on. */
      apps: string[];
    }>;
    /** Tells owners of failures, and approvers of what waits for them. Default: true. */
    notifications?: boolean;
    /** Deploys even though the database is in memory, where a restart forgets the images from CI. Default: false. */
    trial?: boolean;
    /** Write credentials, used instead of those in `kubernetes.clusterLocatorMethods`. */
    clusters?: Array<{
      /** As stages name it. */
      name: string;
      /** As in the Kubernetes plugin. */
      authProvider?: string;
      /**
       * A token that does not rotate.
       * @visibility secret
       */
      serviceAccountToken?: string;
      /** A file that holds a token, read again as it rotates. */
      tokenFile?: string;
      /** For `aws`: the role to assume. */
      assumeRole?: string;
      /**
       * For `aws`: goes with `assumeRole`.
       * @visibility secret
       */
      externalId?: string;
      /**
       * As in the Kubernetes plugin.
       * @deepVisibility secret
       */
      authMetadata?: { [key: string]: string };
      /** A kubeconfig file that gives both the address and the credential. */
      kubeconfig?: string;
      /** The kubeconfig's context. Default: its current one. */
      context?: string;
    }>;
    rollouts?: {
      /** A workload fails once a new container has restarted this often. Default: 3. */
      maxRestarts?: number;
    };
    loop?: {
      /** False on a replica that only serves the API. Default: true. */
      enabled?: boolean;
      /** How long a replica that has died or frozen keeps its stages. Default: 20 seconds. */
      lease?: HumanDuration | string;
      /** How long the loop may make no progress before its health says so. Default: 2 minutes. */
      stalledAfter?: HumanDuration | string;
      /** How long a watch of Kubernetes lasts before it is renewed. Default: 1 minute. */
      watchTimeout?: HumanDuration | string;
    };
    limits?: {
      /** Of a request's body. Default: 524288. */
      requestBytes?: number;
      /** Tasks that run at once in one app's stage. Further ones wait. Default: 25. */
      jobsPerStage?: number;
      /** Releases of one app that requests may cut. Default: 120. */
      releasesPerMinute?: number;
    };
    /** History is removed past either limit, but never what runs, its lineage, or the release to go back to. */
    retention?: {
      /** Rollouts and events for each stage, and releases with no rollout. Default: 100. */
      count?: number;
      /** The oldest that is kept. Default: 180 days. */
      age?: HumanDuration | string;
      /** How often that is done. Default: 1 hour. */
      interval?: HumanDuration | string;
    };
    tasks?: {
      /** How long a finished Job stays in the cluster. Default: 1 hour. */
      keepFor?: HumanDuration | string;
      /** The service accounts that a task may name, and those of others that a workload may run as. `*` and `{{ app }}` may stand in each. Default: none. */
      allowedServiceAccounts?: string[];
      /** For script tasks that name no image. */
      images?: { deno?: string; python?: string };
    };
    /** Task and Evaluation documents that every app may name. */
    sharedChecks?: OpenMap[];
    metrics?: {
      /** What evaluations may query. The first that fits is used, so a name may be repeated for other stages. */
      providers?: Array<{
        /** As objectives name it. */
        name: string;
        /** Other types take a module. Default: prometheus. */
        type?: string;
        /** Its address. */
        url?: string;
        /** Other addresses by which a KeptnMetricsProvider may mean it. */
        aliases?: string[];
        /** The stages that it serves. Default: all. */
        stages?: string[];
        /** The clusters that it serves. Default: all. */
        clusters?: string[];
        /** For each query. Default: 20. */
        timeoutSeconds?: number;
        /**
         * For prometheus: token, tokenFile, username, password, headers, caFile and skipTLSVerify.
         * @deepVisibility secret
         */
        options?: OpenMap;
      }>;
    };
    telemetry?: {
      /** Links each trace to a tracing backend. May use `{{ traceId }}`, `spanId`, `app`, `stage`, `start` and `end`. */
      traceUrl?: string;
      /** Records what rollouts do as Kubernetes Events. Default: true. */
      kubernetesEvents?: boolean;
      /** Publishes it to Backstage's events service. Default: true. */
      backstageEvents?: boolean;
      /** How much each channel keeps while it cannot deliver. Default: 100000. */
      maxBacklog?: number;
      /** Wins over the OTEL_EXPORTER_OTLP_* variables. */
      otlp?: {
        /** False sends no spans, whatever the variables say. */
        enabled?: boolean;
        /** The collector's address. */
        endpoint?: string;
        /** How spans are sent. */
        protocol?: 'http/protobuf' | 'http/json' | 'grpc';
        /**
         * Sent with each request.
         * @deepVisibility secret
         */
        headers?: { [name: string]: string };
        /** For each request. */
        timeoutSeconds?: number;
        /** Of each request. */
        compression?: 'gzip' | 'none';
        /** The certificates by which to trust the collector. */
        caFile?: string;
        /** Added to the resource of every span. */
        resourceAttributes?: { [name: string]: string };
      };
    };
    kargo?: {
      /** The projects whose entries in `kargo.akuity.io/authorized-stage` count as an app's. */
      projects?: Array<{
        /** Kargo's name for it. */
        project: string;
        /** The app that it stands for. */
        app: string;
        /** Kargo's stage names to ours. Where given, only these count. */
        stages?: { [stage: string]: string };
      }>;
    };
    /** For stages with `driver: observe`. */
    discovery?: {
      /** A change is taken once the app has been unchanged for this long. Default: 3 seconds. */
      quietPeriod?: HumanDuration | string;
      /** And at the latest this long after it began. Default: 30 seconds. */
      maxWait?: HumanDuration | string;
      /** For workloads with no progressDeadlineSeconds. Default: 10 minutes. */
      progressDeadline?: HumanDuration | string;
      /** Where Keptn's shared definitions are. Default: keptn-system. */
      keptnNamespace?: string;
    };
  };
}
