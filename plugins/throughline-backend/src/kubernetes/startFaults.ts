import { mayPass } from '../model/errors/classify';
import { isRefusal } from '../model/errors/KubernetesError';
import type { ObjectOf, Pod } from '../model/objects';
import { readRefusal, type PodRefusal } from './admission';
import { claimsAwaitedBy, findClaimTrouble } from './claimTrouble';
import type { Namespace } from './Namespace';
import {
  containersOf,
  isSince,
  STARTING,
  type ContainerStatus,
} from './podTrouble';
import { readPullFailure } from './pullFailures';

type Event = ObjectOf<'Event'>;

/** Others' tools may create an account just after its workload. */
const ACCOUNT_AWAITED_MS = 4_000;
/** Most pods have started by then, and cost no read of events. */
const MOUNT_EXPECTED_MS = 5_000;
const QUOTED_CHARACTERS = 1000;
/** The pods of one template fare alike, so a few stand for all. */
const PODS_ASKED_ABOUT = 3;

/** When to read a controller's events again. Nothing else tells of a refused pod, and they are not watched. */
export function nextLook(now: number, since: number): number {
  return now + Math.min(Math.max((now - since) / 4, 2_000), 15_000);
}

/**
 * The last refusal of a pod that an object's controller has met since that time, `passing` until it is known to last.
 * `involved` selects the object, as `uid=…` or `name=…`.
 */
export async function findRefusal(
  namespace: Namespace,
  involved: string,
  since: number,
): Promise<PodRefusal | 'unreadable' | undefined> {
  const events = await readEvents(namespace, 'FailedCreate', involved);
  if (!events) return 'unreadable';
  const last = events.at(-1);
  if (!last || !isSince(lastTimeOf(last), since)) return undefined;
  const refusal = readRefusal(last.message ?? '');
  if (refusal.cause !== 'account') return refusal;
  const firstAt = Math.min(
    ...events
      .filter(({ message = '' }) => readRefusal(message).cause === 'account')
      .map(event => Date.parse(event.firstTimestamp ?? lastTimeOf(event))),
  );
  return Date.parse(lastTimeOf(last)) - firstAt >= ACCOUNT_AWAITED_MS
    ? refusal
    : { ...refusal, cause: 'passing' };
}

/**
 * Describes a pod whose container will not start until a person changes something. A pull that failed before `since`
 * does not count: the image may have been pushed since, and the kubelet tries again only after minutes.
 */
export async function findStartFault(
  namespace: Namespace,
  pods: Pod[],
  since: number,
  matters: (container: ContainerStatus, pod: Pod) => boolean = () => true,
): Promise<string | undefined> {
  const waiting = pods.flatMap(pod =>
    containersOf(pod)
      .filter(container => container.state?.waiting && matters(container, pod))
      .map(container => ({ pod, container })),
  );
  for (const { pod, container } of waiting) {
    const fault = describeRefusedContainer(container);
    if (fault) return `pod ${pod.metadata.name} ${fault}`;
  }
  const pulling = waiting.filter(({ container }) =>
    ['ErrImagePull', 'ImagePullBackOff'].includes(
      container.state?.waiting?.reason ?? '',
    ),
  );
  for (const { pod, container } of pulling.slice(0, PODS_ASKED_ABOUT)) {
    const fault = await explainPull(namespace, pod, container, since);
    if (fault)
      return `pod ${pod.metadata.name} cannot pull image ${container.image}: ${fault}`;
  }
  return undefined;
}

/** Names a volume that a pod waits for, such as a missing Secret or an unbound claim. Its status does not. */
export async function findMountWait(
  namespace: Namespace,
  pods: Pod[],
  now: number,
): Promise<{ obstacle?: string; wakeAt?: number }> {
  const [pod] = pods.filter(
    candidate =>
      claimsAwaitedBy(candidate).length > 0 ||
      (containersOf(candidate).length > 0 &&
        containersOf(candidate).every(
          ({ state, restartCount }) =>
            !restartCount && STARTING.includes(state?.waiting?.reason ?? ''),
        )),
  );
  if (!pod) return {};
  const { name, uid, creationTimestamp = '' } = pod.metadata;
  const createdAt = Date.parse(creationTimestamp) || now;
  if (now < createdAt + MOUNT_EXPECTED_MS)
    return { wakeAt: createdAt + MOUNT_EXPECTED_MS };
  const message =
    (await findClaimTrouble(namespace, pod)) ??
    (await readEvents(namespace, 'FailedMount', `uid=${uid}`))?.at(-1)?.message;
  return {
    obstacle: message && `pod ${name} waits for a volume: ${quoted(message)}`,
    wakeAt: nextLook(now, createdAt),
  };
}

