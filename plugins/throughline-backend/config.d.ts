// Written by npm run generate, from the schema in src/config.
import type { HumanDuration } from '@backstage/types';

export interface Config {
  throughline?: {
    /** The URLs and `file:` paths below which apps may keep their files, such as `https://github.com/acme/*`. Nothing is allowed by default. */
    allowedSources?: Array<string>;
    /** How apps' files are read. */
    sources?: {
      /** How often the catalog and each app's files are checked for changes. Default: 1 minute. */
      pollInterval?: HumanDuration | string;
    };
    /** How Throughline works with Git hosts. */
    git?: {
      /** How often to check whether a pull request that a rollout waits for has been merged. Default: 30 seconds. */
      pollInterval?: HumanDuration | string;
      /**
       * A private Ed25519 key in OpenSSH's format, with no passphrase. The `git` driver signs its commits with it.
       * @visibility secret
       */
      signingKey?: string;
    };
    /** How app specs become Kubernetes objects in your clusters, such as which host names they get. A stage may override its keys. */
    platform?: {
      [key: string]: unknown;
    };
    /** A web service that may change each rendered object before it is deployed. It speaks the protocol of FIAAS's extension hook. */
    hook?: {
      /** The base URL of the hook. Each object is posted to `fiaas/deploy/KIND` below it. */
      url: string;
      /**
       * A bearer token to send with each request.
       * @visibility secret
       */
      token?: string;
      /** How long to wait for each answer. Default: `10`. */
      timeoutSeconds?: number;
    };
    /** Limits Backstage's service tokens, such as those that CI uses, to some apps. */
    serviceTokens?: Array<{
      /** The token's `subject` in `backend.auth.externalAccess`. */
      subject: string;
      /** The apps that the token may see and act on. A name may end in `*`. */
      apps: Array<string>;
    }>;
    /** Notifies an app's owner when a rollout fails, a stage stays degraded or its source breaks, or a canary waits for a person, and the approvers when a release waits for them. It needs Backstage's notifications plugin. Default: `true`. */
    notifications?: boolean;
    /** What Throughline tells GitHub, GitLab and Gitea of its rollouts. By default it tells them nothing. */
    gitReports?: {
      /** Shows each stage's state as a status on the commits that a release is made from. Default: `false`. */
      statuses?: boolean;
      /** Shows rollouts as deployments on GitHub and GitLab. Default: `false`. */
      deployments?: boolean;
      /** Comments once on a pull request, when it has reached the last stages of a pipeline. Default: `false`. */
      comments?: boolean;
      /** The repos, beside that of its source, to which an app may report because its workloads are built from them. */
      allowedOrigins?: Array<{
        /** The names of the apps. A name may end in `*`. */
        apps: Array<string>;
        /** URL patterns for the repos, such as `https://github.com/acme/shop-*`. A repo must match `allowedSources` too. */
        repos: Array<string>;
      }>;
      /** URL patterns for repos to which nothing is reported, such as public ones. */
      skipRepos?: Array<string>;
      /** The stages that count as the end of a pipeline, for comments and for production environments. In a pipeline that has none of them, those that no other stage comes after count. */
      lastStages?: Array<string>;
      /** How many statuses, deployments and comments may be written in an hour with one set of credentials, by all replicas together. Without it, that is 350 on GitHub, 1,800 on GitLab and 18,000 on Gitea. */
      writesPerHour?: number;
    };
    /** Web services that are sent signed CloudEvents about rollouts. */
    eventWebhooks?: Array<{
      /** Names the receiver in logs and metrics. Events that wait for it are kept under this name. */
      name: string;
      /**
       * Where each event is posted. Redirects are not followed.
       * @visibility secret
       */
      url: string;
      /**
       * The keys that sign each request, as Standard Webhooks has it. To rotate one, list both until the receiver has the new one.
       * @deepVisibility secret
       */
      secrets: Array<string>;
      /** The types of event to send, such as `dev.throughline.rollout.ended`. A type may end in `*`. Default: `[ "*" ]`. */
      types?: Array<string>;
    }>;
    /** Turns the tickets that commits and pull requests name into links. */
    tickets?: Array<{
      /** A regular expression, in RE2's syntax, that finds a ticket in a commit's message or in a pull request, such as `SHOP-\d+`. */
      pattern: string;
      /** The ticket's URL. `{{ id }}` stands for the pattern's first group or, if it has none, for all that it matched. */
      url: string;
    }>;
    /** Lets Throughline deploy although Backstage's database is in memory. Use it only to try Throughline: a restart forgets the images that CI has released, and deploys the older ones in the apps' files. Default: `false`. */
    trial?: boolean;
    /** Throughline's own credentials for clusters. It uses them instead of those in `kubernetes.clusterLocatorMethods`, which can then stay read-only. */
    clusters?: Array<{
      /** The name of the cluster, as stages give it. */
      name: string;
      /** How to sign in, as in Backstage's Kubernetes plugin: `serviceAccount`, `aws` and so on. */
      authProvider?: string;
      /**
       * A service account token that does not rotate.
       * @visibility secret
       */
      serviceAccountToken?: string;
      /** The path of a file that holds a token. The file is read again as the token rotates. */
      tokenFile?: string;
      /** With `authProvider: aws`, the role to assume. */
      assumeRole?: string;
      /**
       * With `authProvider: aws`, the external ID that `assumeRole` needs.
       * @visibility secret
       */
      externalId?: string;
      /**
       * Further values for the `authProvider`, as in Backstage's Kubernetes plugin.
       * @deepVisibility secret
       */
      authMetadata?: {
        [key: string]: string;
      };
      /** The path of a kubeconfig file, which gives both the cluster's address and the credential. */
      kubeconfig?: string;
      /** The context to use in `kubeconfig`, if not the file's current one. */
      context?: string;
    }>;
    /** When a rollout is given up. */
    rollouts?: {
      /** A rollout fails once one of its new containers has restarted this many times. Default: `3`. */
      maxRestarts?: number;
    };
    /** History is removed once it is past either `count` or `age`. What is running, the rollouts that led to it, and the release to roll back to are always kept. */
    retention?: {
      /** How many rollouts and events each stage keeps. An app also keeps this many releases that have no rollout. Default: `100`. */
      count?: number;
      /** How long rollouts, events and releases are kept. Default: 180 days. */
      age?: HumanDuration | string;
      /** How often old history is removed. Default: 1 hour. */
      interval?: HumanDuration | string;
    };
    /** The loop is the part of the backend that runs rollouts. Replicas of the backend share its work. */
    loop?: {
      /** Set it to `false` on a replica that should only serve the API. Default: `true`. */
      enabled?: boolean;
      /** How long after a replica dies or freezes the other replicas take over its stages. Default: 20 seconds. */
      lease?: HumanDuration | string;
      /** How long the loop may make no progress before `GET /health` reports it as stalled. Default: 2 minutes. */
      stalledAfter?: HumanDuration | string;
      /** How long a watch of Kubernetes lasts before it is renewed. Up to half as much again is added at random. Default: 1 minute. */
      watchTimeout?: HumanDuration | string;
    };
    /** Keeps one app or caller from using up what all of them share. */
    limits?: {
      /** The largest body that a request to the API may have. Default: `524288`. */
      requestBytes?: number;
      /** How many tasks may run at once in one app's stage. Further tasks wait for their turn. Default: `25`. */
      jobsPerStage?: number;
      /** How many releases of one app may be cut in a minute. Further requests get a 429. Default: `120`. */
      releasesPerMinute?: number;
    };
    /** How Helm charts, Kustomize overlays and plain manifests are deployed. */
    manifests?: {
      /** The programs that render charts and overlays. */
      programs?: {
        /** The path of `helm`. By default it is looked for on `PATH`. */
        helm?: string;
        /** The path of `kustomize`. By default it is looked for on `PATH`. */
        kustomize?: string;
      };
      /** The places outside an app's repo that charts, Kustomize bases and files may come from. Nothing is allowed by default. */
      remotes?: Array<{
        /** A Helm repository, a registry or a Git repo, such as `oci://ghcr.io/acme`. It allows all that is below it, and `*` stands for one part of a name. */
        url: string;
        /** For a Helm repository or a registry. Git repos are read with Backstage's `integrations`. */
        username?: string;
        /**
         * The password or access token that goes with `username`.
         * @visibility secret
         */
        password?: string;
        /**
         * A bearer token, in place of `username` and `password`.
         * @visibility secret
         */
        token?: string;
        /** A registry's service for tokens, if that is on another host, such as `https://auth.docker.io/token`. It gets the credentials too. */
        tokenService?: string;
        /** Further places that its index and its redirects may lead to. They get no credentials. */
        downloadsFrom?: Array<string>;
        /** Asks a registry over HTTP, without TLS. Default: `false`. */
        plainHttp?: boolean;
      }>;
      /** Keeps one chart or overlay from using up the backend. */
      limits?: {
        /** How many files one Manifests may be rendered from. Default: `5000`. */
        files?: number;
        /** How large those files may be together. Default: `32`. */
        inputMiB?: number;
        /** How long one rendering may take. Default: `30`. */
        seconds?: number;
        /** How much memory one rendering may use. Default: `512`. */
        memoryMiB?: number;
        /** How many renderings start at once for new releases, and how many for rollouts. As many again may go on after their first two seconds. Default: `2`. */
        renderings?: number;
      };
      /**
       * Keys that protect the values of Secrets in apps' manifests, in the database. Make one with `openssl rand -base64 32`. To rotate it, start the portal once with the new key and the old one. Without a key, manifests that hold a Secret's value are refused.
       * @deepVisibility secret
       */
      encryptionKeys?: Array<string>;
      /** The ids of data keys that must encrypt nothing more, because the key that protected them is lost or has leaked. `throughline doctor` shows the id in use. */
      retiredDataKeys?: Array<string>;
    };
    /** How images are pinned, and how new tags are found. */
    registries?: {
      /** The registries whose images are pinned to their digests, and may be followed. No other is asked about an image. */
      remotes?: Array<{
        /** A registry, or a path in one, such as `oci://ghcr.io/acme`. It covers all that is below it, and `*` stands for one part of a name. */
        url: string;
        /** An account that may pull. It needs `apps` or `owners`. */
        username?: string;
        /**
         * The password or access token that goes with `username`.
         * @visibility secret
         */
        password?: string;
        /**
         * A bearer token, in place of `username` and `password`.
         * @visibility secret
         */
        token?: string;
        /** A registry's service for tokens, if that is on another host, such as `https://auth.docker.io/token`. It gets the credentials too. */
        tokenService?: string;
        /** Further places that its index and its redirects may lead to. They get no credentials. */
        downloadsFrom?: Array<string>;
        /** Asks a registry over HTTP, without TLS. Default: `false`. */
        plainHttp?: boolean;
        /** The apps that it is asked for. A name may end in `*`. With neither this nor `owners`, it is asked for all. */
        apps?: Array<string>;
        /** It is also asked for the apps of these owners, given as entity refs or names of groups. */
        owners?: Array<string>;
        /** Releases pin its images to their digests. Turn it off if clusters pull from a mirror that changes digests. Default: `true`. */
        pin?: boolean;
      }>;
      /** How often the tags of each followed image and chart are listed. Default: 2 minutes. */
      pollInterval?: HumanDuration | string;
      /** How long a new tag waits for the others that its app follows, so that they make one release. Default: 30 seconds. */
      settleTime?: HumanDuration | string;
      /** How many requests each replica sends to one registry, with one account. Default: `20`. */
      requestsPerSecond?: number;
    };
    /** For Argo CD Applications that were set up for Kargo. */
    kargo?: {
      /** The Kargo projects whose consent counts for an app. An Argo CD Application that names such a project in `kargo.akuity.io/authorized-stage` may be synced by that app. */
      projects?: Array<{
        /** The name of the project in Kargo. */
        project: string;
        /** The Throughline app that the project stands for. */
        app: string;
        /** Maps Kargo's stage names to Throughline's. If it is given, consent for any other Kargo stage does not count. */
        stages?: {
          [key: string]: string;
        };
      }>;
    };
    /** Where Throughline reports what its rollouts do. */
    telemetry?: {
      /** The URL of a trace in your tracing backend, which each rollout then links to. It must contain `{{ traceId }}`, and may contain `{{ spanId }}`, `{{ app }}`, `{{ stage }}`, `{{ start }}` and `{{ end }}`. */
      traceUrl?: string;
      /** Sends spans to an OpenTelemetry collector. Each key takes precedence over its `OTEL_*` environment variable. */
      otlp?: {
        /** Set it to `false` to send no spans, whatever the environment says. Default: `true`. */
        enabled?: boolean;
        /** The URL of the collector. With none here or in the environment, no spans are sent. */
        endpoint?: string;
        /** How spans are sent. If the environment does not say either, it is `http/protobuf`. */
        protocol?: 'http/protobuf' | 'http/json' | 'grpc';
        /**
         * HTTP headers to send with each request, such as `authorization`.
         * @deepVisibility secret
         */
        headers?: {
          [key: string]: string;
        };
        /** How long to wait for each request. If the environment does not say either, it is 10. */
        timeoutSeconds?: number;
        /** How requests are compressed. If the environment does not say either, they are not. */
        compression?: 'gzip' | 'none';
        /** The path of a PEM file with the authority that signed the collector's certificate. */
        caFile?: string;
        /** Attributes to add to the OpenTelemetry resource of every span. */
        resourceAttributes?: {
          [key: string]: string;
        };
      };
      /** Records what rollouts do as Kubernetes Events. Default: `true`. */
      kubernetesEvents?: boolean;
      /** Publishes what rollouts do to Backstage's events service. Default: `true`. */
      backstageEvents?: boolean;
      /** If the apps have more stages than this in all, the DORA gauges cover all apps together, with no `app` attribute. Default: `5000`. */
      maxDoraStages?: number;
      /** How many spans or events are kept for each destination while it cannot be reached. Past this number, the oldest are dropped. Default: `100000`. */
      maxBacklog?: number;
    };
    /** For tasks, the checks that run as Kubernetes Jobs. */
    tasks?: {
      /** How long a task's finished Job stays in the cluster. Default: 1 hour. */
      keepFor?: HumanDuration | string;
      /** How long a rollout waits for a chart's hook or test that sets no `activeDeadlineSeconds`. A hook is then left to finish, and a test is stopped. Default: 10 minutes. */
      hookTimeout?: HumanDuration | string;
      /** The service accounts that a task may name. A workload needs an entry too, to run as an account that someone else manages. A name may contain `*` and `{{ app }}`. None is allowed by default. */
      allowedServiceAccounts?: Array<string>;
      /** Replaces the built-in images for script tasks that name no image of their own. */
      images?: {
        /** The image for Deno scripts. */
        deno?: string;
        /** The image for Python scripts. */
        python?: string;
      };
    };
    /** Task, Evaluation and Canary documents that every app may use by name. */
    sharedChecks?: Array<unknown>;
    /** For evaluations, the checks that compare a metric with a target. */
    metrics?: {
      /** The metrics servers that evaluations may query. Several may share a name: a stage uses the first that serves it. */
      providers?: Array<{
        /** The name by which an evaluation's objectives ask for this provider. */
        name: string;
        /** The kind of server. Backend modules can add types. Default: `prometheus`. */
        type?: string;
        /** The server's URL. For Prometheus, leave out `/api/v1`. */
        url?: string;
        /** Other URLs of the same server. A KeptnMetricsProvider that gives one of them uses this provider. */
        aliases?: Array<string>;
        /** Limits the provider to these stages. */
        stages?: Array<string>;
        /** Limits the provider to stages in these clusters. */
        clusters?: Array<string>;
        /** How long to wait for each query. Default: `20`. */
        timeoutSeconds?: number;
        /**
         * Credentials and other options for the `type`. Prometheus takes `token`, `tokenFile`, `username`, `password`, `headers`, `caFile` and `skipTLSVerify`.
         * @deepVisibility secret
         */
        options?: {
          [key: string]: unknown;
        };
      }>;
    };
    /** For stages with `driver: observe`, in which another tool deploys. */
    discovery?: {
      /** How long an app's workloads must stay unchanged before their changes are taken together as one release. Default: 3 seconds. */
      quietPeriod?: HumanDuration | string;
      /** The longest that a change waits for that quiet period. Default: 30 seconds. */
      maxWait?: HumanDuration | string;
      /** How long a workload may make no progress before its rollout fails, unless it has its own `progressDeadlineSeconds`. Default: 10 minutes. */
      progressDeadline?: HumanDuration | string;
      /** The namespace with Keptn's shared task and evaluation definitions. Default: `keptn-system`. */
      keptnNamespace?: string;
    };
    /** The pipelines, by name. An app that names no pipeline uses the one named `default`. */
    pipelines?: {
      [key: string]: {
        /** Limits the pipeline to the apps of these owners, given as entity refs or names of groups. Without it, any app may use the pipeline. */
        owners?: Array<string>;
        /** The places that a release passes through, each a namespace in a cluster. */
        stages: Array<{
          /** The name of the stage, such as `prod`. It must be unique in the pipeline. */
          name: string;
          /** The cluster to deploy to, by its name in `kubernetes.clusterLocatorMethods` or `throughline.clusters`. */
          cluster: string;
          /** The namespace to deploy to. It may contain `{{ app }}`, `{{ stage }}`, and the `{{ owner }}` and `{{ system }}` of the app's entity. */
          namespace: string;
          /** Creates the namespace if it is missing. Throughline never deletes a namespace. Default: `false`. */
          createNamespace?: boolean;
          /** Which namespaces an app may use when `namespace` takes the name from the app's entity. `own`: a namespace that was created for the app, or that consents to it. `unclaimed`: also one that no other app holds. `shared`: any namespace. Default: `own`. */
          namespaceAccess?: 'own' | 'unclaimed' | 'shared';
          /** The stages that a release must pass before it enters this one. A plain list means the same as `all`. */
          after?:
            | Array<string>
            | {
                /** A release must pass each of these stages. */
                all: Array<string>;
              }
            | {
                /** A release must pass one of these stages. */
                any: Array<string>;
              };
          /** Whether a release enters the stage by itself, or only when someone promotes it. Default: `automatic`. */
          promotion?: 'automatic' | 'manual';
          /** How long a release must have run in the stages in `after` before it enters this one. */
          soak?: HumanDuration | string;
          /** The approvals that a release needs before it enters the stage. */
          approvals?: {
            /** The catalog groups whose members may approve. `{{ owner }}` stands for the app's owner. */
            groups: Array<string>;
            /** How many different people must approve. 0 turns approvals off. Default: `1`. */
            count?: number;
            /** Counts only approvals by people who wrote none of the commits that the release would bring to the stage. */
            excludeAuthors?: boolean;
          };
          /** The weekly hours in which a rollout may start. With no windows, it may start at any time. */
          windows?: Array<{
            /** The days on which the window opens. Default: all. */
            days?: Array<'mon' | 'tue' | 'wed' | 'thu' | 'fri' | 'sat' | 'sun'>;
            /** The time of day at which the window opens, in quotes. Default: `00:00`. */
            from?: string;
            /** The time of day at which the window closes. If it is earlier than `from`, the window runs past midnight. Default: `24:00`. */
            until?: string;
            /** The IANA time zone that the times are in, such as `Europe/Oslo`. */
            timeZone: string;
          }>;
          /** The periods in which no rollout starts, such as a holiday. */
          freezes?: Array<{
            /** When the freeze begins: a date, with or without a time, such as `2026-12-20`. A date alone means the start of that day. */
            from: string;
            /** When the freeze ends, such as `2027-01-04T08:00`. */
            until: string;
            /** The IANA time zone that the times are in, such as `Europe/Oslo`. */
            timeZone: string;
            /** The reason that is shown to those who wait for the freeze to end. */
            reason?: string;
          }>;
          /** The name of a Canary in `sharedChecks` that every release must go through here. `false` turns that off. */
          canary?: string | false;
          /** Rolls the stage back to its last good release when a deploy or a post-deployment check fails. Default: `false`. */
          autoRollback?: boolean;
          /** Opens a pull request in the origin repo of each workload that differs from what the stage runs. `false` turns that off. */
          releasePullRequest?:
            | {
                /** The branch that the pull request merges into. Default: `main`. */
                base?: string;
                /** The branch whose newest commit is used for a workload whose commit is not known. Without it, such a workload fails the rollout. */
                head?: string;
                /** Holds the rollout until the pull requests are merged. Default: `false`. */
                wait?: boolean;
                /** URL patterns for the repos in which pull requests may be opened. A repo must match `allowedSources` too. Without this key, only the repo of the app's source and the origins that the app already has are allowed. */
                allowedOrigins?: Array<string>;
              }
            | false;
          /** Keys and values to add to each rollout's metadata, which its tasks and spans get. */
          metadata?: {
            [key: string]: string;
          };
          /** Overrides keys of `throughline.platform` in this stage. */
          platform?: {
            [key: string]: unknown;
          };
          /** Replaces `throughline.hook` in this stage. `false` turns the hook off. */
          hook?:
            | {
                /** The base URL of the hook. Each object is posted to `fiaas/deploy/KIND` below it. */
                url: string;
                /**
                 * A bearer token to send with each request.
                 * @visibility secret
                 */
                token?: string;
                /** How long to wait for each answer. Default: `10`. */
                timeoutSeconds?: number;
              }
            | false;
          /** Deploys the FIAAS `Application` resources in the stage's namespaces, so that existing FIAAS pipelines keep working. Default: `false`. */
          fiaasApplications?: boolean;
          /** Lets in releases of commits that are not on the branch of the app's source, such as those of a pull request. Default: `false`. */
          offBranchCommits?: boolean;
          /** How a release is deployed. `apply` writes to the cluster, `git` commits to a repo, `argocd` syncs an Argo CD Application, and `observe` follows what another tool deploys. Backend modules can add drivers. Default: `apply`. */
          driver?: string;
          /** Where the `git` driver writes. Its `repo`, `branch` and paths may contain `{{ app }}`, `{{ stage }}`, `{{ owner }}` and `{{ system }}`. */
          git?: {
            /** The `https://` URL of the repo to write to. The credentials come from Backstage's `integrations`. */
            repo: string;
            /** The branch that the cluster follows. It must exist. Default: `main`. */
            branch?: string;
            /** The folder to write the rendered objects to, one file each, with a `kustomization.yaml`. */
            path?: string;
            /** The file to write all the rendered objects to. */
            file?: string;
            /** Use it instead of `path` and `file` to set only images and versions, in files that are in the repo already. */
            edit?: {
              /** The path of a `kustomization.yaml`. */
              kustomization?: string;
              /** The path of a Helm values file. */
              values?: string;
              /** The path of a `Chart.yaml`. */
              chart?: string;
            };
            /** With `edit`: the object that applies the files, whose status is evidence that a chart or a value has arrived. By default, the labels of the namespace's workloads say which it is. */
            appliedBy?: {
              /** Flux's `Kustomization` or `HelmRelease`, or Argo CD's `Application`. */
              kind: 'Kustomization' | 'HelmRelease' | 'Application';
              /** Its namespace, in the stage's cluster. */
              namespace: string;
              /** Its name. */
              name: string;
            };
            /** Opens a pull request and waits for its merge, instead of pushing to `branch`. Default: `false`. */
            pullRequest?: boolean;
            /** The author of the commits. Default: `{ name: Throughline, email: throughline@noreply.invalid }`. */
            author?: {
              /** The author's name. */
              name: string;
              /** The author's email address. */
              email: string;
            };
            /** Ends the subject of each commit that is pushed to `branch` with `[skip ci]`. A pull request's commit never has it, since its required checks would not run. Default: `false`. */
            skipCi?: boolean;
            /** How long to wait for the cluster to run the new version, once the commit is on `branch` and any sync has ended. Default: 15 minutes. */
            timeout?: HumanDuration | string;
          };
          /** The Application that the `argocd` driver syncs. With the `git` driver, it is synced after each commit; `false` turns that off. */
          argocd?:
            | {
                /** The name of the Argo CD Application to sync. It may contain `{{ app }}`, `{{ stage }}`, `{{ owner }}` and `{{ system }}`. */
                application: string;
                /** The namespace that the Application is in. Default: `argocd`. */
                namespace?: string;
                /** The cluster that the Application is in, if that is not the stage's cluster. */
                cluster?: string;
                /** How long to wait for the sync, and then again for the cluster to run the new version. Default: 10 minutes. */
                timeout?: HumanDuration | string;
              }
            | false;
          [key: string]: unknown;
        }>;
        /** Groups of stages, by name, such as production in three regions. A release that fails in one stage halts in the others. */
        waves?: {
          [key: string]: {
            /** The names of its stages. */
            stages: Array<string>;
            /** A failure also rolls back those of its stages that have the release. Default: `false`. */
            rollBack?: boolean;
          };
        };
      };
    };
    /** Settings for single apps, by the name of the app. */
    apps?: {
      [key: string]: {
        /** The app's own values for a stage's keys, by the name of the stage. It takes every key of a stage except `name`. */
        stages?: {
          [key: string]: {
            /** The cluster to deploy to, by its name in `kubernetes.clusterLocatorMethods` or `throughline.clusters`. */
            cluster?: string;
            /** The namespace to deploy to. It may contain `{{ app }}`, `{{ stage }}`, and the `{{ owner }}` and `{{ system }}` of the app's entity. */
            namespace?: string;
            /** Creates the namespace if it is missing. Throughline never deletes a namespace. */
            createNamespace?: boolean;
            /** Which namespaces an app may use when `namespace` takes the name from the app's entity. `own`: a namespace that was created for the app, or that consents to it. `unclaimed`: also one that no other app holds. `shared`: any namespace. */
            namespaceAccess?: 'own' | 'unclaimed' | 'shared';
            /** The stages that a release must pass before it enters this one. A plain list means the same as `all`. */
            after?:
              | Array<string>
              | {
                  /** A release must pass each of these stages. */
                  all: Array<string>;
                }
              | {
                  /** A release must pass one of these stages. */
                  any: Array<string>;
                };
            /** Whether a release enters the stage by itself, or only when someone promotes it. */
            promotion?: 'automatic' | 'manual';
            /** How long a release must have run in the stages in `after` before it enters this one. */
            soak?: HumanDuration | string;
            /** The approvals that a release needs before it enters the stage. */
            approvals?: {
              /** The catalog groups whose members may approve. `{{ owner }}` stands for the app's owner. */
              groups: Array<string>;
              /** How many different people must approve. 0 turns approvals off. Default: `1`. */
              count?: number;
              /** Counts only approvals by people who wrote none of the commits that the release would bring to the stage. */
              excludeAuthors?: boolean;
            };
            /** The weekly hours in which a rollout may start. With no windows, it may start at any time. */
            windows?: Array<{
              /** The days on which the window opens. Default: all. */
              days?: Array<
                'mon' | 'tue' | 'wed' | 'thu' | 'fri' | 'sat' | 'sun'
              >;
              /** The time of day at which the window opens, in quotes. Default: `00:00`. */
              from?: string;
              /** The time of day at which the window closes. If it is earlier than `from`, the window runs past midnight. Default: `24:00`. */
              until?: string;
              /** The IANA time zone that the times are in, such as `Europe/Oslo`. */
              timeZone: string;
            }>;
            /** The periods in which no rollout starts, such as a holiday. */
            freezes?: Array<{
              /** When the freeze begins: a date, with or without a time, such as `2026-12-20`. A date alone means the start of that day. */
              from: string;
              /** When the freeze ends, such as `2027-01-04T08:00`. */
              until: string;
              /** The IANA time zone that the times are in, such as `Europe/Oslo`. */
              timeZone: string;
              /** The reason that is shown to those who wait for the freeze to end. */
              reason?: string;
            }>;
            /** The name of a Canary in `sharedChecks` that every release must go through here. `false` turns that off. */
            canary?: string | false;
            /** Rolls the stage back to its last good release when a deploy or a post-deployment check fails. */
            autoRollback?: boolean;
            /** Opens a pull request in the origin repo of each workload that differs from what the stage runs. `false` turns that off. */
            releasePullRequest?:
              | {
                  /** The branch that the pull request merges into. Default: `main`. */
                  base?: string;
                  /** The branch whose newest commit is used for a workload whose commit is not known. Without it, such a workload fails the rollout. */
                  head?: string;
                  /** Holds the rollout until the pull requests are merged. Default: `false`. */
                  wait?: boolean;
                  /** URL patterns for the repos in which pull requests may be opened. A repo must match `allowedSources` too. Without this key, only the repo of the app's source and the origins that the app already has are allowed. */
                  allowedOrigins?: Array<string>;
                }
              | false;
            /** Keys and values to add to each rollout's metadata, which its tasks and spans get. */
            metadata?: {
              [key: string]: string;
            };
            /** Overrides keys of `throughline.platform` in this stage. */
            platform?: {
              [key: string]: unknown;
            };
            /** Replaces `throughline.hook` in this stage. `false` turns the hook off. */
            hook?:
              | {
                  /** The base URL of the hook. Each object is posted to `fiaas/deploy/KIND` below it. */
                  url: string;
                  /**
                   * A bearer token to send with each request.
                   * @visibility secret
                   */
                  token?: string;
                  /** How long to wait for each answer. Default: `10`. */
                  timeoutSeconds?: number;
                }
              | false;
            /** Deploys the FIAAS `Application` resources in the stage's namespaces, so that existing FIAAS pipelines keep working. */
            fiaasApplications?: boolean;
            /** Lets in releases of commits that are not on the branch of the app's source, such as those of a pull request. */
            offBranchCommits?: boolean;
            /** How a release is deployed. `apply` writes to the cluster, `git` commits to a repo, `argocd` syncs an Argo CD Application, and `observe` follows what another tool deploys. Backend modules can add drivers. */
            driver?: string;
            /** Where the `git` driver writes. Its `repo`, `branch` and paths may contain `{{ app }}`, `{{ stage }}`, `{{ owner }}` and `{{ system }}`. */
            git?: {
              /** The `https://` URL of the repo to write to. The credentials come from Backstage's `integrations`. */
              repo: string;
              /** The branch that the cluster follows. It must exist. Default: `main`. */
              branch?: string;
              /** The folder to write the rendered objects to, one file each, with a `kustomization.yaml`. */
              path?: string;
              /** The file to write all the rendered objects to. */
              file?: string;
              /** Use it instead of `path` and `file` to set only images and versions, in files that are in the repo already. */
              edit?: {
                /** The path of a `kustomization.yaml`. */
                kustomization?: string;
                /** The path of a Helm values file. */
                values?: string;
                /** The path of a `Chart.yaml`. */
                chart?: string;
              };
              /** With `edit`: the object that applies the files, whose status is evidence that a chart or a value has arrived. By default, the labels of the namespace's workloads say which it is. */
              appliedBy?: {
                /** Flux's `Kustomization` or `HelmRelease`, or Argo CD's `Application`. */
                kind: 'Kustomization' | 'HelmRelease' | 'Application';
                /** Its namespace, in the stage's cluster. */
                namespace: string;
                /** Its name. */
                name: string;
              };
              /** Opens a pull request and waits for its merge, instead of pushing to `branch`. Default: `false`. */
              pullRequest?: boolean;
              /** The author of the commits. Default: `{ name: Throughline, email: throughline@noreply.invalid }`. */
              author?: {
                /** The author's name. */
                name: string;
                /** The author's email address. */
                email: string;
              };
              /** Ends the subject of each commit that is pushed to `branch` with `[skip ci]`. A pull request's commit never has it, since its required checks would not run. Default: `false`. */
              skipCi?: boolean;
              /** How long to wait for the cluster to run the new version, once the commit is on `branch` and any sync has ended. Default: 15 minutes. */
              timeout?: HumanDuration | string;
            };
            /** The Application that the `argocd` driver syncs. With the `git` driver, it is synced after each commit; `false` turns that off. */
            argocd?:
              | {
                  /** The name of the Argo CD Application to sync. It may contain `{{ app }}`, `{{ stage }}`, `{{ owner }}` and `{{ system }}`. */
                  application: string;
                  /** The namespace that the Application is in. Default: `argocd`. */
                  namespace?: string;
                  /** The cluster that the Application is in, if that is not the stage's cluster. */
                  cluster?: string;
                  /** How long to wait for the sync, and then again for the cluster to run the new version. Default: 10 minutes. */
                  timeout?: HumanDuration | string;
                }
              | false;
            [key: string]: unknown;
          };
        };
      };
    };
  };
}
