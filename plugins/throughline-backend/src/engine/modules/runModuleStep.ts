import type { JsonValue } from '@backstage/types';
import {
  StepDelay,
  type Step,
  type StepKind,
  type StepReport,
} from '@throughline/backstage-plugin-node';
import { classify } from '../../model/errors/classify';
import type { LeafReport, LeafStep } from '../../model/rollouts/steps';
import { isCheck, isDelivery } from '../../model/rollouts/tree';
import type { RolloutContext } from '../../workloads/RolloutContext';
import type { EngineServices } from '../EngineServices';
import { confirmRunning, confirmWanted } from '../stages/confirmWanted';
import { releaseFactsOf, rolloutFactsOf } from './facts';
import type { ModuleCalls } from './ModuleCalls';
import { paceAfter, type Pacing } from './pacing';
import { readReport, shortened } from './readReport';

export type ModuleServices = Pick<
  EngineServices,
  'store' | 'clusters' | 'clock' | 'logger'
>;

/** What is stored of a step that a module runs. */
export type ModuleStep = LeafStep & {
  /** Stored before the first call, so that a clean-up is due even if that call never reports. */
  begun?: true;
  /** Unset while a pause holds the step, which then has its whole time again. */
  deadline?: number;
  pacing?: Pacing;
  /** A call that may write is under way. Its answer is taken even if a pause has begun since. */
  calling?: true;
  data?: JsonValue;
};

export interface ModuleWork {
  calls: ModuleCalls;
  run: StepKind<unknown, unknown>['run'];
  timeoutMs: number;
}

export const publicStepOf = ({ id, workload, data }: ModuleStep): Step =>
  structuredClone({ id, workload, data });

/** One turn of a module's step. The module is called beside the workers, so one that hangs holds up only its own steps. */
export function runModuleStep(
  services: ModuleServices,
  context: RolloutContext,
  step: ModuleStep,
  work: ModuleWork,
): LeafReport<ModuleStep> {
  const { now, paused } = context;
  const { deadline, pacing } = step;
  if (paused && heedsPause(step) && !step.calling)
    return {
      step: { ...step, reason: paused, deadline: undefined, pacing: undefined },
    };
  if (deadline === undefined)
    return {
      step: { ...step, begun: true, deadline: now + work.timeoutMs },
      wakeAt: now,
    };
  if (pacing && now < pacing.dueAt) return { step, wakeAt: pacing.dueAt };

  const answer = ask(services, context, step, work);
  if (!answer)
    return { step: heedsPause(step) ? { ...step, calling: true } : step };
  const { written, askAfterMs, reason: said, ...reported } = answer;
  const reason = shortened(said);
  const next: ModuleStep = {
    ...step,
    ...reported,
    reason,
    pacing: undefined,
    calling: undefined,
  };
  const asksOnly = isDelivery(step) && step.awaitsPerson;
  if (
    heedsPause(step) &&
    (written ?? (answer.state === 'Succeeded' && !asksOnly))
  )
    next.writtenAt = now;
  if (answer.state !== 'Running') return { step: next };
  // It has been asked once more at the deadline, so a result that came while the backend was down still counts.
  if (now >= deadline)
    return {
      step: {
        ...next,
        state: 'Failed',
        reason: `did not finish within its timeout of ${work.timeoutMs / 1000} s: ${reason}`,
      },
    };
  const paced = paceAfter(
    reason === step.reason ? pacing : undefined,
    now,
    askAfterMs === undefined ? undefined : now + askAfterMs,
  );
  const dueAt = Math.min(paced.dueAt, deadline);
  return { step: { ...next, pacing: { ...paced, dueAt } }, wakeAt: dueAt };
}

/** Undefined while the call is under way. An error is given as a report. */
function ask(
  services: ModuleServices,
  { rollout, snapshot, destination, now, paused, inBackground }: RolloutContext,
  step: ModuleStep,
  { calls, run }: ModuleWork,
): (StepReport & { internal?: true }) | undefined {
  const confirm = () =>
    (heedsPause(step) ? confirmWanted : confirmRunning)({
      ...services,
      rollout,
    });
  const call = async (signal: AbortSignal) => {
    if (paused && heedsPause(step)) throw new StepDelay(paused);
    // The rollout may have ended while the call waited in line.
    await confirm();
    const context = {
      rollout: rolloutFactsOf(rollout),
      release: releaseFactsOf(snapshot),
      destination: structuredClone(destination),
      signal,
      async confirm() {
        await confirm();
        signal.throwIfAborted();
      },
    };
    return readReport(calls.name, await run(context, publicStepOf(step)));
  };
  try {
    return inBackground(`${step.id}/run`, () => calls.call(step.id, call))
      ?.value;
  } catch (error) {
    const { reason, retry, notBefore, internal } = classify(
      error,
      rollout,
      services.logger,
    );
    return retry
      ? { state: 'Running', reason, askAfterMs: notBefore && notBefore - now }
      : { state: 'Failed', reason, ...(internal && { internal }) };
  }
}

function heedsPause(step: LeafStep): boolean {
  return !isCheck(step) && !step.watches && step.writtenAt === undefined;
}
