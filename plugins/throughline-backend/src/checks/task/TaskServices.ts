import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Settings } from '../../config/settings';
import type { Clusters } from '../../kubernetes/Clusters';
import type { RolloutContext } from '../../workloads/RolloutContext';
import type { Observer } from '../../workloads/watching/Observer';

export interface TaskServices {
  clusters: Clusters;
  /** For the pod templates of discovered workloads. */
  observer: Observer;
  settings: Pick<Settings, 'tasks' | 'limits'>;
  logger: LoggerService;
}

export type TaskContext = RolloutContext & TaskServices;
