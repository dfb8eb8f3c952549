import { createEvaluationKind } from '../checks/evaluation/createEvaluationKind';
import { createHookKind } from '../checks/hook/createHookKind';
import { createModuleCheck } from '../checks/module/createModuleCheck';
import { createTaskKind } from '../checks/task/createTaskKind';
import type { Settings } from '../config/settings';
import { createApplyDriver } from '../drivers/apply/applyDriver';
import { createArgocdDriver } from '../drivers/argocd/argocdDriver';
import { checkRevisions } from '../drivers/git/appliers/checkRevisions';
import { createGitDriver } from '../drivers/git/gitDriver';
import type { Checkouts } from '../drivers/git/remote/Checkouts';
import { createModuleDriver } from '../drivers/module/createModuleDriver';
import { createObserveDriver } from '../drivers/observe/observeDriver';
import type { Changes } from '../engine/changes/Changes';
import type { EngineServices } from '../engine/EngineServices';
import { isShared } from '../engine/namespaces/isShared';
import { createArrivalKinds } from '../engine/registries/createArrivalKinds';
import { createHealthKind } from '../engine/registries/createHealthKind';
import { Registries } from '../engine/registries/Registries';
import { pruneKind } from '../engine/stages/pruneKind';
import type { GitHosts } from '../gitHosts/GitHosts';
import type { BodyLinks } from '../gitHosts/markdown';
import type { RepoEvents } from '../gitHosts/RepoEvents';
import type { MetricProviders } from '../metrics/MetricProviders';
import type { Rollout } from '../model/rollouts/types';
import type { StageKey } from '../model/stages';
import { createReleasePullRequests } from '../pullRequests/createReleasePullRequests';
import { createCanaryStrategy } from '../strategies/canary/createCanaryStrategy';
import type { Gate } from '../workloads/gate/Gate';
import type { Observer } from '../workloads/watching/Observer';
import { assertDriversWhole } from './assertDriversWhole';
import { BUILT_IN_DRIVERS } from './builtIn';
import type { Extensions } from './Extensions';

export interface RegistryServices extends Pick<
  EngineServices,
  'store' | 'pipelines' | 'clusters' | 'clock' | 'logger'
> {
  settings: Settings;
  observer: Observer;
  gate: Gate;
  metrics: MetricProviders;
  gitHosts: GitHosts;
  changes: Changes;
  repoEvents: RepoEvents;
  checkouts: Checkouts;
  links: BodyLinks;
  /** Gives a stage a turn, if it has work. */
  wakeStage(stage: StageKey): void;
}

/** Makes each driver, check and prelude from just the services that it uses. */
export function createRegistries(
  {
    store,
    pipelines,
    clusters,
    clock,
    logger,
    settings,
    observer,
    gate,
    metrics,
    gitHosts,
    changes,
    repoEvents,
    checkouts,
    links,
    wakeStage,
  }: RegistryServices,
  modules: Pick<Extensions, 'drivers' | 'checkKinds'>,
): Registries {
  const { delivered, kinds: workloadKinds } = observer;
  const arrival = {
    store,
    clusters,
    delivered,
    settings,
    isShared: (rollout: Rollout) => isShared({ store, pipelines }, rollout),
  };
  const pullRequests = { store, gitHosts, repoEvents, links, settings };
  const forModules = { store, clusters, clock, logger };
  const forGit = {
    ...pullRequests,
    ...arrival,
    checkouts,
    clock,
    logger,
  };
  const drivers = [
    createApplyDriver({ store, clusters, workloadKinds, settings }),
    createObserveDriver({ clusters, observer, gate, settings }),
    createGitDriver(forGit),
    createArgocdDriver({
      ...arrival,
      kargo: settings.kargo.projects,
      wake: wakeStage,
      checkRevisions: checkRevisions(forGit),
    }),
    ...modules.drivers.map(driver => createModuleDriver(driver, forModules)),
  ];
  assertDriversWhole([...BUILT_IN_DRIVERS, ...modules.drivers], drivers);
  return new Registries({
    drivers,
    checks: [
      createTaskKind({ clusters, observer, settings, logger }),
      createHookKind({ clusters, settings, logger }),
      createEvaluationKind({ metrics }),
      ...modules.checkKinds.map(kind => createModuleCheck(kind, forModules)),
    ],
    strategies: [
      createCanaryStrategy({
        store,
        clusters,
        metrics,
        workloadKinds,
        settings,
      }),
    ],
    preludes: [createReleasePullRequests({ ...pullRequests, changes })],
    stepKinds: [
      pruneKind,
      createHealthKind(settings),
      ...createArrivalKinds(arrival),
    ],
    workloadKinds,
  });
}
