import type { StageDora } from '@throughline/backstage-plugin-common';
import type { DoraDeployment, PastRollout, Period } from '../../model/history';
import { deploymentsOf } from './deploymentsOf';
import { recordedSince, type Retention } from './recordedSince';

export const DAY_MS = 86_400_000;

/**
 * The measures of the named stages, then of any other in the history. What came before the window only gives context.
 * A stage's window starts no earlier than its full record, or a busy stage would seem to deploy seldom.
 */
export function measure(
  history: PastRollout[],
  window: Period & { retention?: Retention },
  stages: string[] = [],
): StageDora[] {
  const deployments = deploymentsOf(history);
  return [...new Set([...stages, ...deployments.keys()])].map(name =>
    measureStage(
      name,
      deployments.get(name) ?? [],
      window.retention
        ? {
            since: Math.max(
              window.since,
              recordedSince(history, name, window.retention, window.until),
            ),
            until: window.until,
          }
        : window,
    ),
  );
}

/** Gives what `measure` would for the first window and any later one, and keeps only the deployments that those need. */
export function measurerOf(
  history: PastRollout[],
  first: Period,
  retention: Retention,
): (window: Period) => StageDora[] {
  const stages = [...deploymentsOf(history)].map(([name, all]) => {
    // A delivery that held has ended any outage before it.
    const lastPast = all.findLastIndex(
      ({ failedAt, deliveredAt = Infinity }) =>
        failedAt === undefined && deliveredAt < first.since,
    );
    return {
      name,
      deployments: all.slice(lastPast + 1),
      recorded: recordedSince(history, name, retention, first.until),
    };
  });
  return measurer(stages, retention);
}

/** Apart from `measurerOf`, whose closures hold the whole history. */
function measurer(
  stages: Array<{
    name: string;
    deployments: DoraDeployment[];
    recorded: number;
  }>,
  { ageMs }: Retention,
) {
  return ({ since, until }: Period) =>
    stages.map(({ name, deployments, recorded }) =>
      measureStage(name, deployments, {
        since:
          recorded === -Infinity
            ? since
            : Math.max(since, recorded, until - ageMs),
        until,
      }),
    );
}

function measureStage(
  name: string,
  all: DoraDeployment[],
  { since, until }: Period,
): StageDora {
  const within = (time?: number) =>
    time !== undefined && time >= since && time <= until;
  const made = all.filter(({ at }) => within(at));
  const delivered = all.filter(({ deliveredAt }) => within(deliveredAt));
  const { deployments, failures } = count(made);
  const dateOf = ({ at }: DoraDeployment) =>
    new Date(at).toISOString().slice(0, 10);
  const days = new Map<string, DoraDeployment[]>();
  for (const deployment of made) {
    const date = dateOf(deployment);
    days.set(date, [...(days.get(date) ?? []), deployment]);
  }
  return {
    name,
    deployments,
    failures,
    deploymentsPerDay: delivered.length / ((until - since) / DAY_MS),
    leadTimeSeconds: medianSeconds(
      delivered.flatMap(({ leadTimesMs }) => leadTimesMs ?? []),
    ),
    changeFailureRate: deployments > 0 ? failures / deployments : undefined,
    recoveryTimeSeconds: medianSeconds(
      outagesOf(all)
        .filter(outage => within(outage.until))
        .map(outage => outage.until - outage.since),
    ),
    days: [...days].map(([date, some]) => ({ date, ...count(some) })),
  };
}

function count(deployments: DoraDeployment[]) {
  return {
    deployments: deployments.length,
    failures: deployments.filter(({ failedAt }) => failedAt !== undefined)
      .length,
  };
}

/** From a failure to the next delivery that held. Failures in a row are one outage. */
function outagesOf(deployments: DoraDeployment[]): Period[] {
  const outages: Period[] = [];
  let since: number | undefined;
  for (const { failedAt, deliveredAt } of deployments) {
    since ??= failedAt;
    const held = deliveredAt !== undefined && deliveredAt !== failedAt;
    if (since === undefined || !held) continue;
    outages.push({ since, until: deliveredAt });
    since = undefined;
  }
  return outages;
}

function medianSeconds(milliseconds: number[]): number | undefined {
  const middle = median(milliseconds);
  return middle === undefined ? undefined : middle / 1000;
}

export function median(values: number[]): number | undefined {
  if (values.length === 0) return undefined;
  const sorted = [...values].sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}
