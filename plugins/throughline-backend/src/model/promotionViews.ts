import type * as api from '@throughline/backstage-plugin-common';
import { iso, optionalIso } from '../runtime/time';
import { approvingGroups, type Standing } from './policy/assess';
import { describeWindow } from './policy/calendar';
import { isEmpty, type Policy } from './policy/types';
import type { Decision, PendingPromotion, Verdict, Wait } from './promotion';

export function verdictView({ by, time, reason }: Verdict): api.Verdict {
  return { by, time: iso(time), reason };
}

export function waitView({ kind, message, until }: Wait): api.Wait {
  return { kind, message, until: optionalIso(until) };
}

export function decisionView({
  requestedAt,
  approvals,
  waits,
  ...rest
}: Decision): api.Decision {
  return {
    ...rest,
    requestedAt: optionalIso(requestedAt),
    approvals: approvals?.map(verdictView),
    waits: waits?.map(({ kind, since, until }) => ({
      kind,
      since: iso(since),
      until: iso(until),
    })),
  };
}

export function pendingView(
  { release, since, askers, reason }: PendingPromotion,
  { waits, approvals, removals }: Standing,
): api.PendingPromotion {
  return {
    release,
    since: iso(since),
    requestedBy: askers.at(0),
    reason,
    waitingFor: waits.map(waitView),
    approvals: approvals.map(verdictView),
    removals: removals.length > 0 ? removals : undefined,
  };
}

export function policyView(
  policy: Policy,
  owner: string | undefined,
): api.Policy | undefined {
  if (isEmpty(policy)) return undefined;
  const { soakMs, approvals, windows, autoRollback } = policy;
  return {
    soakSeconds: soakMs / 1000 || undefined,
    approvals: approvals && {
      groups: approvingGroups(policy, owner),
      count: approvals.count,
      excludeAuthors: approvals.excludeAuthors || undefined,
    },
    windows: windows.length > 0 ? windows.map(describeWindow) : undefined,
    autoRollback: autoRollback || undefined,
    canary: policy.canary?.definition.name,
  };
}
