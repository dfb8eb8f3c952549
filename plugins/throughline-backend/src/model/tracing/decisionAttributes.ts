import type { Attributes } from '@throughline/backstage-plugin-common';
import type { Decision } from '../promotion';

const iso = (time: number) => new Date(time).toISOString();

/** Who, when and why, for the root span. */
export function decisionAttributes({
  kind,
  reason,
  requestedAt,
  approvals,
  waits = [],
  bypassed,
  rolledBack,
  takeOver,
}: Decision): Partial<Attributes> {
  const waited = [...Map.groupBy(waits, wait => wait.kind)].map(
    ([what, periods]) => [
      `throughline.promotion.waited.${what}`,
      periods.reduce((sum, { since, until }) => sum + until - since, 0) / 1000,
    ],
  );
  return {
    'throughline.promotion.kind': kind,
    'throughline.promotion.reason': reason,
    'throughline.promotion.requested_at':
      requestedAt === undefined ? undefined : iso(requestedAt),
    'throughline.promotion.approved_by': approvals
      ?.map(({ by }) => by)
      .join(','),
    'throughline.promotion.approvals': approvals
      ?.map(approval =>
        `${iso(approval.time)} ${approval.by} ${approval.reason ?? ''}`.trim(),
      )
      .join('\n'),
    'throughline.promotion.bypassed': bypassed?.join(','),
    'throughline.promotion.rolled_back': rolledBack,
    'throughline.promotion.take_over': takeOver,
    ...Object.fromEntries(waited),
  };
}
