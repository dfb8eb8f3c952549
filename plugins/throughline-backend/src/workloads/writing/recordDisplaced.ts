import type { Manifest } from '@throughline/backstage-plugin-spec';
import type { RolloutContext } from '../RolloutContext';
import { describeDisplaced, type Displaced } from './displaced';

/** Adds to the stage's events what a rollout's write did to other managers' fields. */
export function recordDisplaced(
  { rollout, services }: Pick<RolloutContext, 'rollout' | 'services'>,
  { kind, metadata }: Manifest,
  fields: Displaced[],
): Promise<void> {
  return services.store.events.add(rollout, {
    time: services.clock.now(),
    kind: 'repaired',
    message: `In ${kind} ${metadata.name}, release ${rollout.release} ${describeDisplaced(fields)}`,
  });
}
