import type { Driver } from '@throughline/backstage-plugin-common';
import {
  resolvePlatform,
  type Platform,
} from '@throughline/backstage-plugin-spec';
import type { ArgoSettings } from '../drivers/argocd/settings';
import type { GitSettings } from '../drivers/git/settings';
import { explainLoophole } from './explainLoophole';
import { orderStages } from './orderStages';
import { policyOf, type Policy } from './policySettings';
import type { ReleasePullRequestSettings } from './releasePullRequestSettings';
import type {
  HookConfig,
  Settings,
  StageConfig,
  StageOverride,
} from './settings';

/** A stage's settings for one app. */
export interface Stage {
  pipeline: string;
  name: string;
  /** The only owners whose apps may use its pipeline. */
  owners?: string[];
  after: string[];
  afterMode: 'all' | 'any';
  policy: Policy;
  promotion: 'automatic' | 'manual';
  driver: Driver;
  cluster: string;
  /** A template. */
  namespace: string;
  createNamespace: boolean;
  namespaceAccess: NonNullable<StageConfig['namespaceAccess']>;
  metadata: Record<string, string>;
  platform: Platform;
  /** It holds a secret, so it is looked up when it is used, and never stored. */
  hook?: HookConfig;
  fiaasApplications: boolean;
  offBranchCommits: boolean;
  git?: GitSettings;
  argocd?: ArgoSettings;
  releasePullRequest?: ReleasePullRequestSettings;
}

/** The operator's pipelines, checked whole at start-up. */
export class Pipelines {
  readonly #shared: Map<string, Stage[]>;
  readonly #overridden = new Map<string, Map<string, Stage[]>>();

  constructor(
    settings: Pick<Settings, 'pipelines' | 'apps' | 'platform' | 'hook'>,
  ) {
    const build = (overrides: Map<string, StageOverride>, suffix: string) => {
      const built = Object.entries(settings.pipelines).map(
        ([pipeline, { stages, owners }]): [string, Stage[]] => [
          pipeline,
          orderStages(
            stages.map(stage => ({
              ...merge(pipeline, settings, stage, overrides.get(stage.name)),
              owners,
            })),
            `throughline.pipelines.${pipeline}${suffix}`,
          ),
        ],
      );
      const loophole = explainLoophole(built.map(([, stages]) => stages));
      if (loophole)
        throw new Error(`throughline.pipelines${suffix}: ${loophole}`);
      return built;
    };

    this.#shared = new Map(build(new Map(), ''));
    const known = new Set(
      [...this.#shared.values()].flat().map(stage => stage.name),
    );
    for (const [app, { stages }] of Object.entries(settings.apps)) {
      const unknown = Object.keys(stages).find(name => !known.has(name));
      if (unknown) {
        throw new Error(
          `throughline.apps.${app}.stages.${unknown}: no pipeline has that stage. Use one of ${[...known].join(', ')}.`,
        );
      }
      this.#overridden.set(
        app,
        new Map(
          build(
            new Map(Object.entries(stages)),
            ` with throughline.apps.${app}`,
          ),
        ),
      );
    }
  }

  /** Each stage after those that it depends on. Undefined for an unknown pipeline. */
  stagesOf(pipeline: string, app: string): Stage[] | undefined {
    return (this.#overridden.get(app) ?? this.#shared).get(pipeline);
  }

  /** Whether something else deploys in all of the pipeline's stages. */
  isObserved(pipeline: string, app: string): boolean {
    return (
      this.stagesOf(pipeline, app)?.every(
        ({ driver }) => driver === 'observe',
      ) ?? false
    );
  }

  /** The app's stages in all pipelines. */
  allStagesOf(app: string): Stage[] {
    return [...(this.#overridden.get(app) ?? this.#shared).values()].flat();
  }

  /** Every stage, and each app's own form of it. */
  allStages(): Stage[] {
    return [this.#shared, ...this.#overridden.values()].flatMap(pipelines =>
      [...pipelines.values()].flat(),
    );
  }
}

function merge(
  pipeline: string,
  shared: Pick<Settings, 'platform' | 'hook'>,
  stage: StageConfig,
  override: StageOverride = {},
): Stage {
  const {
    driver = 'apply',
    git,
    argocd,
    releasePullRequest,
  } = { ...stage, ...override };
  return {
    pipeline,
    promotion: 'automatic',
    driver,
    createNamespace: false,
    namespaceAccess: 'own',
    fiaasApplications: false,
    offBranchCommits: false,
    ...stage,
    ...override,
    ...upstreamOf(override.after ?? stage.after ?? []),
    // An app's own freezes come on top of the stage's.
    policy: policyOf({
      ...stage,
      ...override,
      freezes: [...(stage.freezes ?? []), ...(override.freezes ?? [])],
    }),
    metadata: { ...stage.metadata, ...override.metadata },
    platform: resolvePlatform(
      shared.platform,
      stage.platform,
      override.platform,
    ),
    // An app that is given another driver leaves the stage's own behind.
    git: driver === 'git' ? git : undefined,
    argocd: ((driver === 'git' || driver === 'argocd') && argocd) || undefined,
    releasePullRequest: releasePullRequest || undefined,
    hook: (override.hook ?? stage.hook ?? shared.hook) || undefined,
  };
}

function upstreamOf(
  after: NonNullable<StageConfig['after']>,
): Pick<Stage, 'after' | 'afterMode'> {
  if (Array.isArray(after)) return { after, afterMode: 'all' };
  return 'all' in after
    ? { after: after.all, afterMode: 'all' }
    : { after: after.any, afterMode: 'any' };
}