function describeRefusedContainer({
  name,
  image,
  state,
}: ContainerStatus): string | undefined {
  const { reason, message = '' } = state?.waiting ?? {};
  if (reason === 'InvalidImageName')
    return `cannot pull image ${image}: that is no valid name for an image`;
  if (reason === 'ErrImageNeverPull')
    return `cannot start container ${name}: its node lacks image ${image}, and its pull policy is Never`;
  if (reason !== 'CreateContainerConfigError') return undefined;
  const user = /runAsNonRoot and image has non-numeric user \(([^)]*)\)/.exec(
    message,
  )?.[1];
  const fix = 'Give the container, or its image, a numeric user other than 0';
  if (user !== undefined)
    return `cannot start container ${name}: it has runAsNonRoot, and the kubelet cannot tell whether the image's user "${user}" is root. ${fix}`;
  return /image will run as root|breaks non-root policy/.test(message)
    ? `cannot start container ${name}: it has runAsNonRoot, and would run as root. ${fix}`
    : undefined;
}

async function explainPull(
  namespace: Namespace,
  pod: Pod,
  { image, state }: ContainerStatus,
  since: number,
): Promise<string | undefined> {
  // Older kubelets leave the runtime's error out of the status while they back off.
  const stated = (state?.waiting?.message ?? '').replace(
    /^Back-off pulling image "[^"]*"(: ErrImagePull: )?/,
    '',
  );
  if (stated) {
    const failure = readPullFailure(stated);
    if (failure === 'passing') return undefined;
    if (failure === 'absent' && isSince(pod.metadata.creationTimestamp, since))
      return describeAbsent(stated);
  }

  const preamble = `Failed to pull image "${image}": `;
  const failures = (
    (await readEvents(namespace, 'Failed', `uid=${pod.metadata.uid}`)) ?? []
  ).filter(({ message }) => message?.startsWith(preamble));
  const last = failures.at(-1);
  if (!last || !isSince(lastTimeOf(last), since)) return undefined;
  const errorOf = ({ message = '' }: Event) => message.slice(preamble.length);
  const failure = readPullFailure(errorOf(last));
  if (failure === 'absent') return describeAbsent(errorOf(last));
  const denials = failures
    .filter(event => readPullFailure(errorOf(event)) === 'denied')
    .reduce((sum, { count = 1 }) => sum + count, 0);
  // A new namespace may get its pull secret a moment after its first pod.
  return failure === 'denied' && denials > 1
    ? `the registry denies access, so either the repository does not exist, or the pod lacks a pull secret for it (${quoted(errorOf(last))})`
    : undefined;
}

function describeAbsent(error: string): string {
  return `the registry does not have it (${quoted(error)}). Push it and retry the rollout, or release another image`;
}

export function quoted(error: string): string {
  return error
    .replace(/^rpc error: code = \w+ desc = /, '')
    .replace(/\s+/g, ' ')
    .slice(0, QUOTED_CHARACTERS);
}

/** Oldest first. Undefined if they cannot be read: the wait then ends at its deadline. */
async function readEvents(
  namespace: Namespace,
  reason: string,
  involved: string,
): Promise<Event[] | undefined> {
  try {
    const events = await namespace.list('Event', {
      fieldSelector: `reason=${reason},involvedObject.${involved}`,
    });
    return events.sort(
      (a, b) => Date.parse(lastTimeOf(a)) - Date.parse(lastTimeOf(b)),
    );
  } catch (error) {
    if (isRefusal(error) || mayPass(error)) return undefined;
    throw error;
  }
}

function lastTimeOf({ lastTimestamp, metadata }: Event): string {
  return lastTimestamp ?? metadata.creationTimestamp ?? '';
}
