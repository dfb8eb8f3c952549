import type { Attributes } from '@throughline/backstage-plugin-common';
import {
  eventsOfContainer,
  sandboxTroubleOf,
  type ContainerEvents,
  type Event,
} from './podEvents';
import type { ContainerRecord, PodRecord, Trouble } from './PodRecord';

/** One stretch of a pod's start. It begins where the one before has ended. The times are the cluster's. */
export interface Part {
  kind: 'schedule' | 'prepare' | 'pull' | 'init' | 'start' | 'ready' | 'run';
  name: string;
  container?: ContainerRecord;
  /** It began no earlier. */
  notBefore?: number;
  /** Absent if it had not ended when the wait did. */
  endedAt?: number;
  /** Its length, where that is known better than its ends are. */
  exactMs?: number;
  trouble?: Trouble;
  /** What it was waiting for, if it had not ended. */
  waitedFor?: string;
  attributes?: Partial<Attributes>;
}

type Told = ContainerRecord & { events: ContainerEvents };

/** The stretches that a pod had begun by `until`. `countsCrashes`: a pod that is ready again after one has failed. */
export function partsOf(
  pod: PodRecord,
  events: Event[],
  { until, countsCrashes }: { until: number; countsCrashes: boolean },
): Part[] {
  const schedule: Part = {
    kind: 'schedule',
    name: 'schedule',
    endedAt: pod.scheduledAt,
    waitedFor: 'a node',
  };
  if (pod.scheduledAt === undefined)
    return [{ ...schedule, trouble: pod.trouble }];

  const containers = pod.containers.map(container => ({
    ...container,
    // What its status tells of had happened in time, whatever its node's clock says.
    events: eventsOfContainer(
      events,
      container.name,
      container.startedAt || container.trouble || pod.doneAt ? Infinity : until,
    ),
  }));
  const parts = [schedule];
  const prepare = prepareOf(containers, events, until);
  if (prepare) parts.push(prepare);
  const isStuck = () =>
    parts.some(({ endedAt, trouble }) => endedAt === undefined || trouble);
  for (const container of containers)
    // The kubelet goes on to the next container when one cannot start, unless that is an init container.
    if (!isStuck() || hasBegun(container))
      parts.push(...partsOfContainer(container, pod));
  if (pod.goal === 'pull') return parts;

  const failure = containers
    .filter(({ role }) => role !== 'init')
    .map(({ trouble, crash }) =>
      trouble?.at === 'run' ? trouble : (countsCrashes && crash) || undefined,
    )
    .find(Boolean);
  if (failure || !isStuck()) parts.push(lastPartOf(pod, containers, failure));
  return parts;
}

function hasBegun({ startedAt, trouble, events }: Told): boolean {
  return Boolean(startedAt ?? trouble ?? firstWordOf(events));
}

function firstWordOf({
  pullingAt,
  pulled,
  presentAt,
}: ContainerEvents): number | undefined {
  return pullingAt ?? (pulled && pulled.at - pulled.totalMs) ?? presentAt;
}

/** Volumes and the network come before the first image, and only events tell when that was looked for. */
function prepareOf(
  containers: Told[],
  events: Event[],
  until: number,
): Part | undefined {
  const part: Part = { kind: 'prepare', name: 'prepare' };
  const [first] = containers;
  if (first && hasBegun(first)) {
    const endedAt = firstWordOf(first.events);
    return endedAt === undefined ? undefined : { ...part, endedAt };
  }
  const trouble = sandboxTroubleOf(events, until);
  return trouble && { ...part, trouble };
}

function partsOfContainer(container: Told, pod: PodRecord): Part[] {
  const { name, role, trouble, events, finishedAt } = container;
  const pull = pullOf(container);
  const parts = pull ? [pull] : [];
  if (pod.goal === 'pull' || (pull && pull.endedAt === undefined)) return parts;
  const attributes = {
    'throughline.image.present':
      events.presentAt === undefined ? undefined : true,
    'k8s.container.restart_count': container.restarts,
  };
  if (role === 'init')
    return parts.concat({
      kind: 'init',
      name: `init ${name}`,
      container,
      endedAt: trouble && pod.goal === 'ready' ? undefined : finishedAt,
      trouble,
      waitedFor: `init container ${name}`,
      attributes,
    });
  // After two restarts, only an event still tells of the first start.
  const startedAt =
    container.startedAt &&
    Math.min(container.startedAt, events.startedAt ?? Infinity);
  return parts.concat({
    kind: 'start',
    name: `start ${name}`,
    container,
    endedAt: startedAt ?? finishedAt,
    trouble: trouble?.at === 'start' ? trouble : undefined,
    waitedFor: `container ${name} to start`,
    attributes,
  });
}

function pullOf(container: Told): Part | undefined {
  const { image, trouble, startedAt, events } = container;
  const { pullingAt, pulled, pullError } = events;
  const part: Part = {
    kind: 'pull',
    name: `pull ${image}`,
    container,
    notBefore: pullingAt,
    waitedFor: `image ${image}`,
  };
  if (trouble?.at === 'pull') {
    const message = pullError
      ? `cannot pull image ${image}: ${pullError}`
      : trouble.message;
    return { ...part, trouble: { type: trouble.type, message } };
  }
  if (!pulled) {
    if (pullingAt === undefined) return undefined;
    return { ...part, endedAt: startedAt ?? (trouble && pullingAt) };
  }
  const { at, ms, totalMs, bytes } = pulled;
  // The message times only the try that worked, and the span holds those before it too.
  const isWhole = pullError === undefined && totalMs > 0;
  return {
    ...part,
    notBefore: isWhole ? Math.max(pullingAt ?? 0, at - totalMs) : pullingAt,
    endedAt: at,
    exactMs: isWhole ? totalMs : undefined,
    attributes: {
      'throughline.image.pull_seconds': totalMs > 0 ? ms / 1000 : undefined,
      'throughline.image.queued_seconds':
        totalMs > 0 ? (totalMs - ms) / 1000 : undefined,
      'throughline.image.bytes': bytes,
    },
  };
}

function lastPartOf(
  pod: PodRecord,
  containers: Told[],
  trouble: Trouble | undefined,
): Part {
  if (pod.goal === 'end')
    return {
      kind: 'run',
      name: 'run',
      endedAt: pod.doneAt,
      trouble,
      waitedFor: 'its containers to end',
    };
  const probed = containers.find(({ events }) => events.failedProbe);
  return {
    kind: 'ready',
    name: 'ready',
    endedAt: trouble ? undefined : pod.doneAt,
    trouble,
    waitedFor: probed
      ? `the ${probed.events.failedProbe?.toLowerCase()} probe of container ${probed.name}, which had failed`
      : 'its containers to be ready',
  };
}
