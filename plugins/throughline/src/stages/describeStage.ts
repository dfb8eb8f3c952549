import type { StageStatus } from '@throughline/backstage-plugin-common';
import { formatDuration } from '../display/format';

/** Past these, the graph names them better than a sentence does. */
const FEW_STAGES = 3;

/** What the lines of the graph say, for those who cannot see them. */
export function describeRelations(
  { name, after, afterMode }: StageStatus,
  stages: StageStatus[],
): string {
  const next = stages.filter(stage => stage.after.includes(name));
  return [
    after.length > 0
      ? `Comes after ${after.join(afterMode === 'any' ? ' or ' : ' and ')}.`
      : 'Starts the pipeline.',
    next.length > 0
      ? `Leads to ${next.map(stage => stage.name).join(' and ')}.`
      : 'Ends the pipeline.',
  ].join(' ');
}

/** How a release gets in, in a few words for each rule. Empty if it simply follows the stage before. */
export function describeRules({
  after,
  afterMode = 'all',
  traits,
  promotion,
  policy = {},
  wave,
}: StageStatus): string[] {
  if (!traits.promotable) return ['Observed: another tool deploys here'];
  const { soakSeconds, approvals, windows = [], autoRollback } = policy;
  const upstream =
    after.length > FEW_STAGES ? `${after.length} stages` : after.join(', ');
  return [
    after.length > 1 && `After ${afterMode} of ${upstream}`,
    promotion === 'manual' && 'Manual promotion',
    soakSeconds && `${formatDuration(soakSeconds * 1_000)} soak`,
    approvals &&
      `Requires ${approvals.count} approval${approvals.count === 1 ? '' : 's'}${approvals.excludeAuthors ? ', not from an author' : ''}`,
    ...windows,
    policy.canary && `Requires the canary ${policy.canary}`,
    wave && `In the wave ${wave}`,
    autoRollback && 'Rolls back on failure',
  ].filter(rule => typeof rule === 'string');
}

export function placeOf({
  cluster,
  namespace,
}: Pick<StageStatus, 'cluster' | 'namespace'>): string {
  return [cluster, namespace].filter(Boolean).join(' / ');
}
