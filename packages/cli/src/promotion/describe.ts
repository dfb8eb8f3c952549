import {
  plainNames,
  type Decision,
  type PendingPromotion,
  type ReleaseRemoval,
  type Rollout,
  type Verdict,
  type Wait,
} from '@throughline/backstage-plugin-common';
import { oneLine } from '../Terminal';

export const toSecond = (time: string): string => time.replace(/\.\d+Z$/, 'Z');

const because = (reason: string | undefined) =>
  reason ? `: ${oneLine(reason)}` : '';

function describeWait({ message, until }: Wait): string {
  // Most messages name the time themselves, in the operator's zone.
  const end =
    until && !message.includes(' until ') ? ` (until ${toSecond(until)})` : '';
  return plainNames(oneLine(message)).replace(/\.$/, '') + end;
}

export const describeWaits = (waits: Wait[]): string =>
  waits.map(describeWait).join('; ');

export const describeVerdict = ({ by, time, reason }: Verdict): string =>
  `${plainNames(by)} at ${toSecond(time)}${because(reason)}`;

const CONSENT = {
  stated: ' (stated in the context)',
  confirmed: ' (confirmed)',
};

export const describeRemoval = ({ message, consent }: ReleaseRemoval): string =>
  message + (consent ? CONSENT[consent] : '');

/** A heading, and a line for each removal, wait and approval. */
export function describePending(
  {
    release,
    requestedBy,
    reason,
    waitingFor,
    approvals,
    removals = [],
  }: PendingPromotion,
  stage: string,
): string[] {
  return [
    `Release ${release} waits to enter ${stage}${requestedBy ? `, as ${plainNames(requestedBy)} asked` : ''}${because(reason)}`,
    ...removals.map(removal => `  ${describeRemoval(removal)}`),
    ...waitingFor.map(wait => `  ${describeWait(wait)}`),
    ...approvals.map(approval => `  Approved by ${describeVerdict(approval)}`),
  ];
}

/** How and why a rollout came to start. */
export function describeDecision({ decision }: Rollout): string {
  if (!decision) return '-';
  const { approvals = [], takeOver, reason } = decision;
  const parts = [
    describeKind(decision),
    approvals.length > 0 &&
      `approved by ${approvals.map(({ by }) => plainNames(by)).join(' and ')}`,
    takeOver && 'taking over',
  ];
  return parts.filter(Boolean).join(', ') + because(reason);
}

function describeKind({
  kind,
  rolledBack,
  restart,
  bypassed = [],
}: Decision): string {
  if (kind === 'redeploy' && restart) return 'restart';
  if (rolledBack !== undefined) return `${kind} from release ${rolledBack}`;
  return bypassed.length > 0 ? `${kind} of ${bypassed.join(' and ')}` : kind;
}
