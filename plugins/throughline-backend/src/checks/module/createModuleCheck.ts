import {
  StepFailure,
  type CheckKind as ModuleCheckKind,
} from '@throughline/backstage-plugin-node';
import { explainInvalidName } from '@throughline/backstage-plugin-spec';
import { z } from 'zod';
import { ModuleCalls } from '../../engine/modules/ModuleCalls';
import { moduleLeftovers } from '../../engine/modules/moduleLeftovers';
import {
  runModuleStep,
  type ModuleServices,
} from '../../engine/modules/runModuleStep';
import type { CheckKind } from '../../engine/registries/types';
import type { Snapshot } from '../../model/releases/types';
import { CHECK_LISTS, moduleCheckKind } from '../../model/rollouts/checkLists';
import type { CheckStep } from '../../model/rollouts/steps';
import { messageOf } from '../../runtime/messageOf';

/** Runs the Tasks that name a module's kind of check under `uses`. */
export function createModuleCheck(
  given: ModuleCheckKind<unknown, unknown>,
  services: ModuleServices,
): CheckKind {
  const invalid = CHECK_LISTS.some(list => list.kind === given.kind)
    ? 'a built-in kind has that name. Rename it.'
    : explainInvalidName(given.kind);
  if (invalid)
    throw new Error(
      `A module adds the kind of check "${given.kind}", which no Task could name: ${invalid}`,
    );
  const kind = moduleCheckKind(given.kind);
  const { logger } = services;
  const calls = new ModuleCalls(`the ${given.kind} check`, logger);

  /** Throws if the Task's `with` does not fit. */
  function read(
    step: CheckStep,
    { definition }: Snapshot,
  ): { settings: unknown; timeoutSeconds: number } {
    const task = definition.tasks.find(({ name }) => name === step.name);
    if (!task?.uses) throw new StepFailure('the release does not define it');
    const parsed = given.settings.safeParse(task.uses.with);
    if (parsed.success)
      return { settings: parsed.data, timeoutSeconds: task.timeoutSeconds };
    const faults = parsed.error.issues.map(
      ({ path, message }) =>
        `${z.core.toDotPath(['with', ...path])}: ${message}`,
    );
    throw new StepFailure(
      `its settings do not fit ${given.kind} (${faults.join('; ')}). Correct them`,
    );
  }

  return {
    kind,
    start: step => (step.fault ? step : { ...step, attemptCount: 1 }),

    run(context, step) {
      const { settings, timeoutSeconds } = read(step, context.snapshot);
      const report = runModuleStep(services, context, step, {
        calls,
        timeoutMs: timeoutSeconds * 1000,
        run: (facts, own) =>
          given.run({ ...facts, destination: undefined }, own, settings),
      });
      return { ...report, step: report.step as CheckStep };
    },

    leftovers: moduleLeftovers(
      {
        kind,
        cleanUp:
          given.cleanUp &&
          (async (facts, own) =>
            given.cleanUp?.({ ...facts, destination: undefined }, own)),
      },
      { calls, logger },
    ),

    explainFault(step, { snapshot }) {
      try {
        read(step, snapshot);
        return undefined;
      } catch (error) {
        return messageOf(error);
      }
    },
  };
}
