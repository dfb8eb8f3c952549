import type { DeliveryStep } from '../../model/rollouts/steps';

/** No deploy from before this time can have what a rollout's steps wrote. Undefined if they changed no value. */
export function changedAtOf(deliveries: DeliveryStep[]): number | undefined {
  return (
    deliveries.findLast(({ landedAt }) => landedAt !== undefined)?.landedAt ??
    deliveries.find(({ rewrote }) => rewrote?.length)?.startedAt
  );
}
