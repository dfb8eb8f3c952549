import type {
  ReleaseFacts,
  RolloutFacts,
} from '@throughline/backstage-plugin-node';
import type { Snapshot } from '../../model/releases/types';
import type { Rollout } from '../../model/rollouts/types';

// A module gets copies, since the rollout and the release stay in memory between turns.

export function releaseFactsOf({
  workloads,
  artifacts,
  metadata,
  commit,
}: Snapshot): ReleaseFacts {
  return {
    workloads: workloads.map(({ name, image }) => ({ name, image })),
    artifacts: { ...artifacts },
    metadata: { ...metadata },
    commit,
  };
}

export function rolloutFactsOf({
  id,
  app,
  stage,
  release,
  traceId,
  target,
}: Rollout): RolloutFacts {
  const { cluster, namespace, metadata } = target;
  return {
    id,
    app,
    stage,
    release,
    traceId,
    target: { cluster, namespace, metadata: { ...metadata } },
  };
}
