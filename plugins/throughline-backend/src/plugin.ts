import {
  coreServices,
  createBackendPlugin,
} from '@backstage/backend-plugin-api';
import { actionsRegistryServiceRef } from '@backstage/backend-plugin-api/alpha';
import { ScmIntegrations } from '@backstage/integration';
import { catalogServiceRef } from '@backstage/plugin-catalog-node';
import { eventsServiceRef } from '@backstage/plugin-events-node';
import { notificationService } from '@backstage/plugin-notifications-node';
import { signalsServiceRef } from '@backstage/plugin-signals-node';
import { loopHealth } from './api/loopHealth';
import { serve } from './api/serve';
import { Pipelines } from './config/Pipelines';
import { readSettings } from './config/settings';
import { connect } from './database/connect';
import { explainInMemory } from './database/inMemory';
import { Peers } from './database/Peers';
import type { BusyStage } from './database/StageTable';
import { DriverCommits } from './drivers/git/DriverCommits';
import { Checkouts } from './drivers/git/remote/Checkouts';
import { moduleDefinition } from './drivers/module/moduleDefinition';
import { Changes } from './engine/changes/Changes';
import { CommitReader } from './engine/changes/CommitReader';
import { freeDroppedHosts } from './engine/hosts/rolloutHosts';
import { Loop } from './engine/loop/Loop';
import { Promoter } from './engine/promotion/Promoter';
import { otherClustersOf } from './engine/promotion/targetOf';
import { createRemoteHosts } from './engine/releases/manifests/createRemoteHosts';
import { readFormerStages } from './engine/releases/readFormerStages';
import { Releases } from './engine/releases/Releases';
import { ManifestRenderer } from './engine/rendering/ManifestRenderer';
import { Renderer } from './engine/rendering/Renderer';
import { GitHosts } from './gitHosts/GitHosts';
import { RepoEvents } from './gitHosts/RepoEvents';
import { CatalogApps } from './intake/catalog/CatalogApps';
import { CatalogWatcher } from './intake/catalog/CatalogWatcher';
import { vouchedFor } from './intake/catalog/vouchedFor';
import { Discovery } from './intake/discovery/Discovery';
import { StageFinder } from './intake/discovery/StageFinder';
import { ApplicationIntake } from './intake/fiaas/ApplicationIntake';
import { RegistryWatcher } from './intake/following/RegistryWatcher';
import { PushWatcher } from './intake/sources/PushWatcher';
import { RoutinePolls } from './intake/sources/RoutinePolls';
import { SourcePoller } from './intake/sources/SourcePoller';
import { serverSideStrategies } from './kubernetes/access';
import { ClusterDirectory } from './kubernetes/ClusterDirectory';
import { Clusters } from './kubernetes/Clusters';
import { readConfiguredClusters } from './kubernetes/configuredClusters';
import { MetricProviders } from './metrics/MetricProviders';
import { createTraceUrl } from './model/tracing/traceUrl';
import { ImageRegistries } from './registries/ImageRegistries';
import { Listings } from './registries/Listings';
import { auditRollouts } from './reporting/auditRollouts';
import { RunningTracker } from './reporting/running/RunningTracker';
import { Signals } from './reporting/Signals';
import { Telemetry } from './reporting/telemetry/Telemetry';
import { oneLineLogger } from './runtime/oneLineLogger';
import { HostedSources } from './sources/hosted/HostedSources';
import { SourceReader } from './sources/SourceReader';
import {
  BUILT_IN_DRIVERS,
  DEFAULT_DRIVER,
  WORKLOAD_KINDS,
} from './wiring/builtIn';
import { createChannels } from './wiring/createChannels';
import { createRegistries } from './wiring/createRegistries';
import { Extensions } from './wiring/Extensions';
import { runInBackground } from './wiring/runInBackground';
import { Gate } from './workloads/gate/Gate';
import { Observer } from './workloads/watching/Observer';

