import type { LoggerService } from '@backstage/backend-plugin-api';
import type { EventsService } from '@backstage/plugin-events-node';
import type { Pipelines } from '../../config/Pipelines';
import type { TelemetrySettings } from '../../config/telemetrySettings';
import type { Peers } from '../../database/Peers';
import type { Store } from '../../database/Store';
import type { Pulse } from '../../engine/loop/Progress';
import type { Clusters } from '../../kubernetes/Clusters';
import type { Clock } from '../../runtime/Clock';
import type { Retention } from '../dora/recordedSince';
import type { Channel } from './outbox/Channel';

export interface TelemetryServices {
  store: Store;
  pipelines: Pipelines;
  clusters: Clusters;
  events: EventsService;
  settings: TelemetrySettings;
  retention: Retention;
  clock: Clock;
  logger: LoggerService;
  /** Others that go through the outbox, and fill it themselves. */
  channels?: Array<Channel<unknown>>;
  /** The stages that wait for a worker, and since when the oldest has. */
  queue(): { length: number; oldestAt?: number };
  pulse(): Pulse;
  isBursting(): boolean;
  peers: Pick<Peers, 'hear' | 'tell'>;
  leaseMs: number;
}
