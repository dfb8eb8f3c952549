import type { EngineServices } from '../../engine/EngineServices';
import type { PullRequestServices } from '../../gitHosts/awaitMerge';
import type { BodyLinks } from '../../gitHosts/markdown';
import type { RolloutContext } from '../../workloads/RolloutContext';
import type { OnDemandWatches } from '../../workloads/watching/OnDemandWatches';
import type { Checkouts } from './remote/Checkouts';
import type { GitDestination } from './types';

export interface GitServices
  extends
    Pick<EngineServices, 'store' | 'clusters' | 'clock' | 'logger'>,
    PullRequestServices {
  checkouts: Checkouts;
  /** Of the namespaces that stages hand their releases over to. */
  delivered: OnDemandWatches;
  links: BodyLinks;
}

export type GitContext = RolloutContext<GitDestination> & GitServices;
