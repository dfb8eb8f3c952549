import { quoted } from '../../kubernetes/startFaults';
import type { ObjectOf } from '../../model/objects';
import { timeOf, type Trouble } from './PodRecord';

export type Event = ObjectOf<'Event'>;

export interface Pulled {
  at: number;
  /** The pull itself. */
  ms: number;
  /** With its wait for the node's other pulls. */
  totalMs: number;
  bytes?: number;
}

/** What the kubelet has said of one container's first start. Any part may have been dropped, or have expired. */
export interface ContainerEvents {
  pullingAt?: number;
  pulled?: Pulled;
  /** When it found that the node has the image, and pulled nothing. */
  presentAt?: number;
  /** The registry's last answer to a pull that failed. */
  pullError?: string;
  startedAt?: number;
  /** `Readiness` or `Startup`. Not its output, which the container writes. */
  failedProbe?: string;
}

const UNIT_MS: Record<string, number> = {
  h: 3_600_000,
  m: 60_000,
  s: 1_000,
  ms: 1,
  µs: 1e-3,
  ns: 1e-6,
};
/** Past ten similar events, the kubelet keeps one with the latest's message, behind these words. */
const COMBINED = '(combined from similar events): ';

/** Reads a duration as Go prints it, such as `1m2.5s` or `340ms`. */
export function parseGoDuration(text: string): number | undefined {
  const parts = [
    ...text.matchAll(/(\d{1,12}(?:\.\d{1,9})?)(ms|µs|ns|h|m|s)/gy),
  ];
  if (parts.length === 0 || parts.map(([all]) => all).join('') !== text)
    return undefined;
  return Math.round(
    parts.reduce((sum, [, n, unit]) => sum + Number(n) * UNIT_MS[unit], 0),
  );
}

/** `until`: what first happened after that is left out. */
export function eventsOfContainer(
  events: Event[],
  name: string,
  until: number,
): ContainerEvents {
  const own = inOrder(events, until).filter(({ event }) =>
    event.involvedObject.fieldPath?.endsWith(`{${name}}`),
  );
  const all = (reason: string, pattern = /^/) =>
    own.filter(each => each.event.reason === reason && pattern.test(each.text));
  const pullingAt = all('Pulling').at(0)?.at;
  const fetched = all('Pulled', /^Successfully pulled image /).at(0);
  const presentAt = all('Pulled', /already present on machine/).at(0)?.at;
  const pullError = all('Failed', /^Failed to pull image /).at(-1)?.text;
  return {
    pullingAt,
    pulled: fetched && pulledOf(fetched.text, fetched.at),
    // A restart finds the image that the first start has pulled.
    presentAt: pullingAt === undefined && !fetched ? presentAt : undefined,
    pullError:
      pullError &&
      quoted(pullError.replace(/^Failed to pull image "[^"]*": /, '')),
    startedAt: all('Started').at(0)?.at,
    failedProbe: all('Unhealthy', /^(Readiness|Startup) probe /)
      .at(-1)
      ?.text.split(' ', 1)[0],
  };
}

/** Why a pod's volumes or network were not there. Its status does not say. */
export function sandboxTroubleOf(
  events: Event[],
  until: number,
): Trouble | undefined {
  const awaited: Partial<Record<string, string>> = {
    FailedMount: 'a volume',
    FailedAttachVolume: 'a volume',
    FailedCreatePodSandBox: 'its sandbox',
  };
  for (const { event, text } of inOrder(events, until).reverse()) {
    const { reason: type = '' } = event;
    if (Object.hasOwn(awaited, type))
      return { type, message: `waits for ${awaited[type]}: ${quoted(text)}` };
  }
  return undefined;
}

function pulledOf(text: string, at: number): Pulled {
  const [, own = '', total = ''] =
    /" in ([^ ]+)(?: \(([^ ]+) including waiting\))?/.exec(text) ?? [];
  const ms = parseGoDuration(own) ?? 0;
  const bytes = /Image size: (\d{1,15}) bytes/.exec(text)?.[1];
  return {
    at,
    ms,
    totalMs: Math.max(ms, parseGoDuration(total) ?? 0),
    bytes: bytes ? Number(bytes) : undefined,
  };
}

function inOrder(events: Event[], until: number) {
  return events
    .map(event => {
      const { message = '', firstTimestamp, lastTimestamp, eventTime } = event;
      const isCombined = message.startsWith(COMBINED);
      const at =
        timeOf(isCombined ? lastTimestamp : firstTimestamp) ??
        timeOf(eventTime) ??
        timeOf(event.metadata.creationTimestamp) ??
        Infinity;
      const text = message.slice(isCombined ? COMBINED.length : 0);
      // PostgreSQL's text cannot hold NUL.
      return { event, at, text: text.replaceAll('\0', '\uFFFD') };
    })
    .filter(({ at }) => Number.isFinite(at) && at <= until)
    .sort((a, b) => a.at - b.at);
}
