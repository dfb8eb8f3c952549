import {
  isFinished,
  type Check,
  type Rollout,
  type Span,
} from '@throughline/backstage-plugin-common';
import { STAGES } from '../rig/stages';
import { CHARTED, MIGRATION, SETUP } from './charted';
import { GRADUAL, WEIGHTS } from './gradual';
import type { Accepted } from './Traffic';
import type { Write } from './Writes';

/** The only faults that may fail a rollout, and with what reason. The others must be waited out. */
const EXCUSES: Record<string, RegExp> = {
  'hang hook': /The hook at .* failed on/,
  'hang Prometheus': /Post-evaluation up failed/,
};

export interface Period {
  fault: string;
  from: number;
  until: number;
}

export interface Recorded extends Rollout {
  app: string;
  checks: Check[];
  spans: Span[];
}

export interface Evidence {
  accepted: Accepted[];
  periods: Period[];
  /** Each app's newest first. */
  rollouts: Recorded[];
  writes: Write[];
  /** How often each task really ran, by its span's id. */
  runs: Record<string, number>;
  collected: Array<{
    traceId: string;
    spanId: string;
    links: Array<{ traceId: string }>;
  }>;
  /** By `app stage`: sorted `resource/name`, a Deployment's with ` image`, and one that a canary has changed with its mark. */
  cluster: Record<string, string[]>;
}

const nameOf = ({ app, stage, release }: Recorded) =>
  `Release ${release} of ${app} in ${stage}`;

/** A hook's Job has one name for all its runs, and its chart has it deleted. */
const isOfHook = ({ name }: Write) => name === MIGRATION || name === SETUP;

const isExcused = (
  { reason, createdAt, finishedAt }: Recorded,
  periods: Period[],
) =>
  periods.some(
    ({ fault, from, until }) =>
      EXCUSES[fault]?.test(reason) &&
      Date.parse(createdAt) <= until &&
      from <= Date.parse(finishedAt!),
  );

/** Each promise, and how the evidence breaks it. */
export const PROMISES: Record<
  string,
  (evidence: Evidence) => Iterable<string>
