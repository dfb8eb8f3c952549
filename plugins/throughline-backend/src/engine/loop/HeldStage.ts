import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Pipelines } from '../../config/Pipelines';
import type { Settings } from '../../config/settings';
import type { BusyStage } from '../../database/StageTable';
import type { Store } from '../../database/Store';
import type { Applications } from '../../drivers/argocd/Applications';
import type { Checkouts } from '../../drivers/git/remote/Checkouts';
import type { GitHosts } from '../../gitHosts/GitHosts';
import type { RepoEvents } from '../../gitHosts/RepoEvents';
import type { Clusters } from '../../kubernetes/Clusters';
import type { MetricProviders } from '../../metrics/MetricProviders';
import type { StageRecord } from '../../model/rollouts/types';
import type { TraceUrl } from '../../reporting/telemetry/traceUrl';
import type { Clock } from '../../runtime/Clock';
import type { WorkResult } from '../../runtime/WorkQueue';
import type { Gate } from '../../workloads/gate/Gate';
import { Overtaken } from '../../workloads/RolloutContext';
import type { Observer } from '../../workloads/watching/Observer';
import type { Promoter } from '../promotion/Promoter';
import type { Renderer } from '../rendering/Renderer';
import type { Background } from './Background';

export interface EngineServices {
  store: Store;
  clusters: Clusters;
  pipelines: Pipelines;
  promoter: Promoter;
  renderer: Renderer;
  metrics: MetricProviders;
  observer: Observer;
  applications: Applications;
  gate: Gate;
  repoEvents: RepoEvents;
  background: Background;
  gitHosts: GitHosts;
  checkouts: Checkouts;
  traceUrl: TraceUrl;
  /** `app.baseUrl`. */
  portalUrl?: string;
  settings: Pick<
    Settings,
    | 'rollouts'
    | 'tasks'
    | 'discovery'
    | 'git'
    | 'kargo'
    | 'allowedSources'
    | 'limits'
    | 'loop'
  >;
  clock: Clock;
  logger: LoggerService;
  wake(stages: BusyStage[]): void;
}

export interface TurnResult extends WorkResult {
  /** No work is left. */
  idle?: boolean;
}

/** A stage for the length of one turn. Once anything else has changed it, each method throws `Overtaken`. */
export class HeldStage {
  constructor(
    readonly services: EngineServices,
    public record: StageRecord,
  ) {}

  /** If its transaction then fails, the turn must end: the record is ahead of the database. */
  async save(
    change: Partial<Pick<StageRecord, 'memory' | 'busy' | 'removal'>>,
    store = this.services.store,
  ): Promise<void> {
    const record = await store.stages.save(this.record, change);
    if (!record) throw new Overtaken();
    this.record = record;
  }

  async confirm(): Promise<void> {
    if (!(await this.services.store.stages.isCurrent(this.record)))
      throw new Overtaken();
  }
}
