import type { Fleet, FleetState } from '@throughline/backstage-plugin-common';
import type { Pipelines } from '../../config/Pipelines';
import type { AppGroup, AppListing } from '../../database/fleet/AppListing';
import { stageOrder } from './summarize';

const STATES: FleetState[] = [
  'failed',
  'degraded',
  'unreachable',
  'rejected',
  'rolling',
  'waiting',
  'paused',
  'left-behind',
  'settled',
];

/** The owners are those of `all`, so that a person can choose another. */
export async function countFleet(
  chosen: AppListing,
  all: AppListing,
  pipelines: Pipelines,
): Promise<Fleet> {
  const [groups, owners, stages] = await Promise.all([
    chosen.countByStates(pipelines.allStages()),
    all.countByOwner(),
    chosen.countByStage(),
  ]);
  const count = (isCounted: (group: AppGroup) => boolean) =>
    groups.filter(isCounted).reduce((sum, { apps }) => sum + apps, 0);
  const order = stageOrder(pipelines);
  return {
    apps: count(() => true),
    withoutEntity: count(({ hasEntity }) => !hasEntity),
    states: STATES.map(state => ({
      state,
      apps: count(({ states }) =>
        state === 'settled' ? states.length === 0 : states.includes(state),
      ),
    })),
    owners: owners.sort((a, b) => (a.owner < b.owner ? -1 : 1)),
    stages: stages.sort((a, b) => order(a.name, b.name)),
  };
}
