import type { Strategy } from '../../model/drivers';

/** Leaves the replacement of pods to the workload's own controller, so the driver's step is all that it takes. */
export const rollingStrategy: Strategy = {
  name: 'rolling',
  appliesTo: () => true,
  expand: deploy => [deploy],
};
