import {
  isFinished,
  type StageWhereabouts,
} from '@throughline/backstage-plugin-common';
import type { Store } from '../../database/Store';
import { readPast, type Past } from '../../engine/promotion/readPast';
import type { Release } from '../../model/releases/types';
import { lastArrival } from '../../model/rollouts/chooseRollback';
import type { StageKey } from '../../model/stages';
import { optionalIso } from '../../runtime/time';
import type { Ancestry } from './Ancestry';

const SUCCESSES = 1_000;
/** How many of a stage's past releases the Git host is asked about, to tell since when it has run a commit. */
const QUESTIONS = 5;

/** Whether a stage runs a commit, by what its cluster was last seen to have. */
export async function placeInStage(
  store: Store,
  key: StageKey,
  releases: Map<number, Release>,
  ancestry: Ancestry,
): Promise<StageWhereabouts> {
  const holds = async (id: number | undefined) => {
    const release = releases.get(id ?? 0);
    return release ? ancestry.holds(release) : false;
  };
  const past = await readPast(store, key);
  const ids = runningReleases(past);
  const answers: boolean[] = [];
  for (const id of ids) answers.push(await holds(id));
  const only = ids.length === 1 ? releases.get(ids[0] ?? 0) : undefined;
  const place = { name: key.stage, release: only?.id };
  const runs = only ? `release ${only.id}` : 'several releases';
  const stale = past.running?.stale
    ? ', as last seen before its cluster became unreadable'
    : '';

  if (ids.length > 0 && answers.every(Boolean)) {
    const since = await runningSince(store, key, past, releases, ancestry);
    const lacking = only ? await ancestry.lacking(only) : [];
    const but =
      lacking.length > 0
        ? `, but ${new Intl.ListFormat('en').format(lacking)} ${lacking.length === 1 ? 'is' : 'are'} built from a commit without it`
        : '';
    return {
      ...place,
      running: true,
      since: optionalIso(since),
      lacking: lacking.length > 0 ? lacking : undefined,
      reason: `Runs it in ${runs}${stale}${but}`,
    };
  }

  const absent = { ...place, running: false };
  const [newest] = past.attempts;
  if (newest && newest.state !== 'Succeeded' && (await holds(newest.release))) {
    const isLive = !isFinished(newest.state);
    const partly =
      answers.includes(true) || (isLive && newest.reach === 'arrived');
    return {
      ...absent,
      partly: partly || undefined,
      reason: `Release ${newest.release} holds it, and ${isLive ? 'is rolling out' : 'did not succeed here'}`,
    };
  }
  if (answers.includes(true))
    return { ...absent, partly: true, reason: 'Only some workloads run it' };
  if (ids.includes(undefined) && (await holds(newest?.release)))
    return {
      ...absent,
      reason: `Release ${newest.release} holds it, but the cluster does not run that release as it was deployed`,
    };
  for (const { release } of await store.line.of(key))
    if (await holds(release))
      return {
        ...absent,
        reason: `Release ${release} holds it, and waits to enter`,
      };
  const left = newest?.decision?.rolledBack;
  if (await holds(left))
    return {
      ...absent,
      reason: `Release ${left} holds it, and was rolled back`,
    };
  return {
    ...absent,
    reason:
      ids.length > 0
        ? `Runs ${runs}, without it${stale}`
        : 'Runs no release yet',
  };
}

/** Undefined if that lies too far back among releases whose commits were never read. */
async function runningSince(
  store: Store,
  key: StageKey,
  past: Past,
  releases: Map<number, Release>,
  ancestry: Ancestry,
): Promise<number | undefined> {
  const filter = { ...key, state: 'Succeeded' as const };
  let since: number | undefined;
  let asked = 0;
  for (const success of await store.rollouts.list(filter, SUCCESSES)) {
    const release = releases.get(success.release);
    if (!release) break;
    if (ancestry.known(release) === undefined && ++asked > QUESTIONS)
      return undefined;
    if (!(await ancestry.holds(release))) break;
    since = success.finishedAt;
  }
  return since ?? lastArrival(past)?.finishedAt;
}

/** Each once. Undefined stands for a workload that is between releases, or runs none. */
function runningReleases(past: Past): Array<number | undefined> {
  const { running } = past;
  const arrival = lastArrival(past);
  // What was seen before a success may only trail it, and a look that shows no workload is no evidence.
  const isOutdated =
    arrival?.state === 'Succeeded' &&
    (running?.seenAt ?? 0) < (arrival.finishedAt ?? 0);
  if (!running || running.workloads.length === 0 || isOutdated)
    return past.attempts
      .filter(({ state }) => state === 'Succeeded')
      .slice(0, 1)
      .map(({ release }) => release);
  return running.release === undefined
    ? [...new Set(running.workloads.map(({ release }) => release))]
    : [running.release];
}
