import type {
  LifecycleService,
  LoggerService,
  RootLifecycleService,
  SchedulerService,
} from '@backstage/backend-plugin-api';
import type { EventsService } from '@backstage/plugin-events-node';
import type { Settings } from './config/settings';
import { watchScopes } from './config/watchScopes';
import type { Peers } from './database/Peers';
import type { Discovery } from './discovery/Discovery';
import type { Observer } from './discovery/Observer';
import type { StageFinder } from './discovery/StageFinder';
import type { ApplicationIntake } from './fiaas/ApplicationIntake';
import type { GateKeeper } from './gate/GateKeeper';
import type { RepoEvents } from './git/RepoEvents';
import type { Health } from './health/Health';
import type { Signals } from './live/Signals';
import type { Loop } from './loop/Loop';
import { admitDue } from './promotion/admitDue';
import { trimHistory } from './retention/trimHistory';
import { localTasks } from './schedule';
import type { AppDiscovery } from './sources/AppDiscovery';
import type { PushWatcher } from './sources/PushWatcher';
import type { SourcePoller } from './sources/SourcePoller';
import type { Telemetry } from './telemetry/Telemetry';

type Services = Parameters<typeof admitDue>[0] & {
  events: EventsService;
  lifecycle: LifecycleService;
  logger: LoggerService;
  observer: Observer;
  repoEvents: RepoEvents;
  rootLifecycle: RootLifecycleService;
  scheduler: SchedulerService;
  settings: Settings;
};

interface Workers {
  apps: AppDiscovery;
  discovery: Discovery;
  finder: StageFinder;
  gate: GateKeeper;
  health: Health;
  intake: ApplicationIntake;
  loop: Loop;
  peers: Peers;
  poller: SourcePoller;
  pushes: PushWatcher;
  signals: Signals;
  telemetry: Telemetry;
}

/** Starts all that runs without a request, and stops it in order at shutdown. */
export async function runInBackground(
  services: Services,
  {
    apps,
    discovery,
    finder,
    gate,
    health,
    intake,
    loop,
    peers,
    poller,
    pushes,
    signals,
    telemetry,
  }: Workers,
): Promise<void> {
  const { ambient, logger, observer, repoEvents, scheduler, settings, store } =
    services;
  const every = localTasks(scheduler, logger);
  const duty: typeof every = (id, ms, fn) => {
    // A start takes a round of its own: settings may have changed, and webhooks been missed.
    let restMs = 0;
    return every(id, ms, async () => {
      const isOurs = await store.duties.take(id, ambient.now(), restMs);
      restMs = ms;
      if (isOurs) await fn();
    });
  };
  const { pollIntervalMs } = settings.sources;
  const startLoop = async () => {
    await every('admit-due', 1000, () => admitDue(services));
    await every('deliver-telemetry', 1000, async () => telemetry.deliver());
    await duty('trim-history', settings.retention.intervalMs, () =>
      trimHistory(services, settings.retention, ambient.now()),
    );
    await duty('poll-sources', pollIntervalMs, () =>
      // A catalog that is down stops no known app's releases.
      apps.refresh().finally(async () => poller.poll(await apps.watched())),
    );
    intake.start();
    discovery.start();
    gate.start();
    loop.start();
  };

  // The policies may have changed since the lines were last looked at.
  await store.line.makeDue();
  peers.start();
  await every('take-up-work', Math.min(1000, settings.loop.leaseMs / 4), () =>
    loop.takeUpWork(),
  );
  // The catalog answers only once the whole backend is up. A hook's error is only logged, so nothing here may need the database.
  services.rootLifecycle.addStartupHook(async () => {
    // Another replica may have stored a change, and its news been lost.
    await every('index-sources', pollIntervalMs, async () =>
      pushes.appsChanged(),
    );
    if (settings.loop.enabled) await startLoop();
    // The API reads from it too.
    observer.start(watchScopes(finder.stages()));
    await repoEvents.subscribe(services.events);
  });
  services.lifecycle.addShutdownHook(async () => {
    repoEvents.stop();
    pushes.stop();
    health.stop();
    signals.stop();
    poller.stop();
    intake.stop();
    discovery.stop();
    gate.stop();
    await loop.stop();
    await telemetry.stop();
    await peers.stop();
  });
}
