import { DEPTH, type Scale } from './Scale';
import type { Released, Track } from './types';

/** One followed image or chart, as it stands now. */
export interface Followed {
  name: string;
  group?: string;
  scale: Scale;
  track: Track;
  /** Latest first. Absent if the listing failed. */
  listed?: string[];
  /** Newest first. */
  history: Released[];
}

/**
 * Takes a listing in. A candidate waits to be released only if it has arrived since the last listing, no release has had
 * it, and it is later than what is released. So what a person has gone back from is never brought back.
 */
export function takeListing(followed: Followed, release: number): Track {
  const { scale, track, listed, history } = followed;
  if (!listed) return track;
  const bar = barOf(followed);
  const waited = wasOverruled(followed) ? [] : track.waiting;
  const waiting = listed.filter(
    candidate =>
      (waited.includes(candidate) || hasArrived(followed, candidate)) &&
      !history.some(each => each.candidate === candidate) &&
      !(scale.compare(candidate, bar) <= 0),
  );
  const [latest] = listed;
  return {
    rule: track.rule,
    warning: track.warning,
    known: scale.latestOf([...listed, ...(track.known ?? [])]),
    waiting,
    latest,
    release,
    reason: waiting.includes(latest)
      ? undefined
      : explainPassedOver(followed, latest),
  };
}

/** By name, what to release now. The members of a group get the latest version that each of them has. */
export function pick(all: Followed[]): Map<string, string> {
  const picks = new Map<string, string>();
  const groups = Map.groupBy(all, ({ name, group }) =>
    group === undefined ? `alone ${name}` : group,
  );
  for (const members of groups.values()) {
    if (members.some(({ listed }) => !listed)) continue;
    const [{ scale, name, track }] = members;
    if (members.length === 1) {
      if (track.waiting.length > 0) picks.set(name, track.waiting[0]);
      continue;
    }
    const version = members
      .flatMap(each => each.track.waiting.map(one => each.scale.versionOf(one)))
      .sort((a, b) => scale.compareVersions(b, a))
      .find(one => members.every(each => offerOf(each, one)));
    for (const member of version ? members : []) {
      const offer = offerOf(member, version);
      if (offer && member.track.waiting.includes(offer))
        picks.set(member.name, offer);
    }
  }
  return picks;
}

/** Why a candidate that waits is not among the picks. */
export function explainUnmatched(
  { group, scale, track }: Followed,
  all: Followed[],
): string | undefined {
  const [candidate] = track.waiting;
  const lacking = all
    .filter(each => group !== undefined && each.group === group)
    .filter(each => !offerOf(each, scale.versionOf(candidate)))
    .map(({ name }) => name);
  return candidate && lacking.length > 0
    ? `${candidate} waits for the same version of ${lacking.join(', ')}`
    : undefined;
}

/** What came before a candidate that is released has been passed over. */
export function afterRelease(
  { scale, track }: Followed,
  picked: string,
): Track {
  const waiting = track.waiting.filter(one => scale.compare(one, picked) > 0);
  return {
    ...track,
    waiting,
    reason: waiting[0] && track.reason,
    warning: undefined,
  };
}

/** What a member of a group has of a version: a candidate that waits, or the one that is released. */
function offerOf(
  { scale, track, history }: Followed,
  version: string | undefined,
): string | undefined {
  const current = history.find(({ setback }) => !setback)?.candidate;
  return [...track.waiting, current].find(
    one => scale.compareVersions(scale.versionOf(one), version) === 0,
  );
}

/** What a candidate must be later than. A version that was only rolled back counts, since a later stage may still run it. */
function barOf({ scale, history }: Followed): string | undefined {
  return history.find(
    ({ candidate, setback }) =>
      setback !== 'rejected' && scale.versionOf(candidate),
  )?.candidate;
}

function hasArrived(
  { scale, track: { known }, history }: Followed,
  candidate: string,
): boolean {
  // With no earlier listing, all up to the latest version that was ever released has had its turn.
  if (!known)
    return !history.some(
      ({ candidate: past }) =>
        scale.accepts(past) && scale.compare(candidate, past) <= 0,
    );
  const isForgotten =
    known.length === DEPTH && scale.compare(candidate, known.at(-1)) <= 0;
  return !isForgotten && !known.includes(candidate);
}

/** Whether someone has released an earlier or an unrelated version since the last listing. */
function wasOverruled({ scale, track, history }: Followed): boolean {
  return history.some((now, index) => {
    const before = history.at(index + 1);
    return (
      now.release > (track.release ?? Infinity) &&
      !now.byFollowing &&
      before !== undefined &&
      !before.setback &&
      before.candidate !== now.candidate &&
      !(scale.compare(now.candidate, before.candidate) > 0)
    );
  });
}

function explainPassedOver(
  followed: Followed,
  latest: string,
): string | undefined {
  const { scale, history } = followed;
  const past = history.find(({ candidate }) => candidate === latest);
  if (past?.setback)
    return `${latest} was ${past.setback.replace('-', ' ')}, and is not picked again`;
  if (past && past === history[0]) return undefined;
  if (past)
    return `${latest} was in release ${past.release}, and a later release has replaced it`;
  const bar = barOf(followed);
  return scale.compare(latest, bar) <= 0
    ? `${latest} is not later than ${bar}, which has been released`
    : `${latest} was passed over, and is released only on request`;
}
