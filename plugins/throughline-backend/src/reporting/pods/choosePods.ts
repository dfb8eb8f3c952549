import { ANNOTATION_TRACEPARENT } from '@throughline/backstage-plugin-common';
import type { Pod } from '../../model/objects';
import type { PodGroup } from '../../model/tracing/podGroups';
import type { PodSearch } from './PodLetter';
import { hasCrashed, isTroubled, recordOf, type PodRecord } from './PodRecord';

/** For each workload, task, hook and step of a canary. */
export const MAX_PODS = 3;

/** The step's pods among these. `isPartial`: it may have had more. */
export function findPods(
  search: PodSearch,
  pods: Pod[],
): { found: PodRecord[]; isPartial: boolean } {
  const { groups, stamp } = search;
  if (stamp) {
    const own = pods.filter(pod => stampOf(pod) === stamp);
    return {
      found: own.map(pod => recordOf(pod)),
      isPartial: own.length === 0,
    };
  }
  const members = groups.map(group => pods.filter(pod => isMember(pod, group)));
  return {
    found: groups.flatMap((group, index) =>
      members[index]
        .map(pod => recordOf(pod, group.onlyPulls))
        .filter(record => wasAwaited(record, group, search)),
    ),
    isPartial: groups.some(({ count }, index) => members[index].length < count),
  };
}

/** Those that explain the time: the failing ones, then those that were still on their way, then the slowest. */
export function choosePods(
  records: PodRecord[],
  search: Pick<PodSearch, 'outcome' | 'until' | 'aheadMs'>,
): PodRecord[] {
  const rank = (record: PodRecord) =>
    isFailing(record, search) ? 2 : Number(record.doneAt === undefined);
  const lasted = ({ createdAt, doneAt }: PodRecord) =>
    (doneAt ?? search.until + search.aheadMs) - createdAt;
  return records
    .toSorted(
      (a, b) =>
        rank(b) - rank(a) ||
        lasted(b) - lasted(a) ||
        a.name.localeCompare(b.name),
    )
    .slice(0, MAX_PODS);
}

/** A pod with no readiness probe is ready between its crashes. */
export function isFailing(
  record: PodRecord,
  { outcome }: Pick<PodSearch, 'outcome'>,
): boolean {
  return isTroubled(record) || (outcome === 'Failed' && hasCrashed(record));
}

/** Whether the pod may have been further, when the wait ended, than its record says. */
export function mayHaveMoved(
  record: PodRecord,
  outcome: PodSearch['outcome'],
): boolean {
  return (
    record.doneAt === undefined &&
    (outcome === 'Succeeded' || !isTroubled(record))
  );
}

/** Adds to what the watches had when the wait ended. They may have trailed, but what a pod did afterwards is left out. */
export function withLater(
  known: PodRecord[],
  later: PodRecord[],
  { outcome, until, aheadMs }: PodSearch,
): PodRecord[] {
  const records = new Map(known.map(record => [record.uid, record]));
  for (const record of later) {
    const before = records.get(record.uid);
    const { createdAt, doneAt = Infinity } = record;
    const isNews = before
      ? mayHaveMoved(before, outcome) &&
        (outcome === 'Succeeded' || doneAt <= until + aheadMs)
      : createdAt <= until + aheadMs;
    if (isNews) records.set(record.uid, record);
  }
  return [...records.values()];
}

function stampOf({ metadata }: Pod): string | undefined {
  return metadata.annotations?.[ANNOTATION_TRACEPARENT];
}

/** By its owner too, since selectors may overlap. A ReplicaSet is named as its workload, followed by a hash. */
function isMember(pod: Pod, group: PodGroup): boolean {
  const { ownerReferences = [], labels = {}, deletionTimestamp } = pod.metadata;
  return (
    ownerReferences.some(({ kind, name }) =>
      kind === 'ReplicaSet'
        ? ['Deployment', 'Rollout'].includes(group.kind) &&
          name.slice(0, name.lastIndexOf('-')) === group.name
        : kind === group.kind && name === group.name,
    ) &&
    Object.entries(group.labels).every(
      ([key, value]) => labels[key] === value,
    ) &&
    (!group.traceparent || stampOf(pod) === group.traceparent) &&
    // It may be one of those that the new pods replace.
    (Boolean(group.isExact) || !deletionTimestamp)
  );
}

function wasAwaited(
  record: PodRecord,
  { isExact }: PodGroup,
  search: PodSearch,
): boolean {
  if (search.onlyFailing) return isFailing(record, search);
  if (!search.sharesStamp && record.traceparent?.includes(search.traceId))
    return true;
  const since = Math.floor((search.since + search.aheadMs) / 1000) * 1000;
  const { createdAt, doneAt = Infinity } = record;
  // A retry waits for the pods that an earlier rollout made.
  return (isExact ? doneAt : createdAt) >= since;
}
