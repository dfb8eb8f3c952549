import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Letter, Message } from '../../database/OutboxTable';
import type { Store } from '../../database/Store';
import type { Cluster } from '../../kubernetes/Cluster';
import type { Clusters } from '../../kubernetes/Clusters';
import { mayPass } from '../../model/errors/classify';
import type { RolloutChange } from '../../model/tracing/spans';
import type { Clock } from '../../runtime/Clock';
import { logError } from '../../runtime/logError';
import type { Batch, Channel } from '../telemetry/outbox/Channel';
import type { EndedSpan } from '../telemetry/spans/toReadableSpan';
import { choosePods, findPods, mayHaveMoved, withLater } from './choosePods';
import type { Event } from './podEvents';
import type { PodLetter } from './PodLetter';
import { podLettersFor } from './podLetters';
import type { PodRecord } from './PodRecord';
import { podSpans } from './podSpans';
import { listEvents, listPods } from './readPods';

/** The kubelet sends events apart from statuses, and a watch of pods may trail one of Deployments. */
const SETTLED_AFTER_MS = 2_000;
/** A cluster that cannot be read is asked again for this long. The spans are then made of what the letter holds. */
const PATIENCE_MS = 5 * 60_000;
const RETRY_MS = 20_000;

export interface PodChannelServices {
  store: Store;
  clusters: Pick<Clusters, 'open' | 'ifOpen'>;
  clock: Clock;
  logger: LoggerService;
  /** What exports these spans, if anything does. */
  exportsOf(spans: EndedSpan[]): Letter[];
}

interface Reading {
  message: Message<PodLetter>;
  pods: PodRecord[];
  /** By the pod's uid. Absent if they cannot be read. */
  events?: Map<string | undefined, Event[]>;
}

/** Turns one cluster's pods into spans, after the steps that waited for them. */
export class PodChannel implements Channel<PodLetter> {
  readonly name: string;
  readonly batchSize = 32;
  #closed = false;

  constructor(
    private readonly cluster: string,
    private readonly services: PodChannelServices,
  ) {
    this.name = `pods/${cluster}`;
  }

  /** From memory alone, since it runs in the transaction that stores the change. */
  lettersFor(change: RolloutChange): PodLetter[] {
    const { after } = change;
    try {
      return podLettersFor(change, () => {
        const cluster = this.services.clusters.ifOpen(this.cluster);
        return {
          pods: cluster?.podsAtHand(after.target.namespace, after) ?? [],
          aheadMs: cluster?.client.clock.aheadMs ?? 0,
        };
      });
    } catch (error) {
      // Thrown on, it would fail the rollout.
      this.#tell(error);
      return [];
    }
  }

  async send(batch: Batch<PodLetter>): Promise<void> {
    const { clock } = this.services;
    const ageOf = ({ payload }: Message<PodLetter>) =>
      clock.now() - payload.until;
    const readings: Reading[] = [];
    let isDown = false;
    const giveUp = (error: unknown) => {
      // The rollouts that wait on the cluster tell of its outage. Any other fault is one namespace's alone.
      isDown = mayPass(error);
      if (!isDown) this.#tell(error);
      return undefined;
    };
    for (const [namespace, messages] of Map.groupBy(
      batch.messages,
      ({ payload }) => payload.namespace,
    )) {
      if (batch.signal.aborted) break;
      const read: Reading[] | undefined = isDown
        ? undefined
        : await this.#read(namespace, messages).catch(giveUp);
      for (const [index, message] of messages.entries()) {
        const reading = read?.[index];
        const age = ageOf(message);
        if (!reading && age < PATIENCE_MS) batch.postpone([message], RETRY_MS);
        else if (!reading)
          readings.push({ message, pods: message.payload.pods });
        else if (
          message.attempts > 0 ||
          age >= SETTLED_AFTER_MS ||
          isSettled(reading)
        )
          readings.push(reading);
        else batch.postpone([message], SETTLED_AFTER_MS - Math.max(0, age));
      }
    }
    if (this.#closed || readings.length === 0) return;
    await this.#store(readings);
    batch.done(readings.map(({ message }) => message));
  }

  close(): void {
    this.#closed = true;
  }

  #tell(error: unknown): void {
    logError(
      this.services.logger,
      `Pods in cluster ${this.cluster} could not be traced`,
      error,
    );
  }

