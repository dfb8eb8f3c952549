import type { DriverRuntime, StepKind } from '../../engine/registries/types';
import type { DriverDefinition } from '../../model/drivers';
import { subjectsOf } from '../../model/rollouts/subjects';
import { explainNoHold } from './explainNoHold';
import {
  observeWorkload,
  type ObserveServices,
  type ObserveStep,
} from './observeWorkload';
import { OBSERVE_RIGHTS } from './rights';

/** Follows workloads that something else deploys, and runs their checks. */
export const observeDefinition: DriverDefinition = {
  name: 'observe',
  traits: () => ({
    promotable: false,
    ownsObjects: false,
    rendersSpecs: false,
  }),
  steps: () => ({ once: [], each: { kind: 'observe', watches: true } }),
  rights: () => OBSERVE_RIGHTS,
};

export function createObserveDriver(services: ObserveServices): DriverRuntime {
  const observe: StepKind<ObserveStep> = {
    kind: 'observe',
    run: (context, step) => observeWorkload({ ...context, ...services }, step),
  };
  return {
    name: observeDefinition.name,
    // What was discovered is in the cluster.
    survey: async ({ rollout }) =>
      [...subjectsOf(rollout)].map(([name, { uid, template }]) => ({
        name,
        intent: [uid, template],
        live: true,
      })),
    warnings: ({ rollout }, planned) =>
      explainNoHold(services, rollout.target, planned),
    stepKinds: [observe],
  };
}
