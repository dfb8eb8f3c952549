import { StepDelay, type Driver } from '@throughline/backstage-plugin-node';
import { releaseFactsOf, rolloutFactsOf } from '../../engine/modules/facts';
import { ModuleCalls } from '../../engine/modules/ModuleCalls';
import { moduleLeftovers } from '../../engine/modules/moduleLeftovers';
import {
  runModuleStep,
  type ModuleServices,
} from '../../engine/modules/runModuleStep';
import type { DriverRuntime, StepKind } from '../../engine/registries/types';
import type { LeafStep } from '../../model/rollouts/steps';
import { ARRIVE } from '../../workloads/arrival/arrive';
import { RESTART_STEP } from '../../workloads/arrival/restartPods';
import { EVIDENCE, REMOVAL } from '../../workloads/evidence/types';

const DEFAULT_TIMEOUT_MS = 60 * 60_000;
const RESERVED_KINDS = [
  'rollout',
  'phase',
  'workload',
  'prune',
  ARRIVE,
  EVIDENCE,
  REMOVAL,
  RESTART_STEP.kind,
];

const timeoutOf = (step: LeafStep & { timeoutMs?: number }) =>
  step.timeoutMs ?? DEFAULT_TIMEOUT_MS;

export function createModuleDriver(
  driver: Driver,
  services: ModuleServices,
): DriverRuntime {
  const { name } = driver;
  const { logger } = services;
  const reserved = driver.stepKinds.find(({ kind }) =>
    RESERVED_KINDS.includes(kind),
  );
  if (reserved)
    throw new Error(
      `The ${name} driver has a step of kind "${reserved.kind}", which means something else to Throughline. Rename it.`,
    );
  const calls = new ModuleCalls(`the ${name} driver`, logger);
  return {
    name,
    stepKinds: driver.stepKinds.map((given): StepKind => ({
      kind: given.kind,
      handlesPause: true,
      run: (context, step) =>
        runModuleStep(services, context, step, {
          calls,
          timeoutMs: timeoutOf(step),
          run: (facts, own) => given.run(facts, own),
        }),
      leftovers: moduleLeftovers(given, { driver: name, calls, logger }),
    })),

    async survey({ rollout, snapshot, destination, inBackground }) {
      const survey = async (signal: AbortSignal) => {
        const found = await driver.survey({
          rollout: rolloutFactsOf(rollout),
          release: releaseFactsOf(snapshot),
          destination: structuredClone(destination),
          signal,
        });
        // One that the driver leaves out counts as changed, so that no check is skipped by omission.
        return snapshot.workloads.map(({ name: workload, image }) => {
          const { intent = null, live = false } =
            found.find(each => each.name === workload) ?? {};
          return { name: workload, intent: [image, intent], live };
        });
      };
      const result = inBackground(`${rollout.id}/survey`, () =>
        calls.call(rollout.id, survey),
      );
      if (result) return result.value;
      throw new StepDelay(`waiting for ${calls.name} to look at the stage`);
    },
  };
}
