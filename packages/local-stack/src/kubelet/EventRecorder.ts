import { randomBytes } from 'node:crypto';
import { ApiClient, hasStatus } from '../api/ApiClient';
import { now, Pod } from '../api/objects';
import { messageOf } from '../errors';
import { NODE_NAME } from './node';

export interface PodEvent {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
  /** The container that it is about, such as `spec.containers{api}`. */
  fieldPath?: string;
}

interface Series {
  name: string;
  count: number;
  firstTimestamp: string;
}

const ROUTINE_BURST = 300;
const ROUTINE_PER_SECOND = 10;

/** Writes Events one at a time, so that they never crowd out statuses, and counts repeats as a real kubelet does. */
export class EventRecorder {
  private readonly seriesByPod = new Map<string, Map<string, Series>>();
  private queue: Promise<void> = Promise.resolve();
  private budget = ROUTINE_BURST;
  private refilledAt = Date.now();

  constructor(private readonly api: ApiClient) {}

  record(pod: Pod, event: PodEvent): void {
    // A real kubelet also drops Events under load. Here warnings are exempt, because callers explain failures by them.
    if (event.type === 'Normal' && !this.spend()) return;

    const known =
      this.seriesByPod.get(pod.metadata.uid) ?? new Map<string, Series>();
    const key = JSON.stringify(event);
    const series = known.get(key) ?? {
      name: `${pod.metadata.name.slice(0, 200).replace(/(?<![.-])[.-]+$/, '')}.${randomBytes(8).toString('hex')}`,
      count: 0,
      firstTimestamp: now(),
    };
    const next = { ...series, count: series.count + 1 };
    this.seriesByPod.set(pod.metadata.uid, known.set(key, next));

    this.queue = this.queue
      .then(() => this.write(pod, event, next))
      .catch((error: unknown) => {
        // A namespace that is being deleted, or is gone, takes no Events.
        if (!hasStatus(error, 403, 404))
          console.warn(`Dropped an Event: ${messageOf(error)}`);
      });
  }

  forget(uid: string): void {
    this.seriesByPod.delete(uid);
  }

  private spend(): boolean {
    const earned = ((Date.now() - this.refilledAt) / 1000) * ROUTINE_PER_SECOND;
    this.budget = Math.min(ROUTINE_BURST, this.budget + earned);
    this.refilledAt = Date.now();
    if (this.budget < 1) return false;
    this.budget--;
    return true;
  }

  private async write(
    pod: Pod,
    { fieldPath, ...event }: PodEvent,
    series: Series,
  ): Promise<void> {
    const { name, namespace, uid } = pod.metadata;
    const path = `/api/v1/namespaces/${namespace}/events`;
    const repeat = { count: series.count, lastTimestamp: now() };
    if (series.count > 1) {
      try {
        await this.api.text('PATCH', `${path}/${series.name}`, repeat);
        return;
      } catch (error) {
        // Events expire, and the series then starts a new object.
        if (!hasStatus(error, 404)) throw error;
      }
    }
    await this.api.text('POST', path, {
      ...event,
      ...repeat,
      metadata: { name: series.name },
      firstTimestamp: series.firstTimestamp,
      involvedObject: {
        apiVersion: 'v1',
        kind: 'Pod',
        name,
        namespace,
        uid,
        fieldPath,
      },
      source: { component: 'kubelet', host: NODE_NAME },
      reportingComponent: 'kubelet',
      reportingInstance: NODE_NAME,
    });
  }
}
