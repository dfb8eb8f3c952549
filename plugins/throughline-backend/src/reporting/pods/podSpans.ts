import type {
  Attributes,
  StepState,
} from '@throughline/backstage-plugin-common';
import { FIRST_POD_POSITION } from '../../model/tracing/inTreeOrder';
import { defined, SPAN_STATUS } from '../../model/tracing/spans';
import { digest } from '../../runtime/digest';
import type { EndedSpan } from '../telemetry/spans/toReadableSpan';
import { isFailing } from './choosePods';
import { partsOf, type Part } from './partsOf';
import { placeParts, within, type Period } from './placeParts';
import type { Event } from './podEvents';
import type { PodLetter } from './PodLetter';
import type { ContainerRecord, PodRecord, Trouble } from './PodRecord';

/** For each pod. Past it, the shortest pulls and starts are left out. */
export const MAX_PARTS = 24;

const OWNER_ATTRIBUTES: Partial<Record<string, string>> = {
  ReplicaSet: 'k8s.replicaset.name',
  StatefulSet: 'k8s.statefulset.name',
  DaemonSet: 'k8s.daemonset.name',
  Job: 'k8s.job.name',
};

interface Ending {
  state: StepState;
  message?: string;
  type?: string;
}

/** A pod's span, and then its children. `rank` is its place among the letter's pods. */
export function podSpans(
  letter: PodLetter,
  pod: PodRecord,
  events: Event[],
  rank = 0,
): EndedSpan[] {
  const { traceId, outcome, from, until, aheadMs } = letter;
  const parts = partsOf(pod, events, {
    until: until + aheadMs,
    countsCrashes: outcome === 'Failed',
  });
  const { whole, periods } = placeParts(
    pod,
    parts,
    letter,
    letter.madeAt !== undefined &&
      !letter.onlyFailing &&
      Boolean(pod.traceparent?.includes(traceId)),
  );
  // A canary's pod that has served, and then fails, has a span for each.
  const hasFailed = outcome === 'Failed' && isFailing(pod, letter);
  const idOf = (...path: string[]) =>
    digest([traceId, pod.uid, hasFailed, ...path]).slice(0, 16);
  const toSpan = (
    name: string,
    period: Period,
    { state, message, type }: Ending,
    attributes: Partial<Attributes>,
  ) => {
    const shown = within(period, { from, to: until });
    return {
      traceId,
      name,
      startedAt: shown.from,
      endedAt: shown.to,
      status: SPAN_STATUS[state] ?? 'unset',
      statusMessage: message,
      attributes: {
        ...letter.attributes,
        ...defined({
          ...podAttributes(pod),
          ...attributes,
          'throughline.state': state,
          'error.type': type,
          'throughline.uncut_seconds':
            period.from < from ? (period.to - period.from) / 1000 : undefined,
        }),
      },
      links: [],
    };
  };

  const all = parts.map((part, index) => ({
    part,
    period: periods[index],
    ending: endingOf(part, pod, outcome),
  }));
  const endings = all.map(({ ending }) => ending);
  const ending =
    (pod.trouble && failed(pod.trouble)) ??
    endings.find(({ type }) => type) ??
    endings.find(({ state }) => state !== 'Succeeded') ??
    (pod.doneAt === undefined ? { state: outcome } : { state: 'Succeeded' });
  const position = FIRST_POD_POSITION + rank * (MAX_PARTS + 1);
  return [
    {
      ...toSpan(`pod ${pod.name}`, whole, ending, {
        'throughline.span.kind': 'pod',
      }),
      spanId: idOf(),
      parentSpanId: letter.parentSpanId,
      position,
    },
    ...weightiest(all).map(({ part, period, ending: own }, index) => ({
      ...toSpan(part.name, period, own, {
        'throughline.span.kind': `pod-${part.kind}`,
        ...(part.container && containerAttributes(part.container)),
        ...part.attributes,
      }),
      spanId: idOf(part.kind, part.container?.name ?? ''),
      parentSpanId: idOf(),
      position: position + 1 + index,
    })),
  ];
}

function failed({ type, message }: Trouble): Ending {
  return { state: 'Failed', type, message: `the pod ${message}` };
}

function endingOf(part: Part, pod: PodRecord, outcome: StepState): Ending {
  const isOpen = part.endedAt === undefined;
  const trouble = part.trouble ?? (isOpen ? pod.trouble : undefined);
  if (trouble) return failed(trouble);
  if (!isOpen) return { state: 'Succeeded' };
  const message = `still waiting for ${part.waitedFor}`;
  if (outcome !== 'Succeeded') return { state: outcome, message };
  // A step gives up on a slow pull probe. Any other pod had got there, though no watch had seen that yet.
  return pod.goal === 'pull'
    ? { state: 'Aborted', message }
    : { state: outcome };
}

function weightiest<T extends { period: Period; ending: Ending; part: Part }>(
  all: T[],
): T[] {
  const weightOf = ({ part, period, ending }: T) =>
    !part.container || ending.state !== 'Succeeded'
      ? Number.MAX_SAFE_INTEGER
      : period.to - period.from;
  const kept = all
    .toSorted((a, b) => weightOf(b) - weightOf(a))
    .slice(0, MAX_PARTS);
  return all.filter(each => kept.includes(each));
}

function podAttributes(pod: PodRecord): Partial<Attributes> {
  const ownerKey = pod.owner && OWNER_ATTRIBUTES[pod.owner.kind];
  return {
    'k8s.pod.name': pod.name,
    'k8s.pod.uid': pod.uid,
    'k8s.node.name': pod.node,
    ...(ownerKey && { [ownerKey]: pod.owner?.name }),
  };
}

function containerAttributes({ name, image }: ContainerRecord): Attributes {
  return {
    'k8s.container.name': name,
    'container.image.name': image.split('@')[0].replace(/:[^:/]*$/, ''),
    'throughline.image': image,
  };
}
