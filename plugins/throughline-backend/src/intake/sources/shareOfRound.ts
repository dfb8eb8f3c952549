import { createHash } from 'node:crypto';

/** The apps of one branch, or else one app. */
export interface PollGroup {
  key: string;
  names: string[];
  /** One of its apps has never been read, so a download follows the look-up. */
  isNew: boolean;
}

/** Of a host's allowance: what known branches may take, and what new ones get however many those are. */
const SHARE = { known: 0.75, new: 0.25 };

export function requestsOf({ isNew }: PollGroup): number {
  return isNew ? 2 : 1;
}

/**
 * The groups of one host that a round polls, if it may send this many requests. With too many, they take turns by the
 * round's number, so that replicas and restarts need no memory of whose turn it is.
 * `missed`: how many later rounds it stands in for.
 */
export function shareOfRound(
  groups: PollGroup[],
  requests: number,
  round: number,
  missed: number,
): PollGroup[] {
  const known = groups.filter(({ isNew }) => !isNew);
  const turns = Math.ceil(known.length / (requests * SHARE.known));
  const roundsUntilTurn = ({ key }: PollGroup) =>
    (numberOf(key) + turns - (round % turns)) % turns;
  const due =
    turns <= 1
      ? known
      : known.filter(group => roundsUntilTurn(group) <= missed);
  const left = Math.max(requests - due.length, requests * SHARE.new);
  const fresh = groups.filter(({ isNew }) => isNew);
  return [...fresh.slice(0, Math.ceil(left / 2)), ...due];
}

function numberOf(key: string): number {
  return createHash('sha256').update(key).digest().readUInt32BE();
}
