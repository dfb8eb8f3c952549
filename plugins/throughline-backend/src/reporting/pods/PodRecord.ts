import { ANNOTATION_TRACEPARENT } from '@throughline/backstage-plugin-common';
import {
  containersOf,
  describeContainerTrouble,
  IMAGE_TROUBLE,
  type ContainerStatus,
} from '../../kubernetes/podTrouble';
import { quoted } from '../../kubernetes/startFaults';
import type { Pod } from '../../model/objects';

// These wait in the outbox, and are read after an upgrade: add only optional fields.

/** Never a container's own words, nor a runtime's that could quote its command. */
export interface Trouble {
  /** Kubernetes' word for it, such as `ImagePullBackOff`. */
  type: string;
  message: string;
}

export interface ContainerRecord {
  name: string;
  image: string;
  /** A sidecar is an init container that goes on running. */
  role: 'init' | 'sidecar' | 'main';
  /** Of the earliest run that its status still tells of. */
  startedAt?: number;
  /** Unless it is to be restarted. */
  finishedAt?: number;
  restarts: number;
  /** What keeps it from getting on, and how far it has come. */
  trouble?: Trouble & { at: 'pull' | 'start' | 'run' };
  /** How its last run ended badly, though it runs again. */
  crash?: Trouble;
}

/** What a pod's status says of its start. The times are in the cluster's clocks, cut to whole seconds. */
export interface PodRecord {
  name: string;
  uid: string;
  node?: string;
  owner?: { kind: string; name: string };
  traceparent?: string;
  /** What it is waited for to do. */
  goal: 'ready' | 'end' | 'pull';
  createdAt: number;
  scheduledAt?: number;
  /** When its node took it up, by that node's clock. */
  admittedAt?: number;
  /** When it reached its goal. */
  doneAt?: number;
  /** It cannot be scheduled, or its node has ended it. */
  trouble?: Trouble;
  /** In the order in which the kubelet starts them. */
  containers: ContainerRecord[];
}

/** A container that could not start has a time of 1970. */
export function timeOf(text: string | undefined | null): number | undefined {
  return Date.parse(text ?? '') || undefined;
}

export function recordOf(pod: Pod, onlyPulls = false): PodRecord {
  const { metadata, spec, status } = pod;
  const since = (type: string) =>
    timeOf(
      status?.conditions?.find(
        each => each.type === type && each.status === 'True',
      )?.lastTransitionTime,
    );
  const lasting = (spec?.restartPolicy ?? 'Always') === 'Always';
  const statuses = containersOf(pod);
  const containers = [
    ...(spec?.initContainers ?? []),
    ...(spec?.containers ?? []),
  ].map((container, index): ContainerRecord => {
    const { name, image = '', restartPolicy } = container;
    const early = restartPolicy === 'Always' ? 'sidecar' : 'init';
    const role = index < (spec?.initContainers?.length ?? 0) ? early : 'main';
    const own = statuses.find(each => each.name === name);
    return { name, image, role, restarts: 0, ...(own && runOf(own, role)) };
  });
  const createdAt = timeOf(metadata.creationTimestamp) ?? 0;
  const owner = metadata.ownerReferences?.find(each => each.controller);
  const record: PodRecord = {
    name: metadata.name,
    uid: metadata.uid,
    node: spec?.nodeName,
    owner: owner && { kind: owner.kind, name: owner.name },
    traceparent: metadata.annotations?.[ANNOTATION_TRACEPARENT],
    goal: lasting ? 'ready' : 'end',
    createdAt,
    scheduledAt:
      since('PodScheduled') ?? (spec?.nodeName ? createdAt : undefined),
    admittedAt: timeOf(status?.startTime),
    doneAt: lasting ? since('Ready') : endOf(containers),
    trouble: troubleOf(pod),
    containers,
  };
  return onlyPulls ? asPullProbe(record) : record;
}

export function isTroubled({ trouble, containers }: PodRecord): boolean {
  return Boolean(trouble) || containers.some(each => each.trouble);
}

export function hasCrashed({ containers }: PodRecord): boolean {
  return containers.some(each => each.crash);
}

function endOf(containers: ContainerRecord[]): number | undefined {
  const ends = containers
    .filter(({ role }) => role === 'main')
    .map(({ finishedAt }) => finishedAt ?? Infinity);
  const last = Math.max(...ends);
  return Number.isFinite(last) ? last : undefined;
}

function troubleOf({ status }: Pod): Trouble | undefined {
  const refusal = status?.conditions?.find(
    each => each.type === 'PodScheduled' && each.status === 'False',
  );
  if (refusal)
    return {
      type: refusal.reason ?? 'Unschedulable',
      message: `cannot be scheduled: ${quoted(refusal.message ?? refusal.reason ?? '')}`,
    };
  return status?.reason
    ? {
        type: status.reason,
        message: `was ended by its node (${status.reason})`,
      }
    : undefined;
}

function runOf(
  status: ContainerStatus,
  role: ContainerRecord['role'],
): Partial<ContainerRecord> {
  const { name, state, lastState, restartCount } = status;
  const startedAt =
    timeOf(lastState?.terminated?.startedAt) ??
    timeOf((state?.running ?? state?.terminated)?.startedAt);
  const exit = state?.terminated ?? lastState?.terminated;
  const badExit = exit?.exitCode
    ? {
        type: exit.reason ?? 'Error',
        message: `has container ${name}, which ${describeExit(exit)}`,
      }
    : undefined;
  const run = {
    startedAt,
    finishedAt: timeOf(state?.terminated?.finishedAt),
    restarts: restartCount,
  };
  // A sidecar is stopped when the others have ended.
  if (role === 'sidecar' && state?.terminated && restartCount === 0) return run;

  const type = state?.waiting?.reason ?? exit?.reason ?? 'Error';
  const message = describeContainerTrouble(status);
  const trouble = message ? { type, message } : state?.terminated && badExit;
  if (!trouble) return { ...run, crash: role === 'init' ? undefined : badExit };
  const before = IMAGE_TROUBLE.includes(type) ? 'pull' : 'start';
  return { ...run, trouble: { ...trouble, at: startedAt ? 'run' : before } };
}

function describeExit(exit: { reason?: string; exitCode: number }): string {
  if (exit.reason === 'OOMKilled') return 'ran out of memory (OOMKilled)';
  return exit.reason === 'StartError'
    ? 'could not start (StartError)'
    : `exited with code ${exit.exitCode}`;
}

/** That its containers cannot start is meant to be. */
function asPullProbe(record: PodRecord): PodRecord {
  const havePulled = record.containers.every(
    ({ startedAt, trouble }) => startedAt || trouble?.at === 'start',
  );
  return {
    ...record,
    goal: 'pull',
    doneAt: havePulled ? (record.doneAt ?? record.scheduledAt) : undefined,
    containers: record.containers.map(container => ({
      ...container,
      trouble: container.trouble?.at === 'pull' ? container.trouble : undefined,
    })),
  };
}
