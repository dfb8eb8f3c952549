import { assignmentsOf } from '@throughline/backstage-plugin-spec';
import type { Snapshot } from '../../../model/releases/types';
import { chartOf } from '../../../workloads/arrival/charts';
import { findRunners } from '../../../workloads/arrival/findRunners';
import type { LiveWorkload } from '../../../workloads/kinds/types';

/** For each of the release's workloads and charts that the namespace has, the objects that run it. A neighbour's may be among them. */
export function ownWorkloads(
  snapshot: Snapshot,
  all: LiveWorkload[],
): LiveWorkload[][] {
  const ofCharts = assignmentsOf(snapshot)
    .filter(({ field }) => field === 'revision')
    .map(({ of, source }) =>
      all.filter(live => {
        const chart = chartOf(live);
        return chart && [of.name, source?.chart].includes(chart.name);
      }),
    );
  return [
    ...snapshot.workloads.map(({ name }) => findRunners(all, snapshot, name)),
    ...ofCharts,
  ].filter(group => group.length > 0);
}
