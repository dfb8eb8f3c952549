import { arrive, ARRIVE } from '../../workloads/arrival/arrive';
import type {
  ArrivalServices,
  ArriveStep,
} from '../../workloads/arrival/types';
import type { StepKind } from './types';

/** For any driver that hands a release over: waits until the stage's namespace runs it. */
export function createArrivalKind(
  services: ArrivalServices,
): StepKind<ArriveStep> {
  return {
    kind: ARRIVE,
    run: (context, step) => arrive({ ...context, ...services }, step),
  };
}
