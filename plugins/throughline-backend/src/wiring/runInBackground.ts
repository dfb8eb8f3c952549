import type {
  LifecycleService,
  LoggerService,
  RootLifecycleService,
  SchedulerService,
} from '@backstage/backend-plugin-api';
import type { EventsService } from '@backstage/plugin-events-node';
import type { Settings } from '../config/settings';
import { watchScopes } from '../config/watchScopes';
import type { Peers } from '../database/Peers';
import type { CommitReader } from '../engine/changes/CommitReader';
import type { Loop } from '../engine/loop/Loop';
import { admitDue } from '../engine/promotion/admitDue';
import type { RepoEvents } from '../gitHosts/RepoEvents';
import type { CatalogWatcher } from '../intake/catalog/CatalogWatcher';
import type { Discovery } from '../intake/discovery/Discovery';
import type { StageFinder } from '../intake/discovery/StageFinder';
import type { ApplicationIntake } from '../intake/fiaas/ApplicationIntake';
import type { RegistryWatcher } from '../intake/following/RegistryWatcher';
import type { PushWatcher } from '../intake/sources/PushWatcher';
import type { RoutinePolls } from '../intake/sources/RoutinePolls';
import type { SourcePoller } from '../intake/sources/SourcePoller';
import type { NotificationChannel } from '../reporting/notifications/NotificationChannel';
import { trimHistory, type Trimmed } from '../reporting/retention/trimHistory';
import type { RunningTracker } from '../reporting/running/RunningTracker';
import type { Signals } from '../reporting/Signals';
import type { Telemetry } from '../reporting/telemetry/Telemetry';
import { localTasks } from '../runtime/schedule';
import type { Gate } from '../workloads/gate/Gate';
import type { Observer } from '../workloads/watching/Observer';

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
  catalogWatcher: CatalogWatcher;
  commits: CommitReader;
  discovery: Discovery;
  finder: StageFinder;
  gate: Gate;
  intake: ApplicationIntake;
  loop: Loop;
  notifier?: NotificationChannel;
  peers: Peers;
  poller: SourcePoller;
  pushes: PushWatcher;
  routinePolls: RoutinePolls;
  running: RunningTracker;
  signals: Signals;
  tags: RegistryWatcher;
  telemetry: Telemetry;
}

/** Starts all that runs without a request, and stops it in order at shutdown. */
export async function runInBackground(
  services: Services,
  {
    catalogWatcher,
    commits,
    discovery,
    finder,
    gate,
    intake,
    loop,
    notifier,
    peers,
    poller,
    pushes,
    routinePolls,
    running,
    signals,
    tags,
    telemetry,
  }: Workers,
): Promise<void> {
  const { clock, logger, observer, repoEvents, scheduler, settings, store } =
    services;
  const every = localTasks(scheduler, logger);
  const duty: typeof every = (id, ms, fn) => {
    // A start takes a round of its own: settings may have changed, and webhooks been missed.
    let restMs = 0;
    return every(id, ms, async () => {
      const isOurs = await store.duties.take(id, clock.now(), restMs);
      restMs = ms;
      if (isOurs) await fn();
    });
  };
  const { pollIntervalMs } = settings.sources;
  const startLoop = async () => {
    await every('admit-due', 1000, () => admitDue(services));
    await every('deliver-telemetry', 1000, async () => telemetry.deliver());
    await every('read-commits', 1000, () => commits.tick());
    if (notifier) await every('notify-owners', 2000, () => notifier.postDue());
    const trimmed: Trimmed = new Map();
    await duty('trim-history', settings.retention.intervalMs, () =>
      trimHistory(services, settings.retention, clock.now(), trimmed),
    );
    await duty('poll-sources', pollIntervalMs, () => {
      const dueAt = clock.now();
      // A catalog that is down stops no known app's releases.
      return catalogWatcher
        .poll()
        .finally(() => routinePolls.beginRound(dueAt));
    });
    await duty('poll-registries', settings.registries.pollIntervalMs, () =>
      tags.poll(),
    );
    await tags.subscribe(services.events);
    await catalogWatcher.subscribe(services.events);
    intake.start();
    discovery.start();
    gate.start();
    running.start();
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
    await every('index-sources', pollIntervalMs, async () => {
      pushes.appsChanged();
      tags.appsChanged();
    });
    if (settings.loop.enabled) await startLoop();
    // The API reads from it too.
    observer.start(watchScopes(finder.stages()));
    await repoEvents.subscribe(services.events);
  });
  services.lifecycle.addShutdownHook(async () => {
    repoEvents.stop();
    catalogWatcher.stop();
    routinePolls.stop();
    pushes.stop();
    tags.stop();
    running.stop();
    signals.stop();
    poller.stop();
    commits.stop();
    intake.stop();
    discovery.stop();
    gate.stop();
    await loop.stop();
    await telemetry.stop();
    await peers.stop();
  });
}