/** Cuts releases of the catalog's apps, and rolls them through their stages. */
export const throughlinePlugin = createBackendPlugin({
  pluginId: 'throughline',
  register(env) {
    const extensions = new Extensions(env);
    env.registerInit({
      deps: {
        actionsRegistry: actionsRegistryServiceRef,
        auditor: coreServices.auditor,
        auth: coreServices.auth,
        catalog: catalogServiceRef,
        config: coreServices.rootConfig,
        database: coreServices.database,
        events: eventsServiceRef,
        httpAuth: coreServices.httpAuth,
        httpRouter: coreServices.httpRouter,
        lifecycle: coreServices.lifecycle,
        logger: coreServices.logger,
        notifications: notificationService,
        permissions: coreServices.permissions,
        permissionsRegistry: coreServices.permissionsRegistry,
        rootLifecycle: coreServices.rootLifecycle,
        scheduler: coreServices.scheduler,
        signals: signalsServiceRef,
        urlReader: coreServices.urlReader,
      },
      async init({
        auth,
        catalog,
        config,
        logger: hostLogger,
        scheduler,
        urlReader,
        ...services
      }) {
        const logger = oneLineLogger(hostLogger);
        const clock = Date;
        const drivers = [
          ...BUILT_IN_DRIVERS,
          ...extensions.drivers.map(moduleDefinition),
        ];
        const settings = readSettings(config, drivers);
        const pipelines = new Pipelines(settings, drivers, DEFAULT_DRIVER);
        const { store, inMemory } = await connect(
          services.database,
          settings.loop.leaseMs,
          settings.manifests,
        );
        const storage = inMemory ? explainInMemory(settings.trial) : undefined;
        const halt = storage?.severity === 'error' ? storage : undefined;
        if (storage)
          logger[halt ? 'error' : 'warn'](`${storage.message} ${storage.fix}`);
        // The rest of the portal still starts: Backstage's own default is such a database.
        if (halt) settings.loop.enabled = false;
        const locked = store.sealer.hasKey && store.sealer.problem;
        if (locked) logger.error(`${locked.message} ${locked.fix}`);
        const peers = new Peers(await services.database.getClient(), logger);

        const directory = new ClusterDirectory({
          configured: readConfiguredClusters(config),
          writeCredentials: settings.clusters,
          strategies: new Map([
            ...serverSideStrategies(config, logger),
            ...extensions.authStrategies,
          ]),
          suppliers: extensions.suppliers,
          auth,
        });
        const clusters = new Clusters(
          directory,
          logger,
          settings.loop.watchTimeoutMs,
          store.sealer,
        );
        // A cluster whose settings cannot work fails the start, not the first rollout.
        for (const stage of pipelines.allStages())
          for (const cluster of [stage.cluster, ...otherClustersOf(stage)])
            clusters.open(cluster);

        const observer = new Observer(clusters, WORKLOAD_KINDS);
        const apps = new CatalogApps({
          catalog,
          auth,
          store,
          logger,
          pipelines,
          clock,
          vouchedFor: app => vouchedFor({ store, clusters, observer }, app),
        });
        peers.hear('app', app => apps.changedElsewhere(app));
        const finder = new StageFinder({ store, pipelines, apps });
        const gate = new Gate({
          store,
          clusters,
          observer,
          finder,
          logger,
        });
        const integrations = ScmIntegrations.fromConfig(config);
        store.onRolloutChange(freeDroppedHosts);
        const repoEvents = new RepoEvents(clock);
        const gitHosts = new GitHosts(integrations);
        const checkouts = new Checkouts();
        services.lifecycle.addShutdownHook(() => checkouts.close());
        const traceUrl = createTraceUrl(settings.telemetry);
        const links = {
          traceUrl,
          portalUrl: config.getOptionalString('app.baseUrl'),
        };
        const changes = new Changes({ store, gitHosts, settings, clock });
        const shared = {
          store,
          settings,
          pipelines,
          clusters,
          observer,
          gitHosts,
          changes,
          repoEvents,
          clock,
          logger,
        };
        const registries = createRegistries(
          {
            ...shared,
            gate,
            checkouts,
            metrics: new MetricProviders(
              settings.metrics.providers,
              extensions.providerTypes,
            ),
            links,
            wakeStage: ({ app, stage }) =>
              // The loop needs the registries, and nothing is woken before it has started.
              // eslint-disable-next-line @typescript-eslint/no-use-before-define
              loop.stageChanged(app, stage, () => false),
          },
          extensions,
        );
        const base = {
          ...shared,
          registries,
          promoter: new Promoter({ pipelines, registries, clock }),
          manifestRenderer: new ManifestRenderer(
            store,
            settings.manifests,
            clusters,
          ),
          renderer: new Renderer(pipelines, extensions.mutators),
          traceUrl,
        };
        const loop: Loop = new Loop(base, peers);
        loop.afterTurn((stage, atRest) => atRest && observer.unfollow(stage));
        const core = {
          ...base,
          wake: (stages: BusyStage[]) => loop.wake(stages),
        };

        const hosted = new HostedSources(gitHosts);
        const remoteHosts = createRemoteHosts(
          settings.manifests,
          gitHosts,
          hosted.copies,
        );
        const reader = new SourceReader({
          urlReader,
          hosted,
          integrations,
          pipelines,
          allowedSources: settings.allowedSources,
          sharedChecks: settings.sharedChecks,
          formerStages: app => readFormerStages(store, app),
        });
        const imageRegistries = new ImageRegistries(settings.registries);
        const releases = new Releases({
          ...core,
          imageRegistries,
          reader,
          remoteHosts,
          ownCommits: new DriverCommits({ ...shared, checkouts, apps }),
        });
        const poller = new SourcePoller({ store, reader, releases, logger });
        const discovery = new Discovery({ ...core, apps, finder, poller });
        const reconsider = (app: string) => {
          discovery.reconsider(app);
          peers.tell('app', app);
        };
        poller.afterRead(reconsider);
        apps.afterChange(reconsider);
        peers.hear('app', app => discovery.reconsider(app));

        const pushes = new PushWatcher({ apps, poller, integrations, logger });
        apps.afterChange(() => pushes.appsChanged());
        peers.hear('app', () => pushes.appsChanged());
        repoEvents.onHint(hint => pushes.hear(hint));
        repoEvents.onHint(({ repo }) => peers.tell('repo', repo));
        peers.hear('repo', repo => repoEvents.touch(repo));

        const tags = new RegistryWatcher({
          ...core,
          apps,
          poller,
          releases,
          imageRegistries,
          listings: new Listings(
            imageRegistries,
            settings.manifests.remotes,
            settings.registries.requestsPerSecond,
          ),
        });
        if (settings.loop.enabled)
          poller.afterRead(app => tags.sourceChanged(app));
        apps.afterChange(() => tags.appsChanged());
        peers.hear('app', () => tags.appsChanged());

        const intake = new ApplicationIntake({ ...core, apps });
        loop.afterTurn(stage => intake.stageChanged(stage));

        const { notifier, channels } = createChannels({
          ...core,
          links,
          notifications: services.notifications,
        });
        const telemetry = new Telemetry({
          ...core,
          events: services.events,
          settings: settings.telemetry,
          retention: settings.retention,
          channels,
          queue: () => loop.backlog(),
          pulse: () => loop.pulse(),
          isBursting: () => loop.isBursting(),
          peers,
          leaseMs: settings.loop.leaseMs,
        });

        auditRollouts(store, services.auditor, logger);
        const signals = new Signals(services.signals, logger, () =>
          loop.isBursting(),
        );
        const running = new RunningTracker(core, () => loop.isBursting());
        loop.afterTurn(
          (stage, atRest) => atRest && running.stageChanged(stage),
        );
        peers.hear('rested', stage => running.stageChanged(stage));
        store.onChange(() => signals.changed());
        serve({
          ...services,
          ...core,
          auth,
          catalog,
          config,
          storage,
          halt,
          imageRegistries,
          poller,
          reader,
          remoteHosts,
          gitHosts,
          apps,
          releases,
          discovery,
          running,
          telemetry,
          loopHealth: () =>
            loopHealth(
              settings.loop.enabled,
              loop.pulse(),
              clusters.watchHealth(),
            ),
        });

        await runInBackground(
          { ...services, ...core, scheduler },
          {
            catalogWatcher: new CatalogWatcher({
              ...core,
              apps,
              duties: store.duties,
            }),
            commits: new CommitReader(core),
            discovery,
            gate,
            intake,
            loop,
            notifier,
            peers,
            poller,
            pushes,
            routinePolls: new RoutinePolls({
              ...core,
              apps,
              poller,
              reader,
              intervalMs: settings.sources.pollIntervalMs,
              isBursting: () => loop.isBursting(),
            }),
            running,
            signals,
            tags,
            telemetry,
            finder,
          },
        );
      },
    });
  },
});