> = {
  *'every accepted release ended'({ accepted, rollouts, periods }) {
    for (const { app, release, image } of accepted) {
      const first = rollouts.find(
        one =>
          one.app === app && one.release === release && one.stage === 'dev',
      );
      if (!first?.workloads.some(workload => workload.image === image))
        yield `Release ${release} of ${app} has no rollout of ${image}.`;
    }
    const automatic = new Set<string>();
    for (const rollout of rollouts) {
      const { app, release, stage, state, reason } = rollout;
      const next = STAGES[STAGES.indexOf(stage) + 1];
      if (!accepted.some(one => one.app === app && one.release === release))
        yield `${nameOf(rollout)} was never accepted.`;
      if (
        !isFinished(state) ||
        (state === 'Failed' && !isExcused(rollout, periods))
      )
        yield `${nameOf(rollout)} is ${state}: ${reason}`;
      if (
        state === 'Succeeded' &&
        next &&
        !rollouts.some(
          one =>
            one.app === app && one.stage === next && one.release >= release,
        )
      )
        yield `${nameOf(rollout)} was not promoted.`;
      if (rollout.promotedBy) continue;
      if (automatic.has(nameOf(rollout)))
        yield `${nameOf(rollout)} was rolled out twice.`;
      automatic.add(nameOf(rollout));
    }
  },

  *'each task attempt had one Job'({ rollouts, writes, runs }) {
    const jobs = writes.filter(
      ({ verb, resource }) => verb === 'create' && resource === 'jobs',
    );
    for (const [name, same] of Map.groupBy(
      jobs.filter(job => !job.late && !isOfHook(job)),
      job => job.name,
    ))
      if (same.length > 1)
        yield `Job ${name} was created ${same.length} times.`;
    for (const rollout of rollouts)
      for (const { id, name, kind, state, attempts } of rollout.checks) {
        const ran = runs[id] ?? 0;
        // One that was stopped may be created once more by a frozen replica, and is then pruned.
        const stale = jobs.filter(
          job => job.late && job.name.includes(id.slice(0, 12)),
        ).length;
        if (
          kind === 'task' &&
          (state === 'Succeeded' ? ran !== attempts : ran > attempts + stale)
        )
          yield `${nameOf(rollout)}: ${name} had ${attempts} attempts, and ran ${ran} times.`;
      }
  },

  *'each hook ran once for each release that needed it'({ rollouts, runs }) {
    const installed = new Set<string>();
    const own = rollouts.filter(({ app }) => app === CHARTED);
    for (const rollout of own.toReversed()) {
      const { stage, checks } = rollout;
      const hooks = checks.filter(({ hook }) => hook);
      const ran = (name: string) =>
        hooks.some(each => each.name === name && runs[each.id] > 0);
      for (const { id, name, state, hook } of hooks) {
        const times = runs[id] ?? 0;
        // Not even a frozen replica may start one again.
        if (times > 1 || (state === 'Succeeded' && times === 0))
          yield `${nameOf(rollout)}: ${name} ran ${times} times.`;
        if (hook?.event.endsWith('-install') === installed.has(stage))
          yield `${nameOf(rollout)} has the ${hook.event} hook ${name}, and the chart was ${installed.has(stage) ? '' : 'not '}installed.`;
      }
      // Each release has another image.
      if (rollout.state === 'Succeeded')
        for (const name of [MIGRATION, SETUP])
          if (!ran(name) && (name === MIGRATION || !installed.has(stage)))
            yield `${nameOf(rollout)} succeeded without ${name}.`;
      if (hooks.some(each => each.name === SETUP && each.state === 'Succeeded'))
        installed.add(stage);
    }
  },

  *'no release replaced the stable pods without its canary'({
    rollouts,
    writes,
  }) {
    const own = rollouts.filter(
      ({ app, stage }) => app === GRADUAL && stage === 'prod',
    );
    const first =
      own.findLast(({ state }) => state === 'Succeeded')?.release ?? Infinity;
    const deployed = writes
      .filter(
        ({ resource, name, namespace }) =>
          resource === 'deployments' &&
          name === 'api' &&
          namespace.endsWith(`${GRADUAL}-prod`),
      )
      .map(({ release }) => release!);
    const passed = ({ spans }: Recorded) =>
      spans.filter(
        ({ name, status }) => /^canary \d+%$/.test(name) && status === 'ok',
      );
    for (const release of new Set(deployed))
      if (
        release > first &&
        !own.some(
          one =>
            one.release === release && passed(one).length === WEIGHTS.length,
        )
      )
        yield `Release ${release} of ${GRADUAL} was written in prod before its canary had passed.`;
  },

  *'no trace lost a span or a link'({ accepted, rollouts, collected }) {
    const sent = new Map(
      collected.map(span => [`${span.traceId}/${span.spanId}`, span]),
    );
    const known = new Set(rollouts.map(({ traceId }) => traceId));
    for (const traceId of new Set(collected.map(span => span.traceId)))
      if (!known.has(traceId))
        yield `The collector has the unknown trace ${traceId}.`;
    for (const rollout of rollouts) {
      const { app, release, stage, spans, checks } = rollout;
      const started = checks
        .filter(({ startedAt }) => startedAt)
        .map(({ id }) => id);
      for (const id of [
        ...started,
        ...spans.flatMap(span => span.parentSpanId ?? []),
      ])
        if (!spans.some(({ spanId }) => spanId === id))
          yield `${nameOf(rollout)} lacks span ${id}.`;
      for (const { spanId, name, endTime, links } of spans)
        if (
          !endTime ||
          sent.get(`${rollout.traceId}/${spanId}`)?.links.length !==
            links.length
        )
          yield `${nameOf(rollout)}: the collector lacks span ${name}, or a link of it.`;

      const pods = spans.filter(
        ({ attributes }) => attributes?.['k8s.pod.uid'],
      );
      for (const { name, parentSpanId, startTime, endTime = '' } of pods) {
        const parent = spans.find(({ spanId }) => spanId === parentSpanId);
        const times = [parent?.startTime, startTime, endTime, parent?.endTime];
        if (times.join() !== times.toSorted().join())
          yield `${nameOf(rollout)}: span ${name} is not within its parent.`;
      }
      for (const same of Map.groupBy(
        pods,
        ({ parentSpanId, name, status, attributes }) =>
          [parentSpanId, name, status, attributes['k8s.container.name']].join(),
      ).values())
        if (same.length > 1)
          yield `${nameOf(rollout)} has span ${same[0].name} ${same.length} times.`;

      const before = STAGES[STAGES.indexOf(stage) - 1];
      const origins = before
        ? rollouts
            .filter(
              one =>
                one.app === app &&
                one.release === release &&
                one.stage === before,
            )
            .map(({ traceId }) => traceId)
        : accepted
            .filter(one => one.app === app && one.release === release)
            .map(({ ciTrace }) => ciTrace);
      if (
        !spans
          .find(span => !span.parentSpanId)
          ?.links.some(({ traceId }) => origins.includes(traceId))
      )
        yield `${nameOf(rollout)} has no link to ${before ?? 'CI'}.`;
    }
  },

  *'the cluster equals the last rollout'({ rollouts, cluster }) {
    for (const [place, found] of Object.entries(cluster)) {
      const wanted = (
        rollouts.find(({ app, stage }) => `${app} ${stage}` === place)
          ?.workloads ?? []
      )
        .flatMap(({ name, image }) => [
          `deployments/${name} ${image}`,
          `poddisruptionbudgets/${name}`,
          `services/${name}`,
        ])
        .sort();
      if (found.join() !== wanted.join())
        yield `${place} has ${found.join(', ')}, and should have ${wanted.join(', ')}.`;
    }
  },

  *'no older release overwrote a newer'({ writes }) {
    const deployed = writes.filter(
      ({ resource, name, verb }) =>
        resource === 'deployments' && name === 'api' && verb !== 'delete',
    );
    for (const [namespace, own] of Map.groupBy(
      deployed,
      write => write.namespace,
    ))
      for (const [index, write] of own
        .sort((a, b) => a.version - b.version)
        .entries())
        if (index > 0 && write.release! < own[index - 1].release!)
          yield `In ${namespace}, release ${write.release} overwrote release ${own[index - 1].release}.`;
  },

  *'nothing was deleted'({ writes, rollouts }) {
    // Only some releases of `shifting` have the workload `extra`.
    const deployed = new Map<string, number | undefined>();
    for (const { verb, resource, namespace, name, release } of writes) {
      if (resource === 'deployments' && name === 'api')
        deployed.set(namespace, release);
      if (verb !== 'delete' || name !== 'extra') continue;
      const running = rollouts.find(
        one =>
          one.app === 'shifting' && one.release === deployed.get(namespace),
      );
      if (running?.workloads.some(workload => workload.name === name))
        yield `${namespace}/${resource}/extra was deleted, and release ${running.release} has it.`;
    }
    // A Job that a frozen replica creates too late is stopped.
    const lateJobs = new Set(
      writes
        .filter(
          ({ verb, resource, late }) =>
            late && verb === 'create' && resource === 'jobs',
        )
        .map(({ name }) => name),
    );
    const kept = writes.filter(
      write =>
        !write.name.endsWith('-canary') &&
        !lateJobs.has(write.name) &&
        write.name !== 'extra' &&
        !isOfHook(write),
    );
    for (const [object, own] of Map.groupBy(
      kept,
      write => `${write.namespace}/${write.resource}/${write.name}`,
    ))
      if (
        own.some(({ verb }) => verb === 'delete') ||
        own.filter(({ verb }) => verb === 'create').length > 1
      )
        yield `${object} was deleted.`;
  },
};

export function audit(evidence: Evidence): Record<string, string[]> {
  return Object.fromEntries(
    Object.entries(PROMISES).map(([promise, check]) => [
      promise,
      [...check(evidence)],
    ]),
  );
}
