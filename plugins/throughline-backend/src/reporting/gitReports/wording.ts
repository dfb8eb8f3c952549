import type { Shown, ShownState } from '../../model/hostReports';
import type { PendingPromotion } from '../../model/promotion';
import type { RolloutSummary } from '../../model/rollouts/types';
import type { StageKey } from '../../model/stages';

// A repo may be public. These say nothing but numbers and the names of the app and the stage: no reason, and no person.

export type RolloutFacts = Pick<
  RolloutSummary,
  'id' | 'app' | 'stage' | 'release' | 'state' | 'decision'
> & { url?: string };

export function statusGroup({ app }: StageKey): string {
  return `throughline/${app}`;
}

export function statusContext(key: StageKey): string {
  return `${statusGroup(key)}/${key.stage}`;
}

/** GitLab makes a folder of what comes before the slash. */
export function environmentName({ app, stage }: StageKey): string {
  return `${stage}/${app}`;
}

export function showRollout({
  release,
  state,
  decision,
  url,
}: RolloutFacts): Shown & { state: Exclude<ShownState, 'waiting'> } {
  const isRollback = decision?.kind === 'rollback';
  const subject = isRollback
    ? `The rollback to release ${release}`
    : `Release ${release}`;
  const say = <S extends ShownState>(shown: S, rest: string) => ({
    state: shown,
    description: `${subject} ${rest}`,
    url,
  });
  switch (state) {
    case 'Succeeded':
      return say('deployed', isRollback ? 'succeeded' : 'was deployed');
    case 'Failed':
      return say('failed', 'failed');
    case 'Aborted':
      return say('stopped', 'was aborted');
    case 'Superseded':
      return say('stopped', 'was superseded before it finished');
    default:
      return say('running', isRollback ? 'is under way' : 'is being deployed');
  }
}

export function showRolledBack(release: number, by: RolloutFacts): Shown {
  return {
    state: 'failed',
    description: `Release ${release} was rolled back, to release ${by.release}`,
    url: by.url,
  };
}

export function showWait(
  { release, waits }: PendingPromotion,
  url: string | undefined,
): Shown {
  const lasting = waits.filter(({ until }) => until === undefined);
  const has = (kind: string) => lasting.some(wait => wait.kind === kind);
  let what = "the stage's policy to let it in";
  if (has('removal')) what = 'a removal to be confirmed';
  if (has('approval')) what = 'approval';
  const description = `Release ${release} waits for ${what}`;
  return { state: 'waiting', description, url };
}

export function showWithdrawn(release: number): Shown {
  return {
    state: 'stopped',
    description: `Release ${release} stopped waiting. A later release may bring this commit`,
  };
}

export const DECOMMISSIONED = 'The stage was decommissioned';
