import {
  formatOutcome,
  isFinished,
  type ReleaseInStage,
} from '@throughline/backstage-plugin-common';
import type { Stage } from '../../model/pipelines';
import type { Standing } from '../../model/policy/assess';
import type { Wait } from '../../model/promotion';
import type { RolloutSummary } from '../../model/rollouts/types';
import { describeWaits, waitsFor } from './standing';

export interface StageHistory {
  stage: Stage;
  /** The release's newest rollout in the stage. */
  rollout?: RolloutSummary;
  highestRelease: number;
  standing: Standing;
  inLine: boolean;
}

export interface Outlook extends Pick<ReleaseInStage, 'outlook' | 'reason'> {
  waits?: Wait[];
}

/** For each stage, in pipeline order: whether a release is there, what it waits for, or why it has stopped short. */
export function outlooksOf(
  release: number,
  histories: StageHistory[],
): Outlook[] {
  const outlooks: Outlook[] = [];
  for (const history of histories) {
    const { stage, rollout, standing, inLine } = history;
    const stopped = explainStop(
      release,
      history,
      histories.map((other, index) => ({ ...other, before: outlooks[index] })),
    );
    if (rollout) {
      // Someone may have asked for it again.
      outlooks.push({
        outlook: 'arrived',
        reason: rollout.reason,
        waits: inLine && !stopped ? standing.waits : undefined,
      });
    } else if (stopped) {
      outlooks.push({ outlook: 'stopped', reason: stopped });
    } else {
      const early = waitsFor(standing, 'upstream');
      const asked = inLine || (early && stage.promotion === 'automatic');
      const request: Wait[] = asked
        ? []
        : [
            {
              kind: 'request',
              message: `Waiting for someone to promote it to ${stage.name}`,
            },
          ];
      const waits = early
        ? [...standing.waits, ...request]
        : [...request, ...standing.waits];
      const reason =
        describeWaits({ waits: early ? waits.slice(0, 1) : waits }) ||
        `About to enter ${stage.name}`;
      outlooks.push({ outlook: 'waiting', reason, waits });
    }
  }
  return outlooks;
}

function explainStop(
  release: number,
  { stage, standing, highestRelease, inLine }: StageHistory,
  all: Array<StageHistory & { before?: Outlook }>,
): string | undefined {
  if (!stage.traits.promotable)
    return `Something else deploys to ${stage.name}`;
  if (standing.barred) return standing.barred;
  const deadEnds = all
    .filter(
      other =>
        stage.after.includes(other.stage.name) &&
        !standing.promotedFrom.some(pass => pass.stage === other.stage.name),
    )
    .map(({ rollout, before }) => {
      if (rollout && isFinished(rollout.state) && rollout.state !== 'Succeeded')
        return `It did not succeed in ${rollout.stage}. ${formatOutcome(rollout)}`;
      return before?.outlook === 'stopped' ? before.reason : undefined;
    });
  const blocked =
    stage.afterMode === 'all' ||
    (deadEnds.every(Boolean) &&
      (waitsFor(standing, 'upstream') || standing.stopped));
  return (
    (blocked ? deadEnds.find(Boolean) : undefined) ??
    standing.stopped ??
    (highestRelease > release && !inLine
      ? `Release ${highestRelease} reached ${stage.name} first`
      : undefined)
  );
}