  async #read(
    namespace: string,
    messages: Array<Message<PodLetter>>,
  ): Promise<Reading[]> {
    const cluster = this.services.clusters.open(this.cluster);
    const letters = messages.map(({ payload }) => payload);
    const chosen = await completePods(cluster, namespace, letters);
    const uids = new Set(
      chosen.flat().flatMap(({ uid, node }) => (node ? uid : [])),
    );
    const all = await listEvents(cluster.client, namespace, [...uids]);
    const events = all && Map.groupBy(all, event => event.involvedObject.uid);
    return messages.map((message, index) => ({
      message,
      pods: chosen[index],
      events,
    }));
  }

  /** The letters go with the commit that stores and queues their spans, so no crash makes a second set. */
  async #store(readings: Reading[]): Promise<void> {
    const { store, clock, exportsOf } = this.services;
    const trees = readings.flatMap(({ message: { payload }, pods, events }) =>
      pods.map((pod, rank) =>
        podSpans(payload, pod, events?.get(pod.uid) ?? [], rank).map(span => ({
          ...span,
          rolloutId: payload.rolloutId,
        })),
      ),
    );
    await store.transaction(async transaction => {
      const { traces, outbox } = transaction;
      // A pod that has a span, from another replica or an earlier step, keeps the children that came with that.
      const pods = await traces.addSpans(trees.map(([pod]) => pod));
      const parts = await traces.addSpans(
        trees.flatMap(([pod, ...rest]) => (pods.includes(pod) ? rest : [])),
      );
      await outbox.add(exportsOf([...pods, ...parts]), clock.now());
      await outbox.remove(readings.map(({ message }) => message.id));
      if (pods.length > 0) transaction.changed();
    });
  }
}

/** Each letter's pods. The watches, and only then the server, are asked for what a letter lacks. */
async function completePods(
  cluster: Cluster,
  namespace: string,
  letters: PodLetter[],
): Promise<PodRecord[][]> {
  const states = letters.map(letter => {
    const { pods, isPartial, outcome } = letter;
    if (!isPartial && !pods.some(pod => mayHaveMoved(pod, outcome)))
      return { letter, pods, asks: false };
    const later = findPods(letter, cluster.podsAtHand(namespace, letter));
    return {
      letter,
      pods: withLater(pods, later.found, letter),
      // After a failure, what the server has may be of what followed it.
      asks: later.isPartial && (isPartial || outcome === 'Succeeded'),
    };
  });
  const groups = states.flatMap(({ letter, asks }) =>
    asks ? letter.groups : [],
  );
  const listed =
    groups.length > 0 ? await listPods(cluster.client, namespace, groups) : [];
  return states.map(({ letter, pods, asks }) =>
    choosePods(
      asks ? withLater(pods, findPods(letter, listed).found, letter) : pods,
      letter,
    ),
  );
}

/** Whether a later look would find no more. */
function isSettled({ message, pods, events }: Reading): boolean {
  const { outcome } = message.payload;
  if (outcome === 'Succeeded' && pods.some(pod => mayHaveMoved(pod, outcome)))
    return false;
  if (!events) return true;
  return pods.every(({ uid, goal, containers }) =>
    containers.every(({ name, startedAt, trouble }) => {
      const has = (reason: string) =>
        events
          .get(uid)
          ?.some(
            event =>
              event.reason === reason &&
              event.involvedObject.fieldPath?.endsWith(`{${name}}`),
          );
      if (trouble?.at === 'pull') return has('Failed');
      return (!startedAt && goal !== 'pull') || has('Pulled');
    }),
  );
}
