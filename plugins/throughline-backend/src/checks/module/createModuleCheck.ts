import type { LoggerService } from '@backstage/backend-plugin-api';
import {
  StepDelay,
  StepFailure,
  type CheckKind as ModuleCheckKind,
} from '@throughline/backstage-plugin-node';
import { explainInvalidName } from '@throughline/backstage-plugin-spec';
import { z } from 'zod';
import { moduleStepKind } from '../../engine/registries/moduleStepKind';
import type { CheckKind } from '../../engine/registries/types';
import { mayPass } from '../../model/errors/classify';
import { Overtaken } from '../../model/errors/Overtaken';
import type { Snapshot } from '../../model/releases/types';
import { moduleCheckKind } from '../../model/rollouts/checkLists';
import type { CheckStep, LeafReport } from '../../model/rollouts/steps';
import { messageOf } from '../../runtime/messageOf';

/** Runs the Tasks that name a module's kind of check under `uses`, and ends them at their timeouts. */
export function createModuleCheck(
  given: ModuleCheckKind,
  logger: LoggerService,
): CheckKind {
  const invalid = explainInvalidName(given.kind);
  if (invalid)
    throw new Error(
      `A module adds the kind of check "${given.kind}", which no Task could name: ${invalid}`,
    );
  const kind = moduleCheckKind(given.kind);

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

  const stepKindWith = (settings?: unknown) =>
    moduleStepKind(
      {
        kind,
        run: (context, step) =>
          given.run({ ...context, destination: undefined }, step, settings),
        cleanUp:
          given.cleanUp &&
          (async (context, step) =>
            given.cleanUp?.({ ...context, destination: undefined }, step)),
      },
      { logger },
    );

  return {
    kind,
    leftovers: stepKindWith().leftovers,
    start: step => (step.fault ? step : { ...step, attemptCount: 1 }),

    async run(context, step) {
      const { settings, timeoutSeconds } = read(step, context.snapshot);
      const deadline = (step.startedAt ?? context.now) + timeoutSeconds * 1000;
      const late = `did not finish within its timeout of ${timeoutSeconds} s`;
      let report: LeafReport;
      try {
        report = await stepKindWith(settings).run(context, step);
      } catch (error) {
        if (error instanceof Overtaken || !mayPass(error)) throw error;
        if (context.now >= deadline)
          throw new StepFailure(`${late}: ${messageOf(error)}`);
        // A rate limit must not put the timeout off.
        throw error instanceof StepDelay && (error.notBefore ?? 0) > deadline
          ? new StepDelay(error.message, deadline)
          : error;
      }
      const reported: CheckStep = {
        ...report.step,
        role: step.role,
        phase: step.phase,
        attemptCount: 1,
      };
      // It is asked once more at the deadline, so a result that came while the backend was down still counts.
      if (reported.state === 'Running' && context.now >= deadline)
        return {
          step: {
            ...reported,
            state: 'Failed',
            reason: `${late}: ${reported.reason}`,
          },
        };
      return {
        ...report,
        step: reported,
        wakeAt: Math.min(report.wakeAt ?? Infinity, deadline),
      };
    },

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
