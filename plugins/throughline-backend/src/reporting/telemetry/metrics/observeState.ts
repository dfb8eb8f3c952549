import type {
  BatchObservableResult,
  Meter,
  ObservableGauge,
} from '@opentelemetry/api';
import type { OutboxTable } from '../../../database/OutboxTable';
import type { Pulse } from '../../../engine/loop/Progress';
import type { WatchHealth } from '../../../kubernetes/Cluster';
import { SCOPE } from '../../../runtime/version';
import type { DoraCache } from './DoraCache';
import { doraSeries } from './doraSeries';

export interface ObservedState {
  now(): number;
  queue(): { length: number; oldestAt?: number };
  pulse(): Pulse;
  watches(): WatchHealth[];
  outbox: OutboxTable;
  channels: string[];
  dora: DoraCache;
  maxDoraStages: number;
}

/** Registers the gauges, which cost nothing until something collects them. Returns a function that removes them. */
export function observeState(meter: Meter, state: ObservedState): () => void {
  const removers: Array<() => void> = [];
  const gauge = (name: string, description: string, unit?: string) =>
    meter.createObservableGauge(`throughline.${name}`, { description, unit });
  const ageOf = (time?: number) =>
    time === undefined ? 0 : Math.max(state.now() - time, 0) / 1000;

  /** One callback for each source, so that a slow database does not hide the rest. */
  function observe<G extends Record<string, ObservableGauge>>(
    gauges: G,
    read: (result: BatchObservableResult, gauges: G) => void | Promise<void>,
  ) {
    const callback = (result: BatchObservableResult) => read(result, gauges);
    const all = Object.values(gauges);
    meter.addBatchObservableCallback(callback, all);
    removers.push(() => meter.removeBatchObservableCallback(callback, all));
  }

  observe(
    {
      info: gauge('build.info', 'Always 1'),
      length: gauge('queue.length', 'Stages that wait for a worker'),
      age: gauge('queue.age', 'How long the first of them has waited', 's'),
      watches: gauge('watches', 'Watches of Kubernetes, by their state'),
    },
    (result, { info, length, age, watches }) => {
      result.observe(info, 1, { version: SCOPE.version });
      const queue = state.queue();
      result.observe(length, queue.length);
      result.observe(age, ageOf(queue.oldestAt));
      for (const { cluster, resource, ...counts } of tally(state.watches())) {
        for (const [key, count] of Object.entries(counts))
          result.observe(watches, count, { cluster, resource, state: key });
      }
    },
  );

  observe(
    {
      stalled: gauge('loop.stalled', '1 while the loop makes no progress'),
      turnAge: gauge(
        'loop.turn_age',
        'How long the oldest turn under way has lasted',
        's',
      ),
      failing: gauge(
        'loop.failing_stages',
        'Stages whose turns keep ending in an error',
      ),
    },
    (result, { stalled, turnAge, failing }) => {
      const pulse = state.pulse();
      result.observe(stalled, pulse.stalls.length > 0 ? 1 : 0);
      result.observe(turnAge, pulse.oldestTurnMs / 1000);
      result.observe(failing, pulse.failingStages);
    },
  );

  observe(
    {
      length: gauge('outbox.length', 'Spans and events not yet sent'),
      age: gauge('outbox.age', 'How long the oldest has waited', 's'),
    },
    async (result, { length, age }) => {
      const backlogs = await state.outbox.backlogs();
      for (const channel of state.channels) {
        const backlog = backlogs.find(found => found.channel === channel);
        result.observe(length, backlog?.length ?? 0, { channel });
        result.observe(age, ageOf(backlog?.oldestAt), { channel });
      }
    },
  );

  observe(
    {
      deploymentsPerDay: gauge(
        'dora.deployment_frequency',
        'Successful deployments a day, over 30 days',
      ),
      leadTimeSeconds: gauge(
        'dora.lead_time',
        'From a release to its success in the stage; the median of 30 days',
        's',
      ),
      changeFailureRate: gauge(
        'dora.change_failure_rate',
        'The share of deployments that failed, over 30 days',
      ),
      recoveryTimeSeconds: gauge(
        'dora.recovery_time',
        'From a failed deployment to the next success; the median of 30 days',
        's',
      ),
    },
    async (result, gauges) => {
      const keys = Object.keys(gauges) as Array<keyof typeof gauges>;
      const reading = await state.dora.read();
      for (const { labels, measures } of doraSeries(
        reading,
        state.maxDoraStages,
      )) {
        for (const key of keys) {
          const value = measures[key];
          if (value !== undefined) result.observe(gauges[key], value, labels);
        }
      }
    },
  );

  return () => removers.forEach(remove => remove());
}

/** Where rights are per namespace, a resource has many watches. */
function tally(watches: WatchHealth[]) {
  const groups = new Map<
    string,
    { cluster: string; resource: string; healthy: number; broken: number }
  >();
  for (const { cluster, resource, broken } of watches) {
    const key = `${cluster}/${resource}`;
    const group = groups.get(key) ?? {
      cluster,
      resource,
      healthy: 0,
      broken: 0,
    };
    group[broken ? 'broken' : 'healthy']++;
    groups.set(key, group);
  }
  return groups.values();
}
