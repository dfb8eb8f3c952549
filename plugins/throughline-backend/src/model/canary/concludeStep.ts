import { formatDuration } from '@throughline/backstage-plugin-spec';
import type { StageKey } from '../stages';
import { NO_SAMPLES, samplesNeeded } from './judge';
import type { CanaryPlan, Split, WeightStep } from './types';

/** A step that lacks samples lasts up to this many times as long. */
const LENGTHENING = 3;

type Measuring = Pick<CanaryPlan, 'measures' | 'intervalMs'>;

/** The step after one more round, in which the canary may have had no pod to serve with. */
export function withRound(
  step: WeightStep,
  { measures, intervalMs }: Measuring,
  round: Pick<WeightStep, 'series'> & { served: boolean; now: number },
): WeightStep {
  const { series = [], served, now } = round;
  const counts =
    served &&
    measures.every(({ blocking }, index) => !blocking || !series[index]?.lack);
  return {
    ...step,
    series,
    measuredMs: (step.measuredMs ?? 0) + (counts ? intervalMs : 0),
    spentMs: (step.spentMs ?? 0) + intervalMs,
    // Rounds that were missed are not made up for.
    dueAt: Math.max((step.dueAt ?? now) + intervalMs, now),
  };
}

export function askToContinue({ app, stage }: StageKey): string {
  return `Run "throughline continue ${app} ${stage}", or abort`;
}

/** Whether the reason of a rollout in the stage is that its canary waits for a person. */
export function asksToContinue(reason: string, stage: StageKey): boolean {
  return reason.includes(askToContinue(stage));
}

/** Whether a step that has had its weight fails, passes, waits for a person or goes on. */
export function concludeStep(
  step: WeightStep,
  { measures }: Measuring,
  level: number,
  stage: StageKey,
): WeightStep {
  const { forMs, measuredMs = 0, spentMs = 0, split = [] } = step;
  const all = measures.map((measure, index) => ({
    ...measure,
    ...(step.series?.[index] ?? NO_SAMPLES),
  }));
  const describe = ({ name, reason }: (typeof all)[number]) =>
    `${name}: ${reason}`;
  const missed = all.filter(({ outcome }) => outcome === 'missed');
  const failure = missed.find(({ blocking }) => blocking);
  const noted = {
    ...step,
    ...(missed.length > 0 && !failure && { warnings: missed.map(describe) }),
  };
  if (failure) return ended(step, 'failed', describe(failure));

  const blocking = all.filter(measure => measure.blocking);
  const open = blocking.filter(({ outcome }) => outcome === 'inconclusive');
  const share = describeSplit(split);
  const time = formatDuration(forMs / 1000);
  const lacking = blocking.find(({ lack }) => lack);
  const doubt = lacking
    ? `${lacking.name}: ${lacking.lack}`
    : open.map(describe).at(0);
  const hasEnough = open.length === 0 && measuredMs >= forMs;
  const boundMs = Math.max(
    LENGTHENING * forMs,
    ...blocking.map(
      measure =>
        measure.delayMs + 2 * samplesNeeded(measure, level) * measure.periodMs,
    ),
  );
  // Once a person has been asked, only a person ends the wait.
  let { waitsFor } = step;
  if (hasEnough && step.hold) waitsFor ??= 'hold';
  if (!hasEnough && spentMs >= boundMs) waitsFor ??= 'inconclusive';

  const ask = askToContinue(stage);
  if (waitsFor === 'hold')
    return { ...noted, waitsFor, reason: `holding with ${share}. ${ask}` };
  if (waitsFor)
    return {
      ...noted,
      waitsFor,
      reason: `inconclusive with ${share}: ${doubt ?? 'too little of its time could be measured'}. ${ask}`,
    };
  if (hasEnough) return ended(noted, 'passed', `passed with ${share}`);
  const isLong = spentMs >= forMs;
  const length = isLong ? `beyond its ${time}` : `for ${time}`;
  return {
    ...noted,
    reason: `measuring ${forMs > 0 ? length : 'before its hold'} with ${share}${isLong && doubt ? `: ${doubt}` : ''}`,
  };
}

export function ended(
  step: WeightStep,
  verdict: 'passed' | 'failed' | 'continued',
  reason: string,
): WeightStep {
  const shares = step.split?.map(({ workload, share }) => [
    `throughline.canary.share.${workload}`,
    share,
  ]);
  return {
    ...step,
    state: verdict === 'failed' ? 'Failed' : 'Succeeded',
    reason,
    attributes: {
      ...step.attributes,
      ...Object.fromEntries(shares ?? []),
      'throughline.canary.verdict': verdict,
    },
  };
}

function describeSplit(split: Split[]): string {
  const words = split.map(({ share, exact, canaryPods, stablePods }) =>
    exact
      ? `${share}% of the requests`
      : `${canaryPods} of ${canaryPods + stablePods} pods (${share}%)`,
  );
  return new Set(words).size === 1
    ? words[0]
    : words
        .map((each, index) => `${each} of ${split[index].workload}`)
        .join(' and ');
}
