import {
  describePodTrouble,
  findCrashing,
  isReady,
} from '../../kubernetes/podTrouble';
import type { LiveObject, Pod } from '../../model/objects';
import type { LeafReport, LeafStep } from '../../model/rollouts/steps';
import type { AwaitingStep, LiveWorkload } from '../kinds/types';
import type { ReadinessContext } from '../RolloutContext';
import { diagnose } from './diagnose';
import { findFault } from './findFault';
import { podGroupOf, withPodGroups } from './podGroups';
import { ifCurrent, isNew, revisionOf } from './revisions';

type ReadyStep = LeafStep &
  Pick<AwaitingStep, 'progress' | 'podRevision' | 'podGroups'>;

interface Awaited {
  live: LiveWorkload;
  /** Crashes count from then. */
  since: number;
  podsIn(): Promise<Pod[]>;
  /** The step's other objects, whose pods are traced too. */
  others?: LiveWorkload[];
}

/** Reports the readiness of an object that something else has written. */
export async function awaitReady<S extends ReadyStep>(
  context: ReadinessContext,
  step: S,
  awaited: Awaited,
): Promise<LeafReport<S>> {
  const report = await judge(context, step, awaited);
  const groups = [awaited.live, ...(awaited.others ?? [])]
    .filter(
      live =>
        !live.hidden &&
        !live.rules.scheduled &&
        live.rules.judge(live).progress > 0,
    )
    .map(live =>
      podGroupOf(
        live.kind,
        live.object,
        live.rules.countPods(live.object).updated,
        ifCurrent(report.step.podRevision, live),
      ),
    );
  return withPodGroups(step, report, groups);
}

async function judge<S extends ReadyStep>(
  context: ReadinessContext,
  step: S,
  { live, since, podsIn }: Awaited,
): Promise<LeafReport<S>> {
  const { now, settings, namespace } = context;
  const readiness = live.rules.judge(live);
  if (readiness.outcome === 'done')
    return {
      step: {
        ...step,
        state: 'Succeeded',
        reason: readiness.reason,
        finishedAt: now,
      },
    };

  // Until its controller has seen the template, no pod has it, and its status is about the one before.
  const isSeen = readiness.progress > 0;
  const revision = isSeen
    ? await revisionOf(live, namespace, step.podRevision)
    : undefined;
  const selects = selectorOf(live);
  const pods = (await podsIn()).filter(
    pod => isSeen && selects(pod) && isNew(pod, live, revision),
  );
  const trouble = pods.map(describePodTrouble).find(Boolean);
  const detail =
    readiness.outcome === 'waiting' && !readiness.patient
      ? (trouble ?? readiness.reason)
      : readiness.reason;
  const reason = live.hidden ? `it is not ready. ${live.hidden}` : detail;
  const progress =
    step.progress && step.progress.count >= readiness.progress
      ? step.progress
      : { count: readiness.progress, at: now };
  const limitMs =
    (live.object.spec?.progressDeadlineSeconds ?? 0) * 1000 ||
    settings.discovery.progressDeadlineMs;
  const crashing = findCrashing(pods, settings.rollouts.maxRestarts, since);
  const overdue = !readiness.patient && now >= progress.at + limitMs;
  const { wanted, updated } = live.rules.countPods(live.object);
  const lacksPod =
    live.rules.makesPodsItself &&
    !readiness.patient &&
    updated < wanted &&
    pods.every(isReady);
  const movedAt = step.progress ? progress.at : since;
  const {
    fault,
    obstacle,
    wakeAt = Infinity,
  } = isSeen && !crashing
    ? await findFault(context, {
        object: live.object,
        pods,
        revision: async () => revision,
        since,
        lackingSince: lacksPod ? movedAt : undefined,
      })
    : {};
  if (readiness.outcome === 'waiting' && !crashing && !fault && !overdue) {
    const waiting = {
      ...step,
      podRevision: revision,
      reason: live.hidden ? reason : (obstacle ?? reason),
    };
    return readiness.patient
      ? { step: { ...waiting, progress: undefined }, wakeAt }
      : {
          step: { ...waiting, progress },
          wakeAt: Math.min(wakeAt, progress.at + limitMs),
        };
  }

  if (live.hidden) {
    const summary =
      (crashing && 'its pods keep crashing') ??
      (fault && 'its pods cannot start');
    return {
      step: {
        ...step,
        state: 'Failed',
        reason: summary ? `${summary}. ${live.hidden}` : reason,
        finishedAt: now,
      },
    };
  }
  const { diagnosis, cause, log } = await diagnose(
    namespace,
    live.object,
    pods,
    live.rules.makesPodsItself
      ? live.object.metadata.name
      : revision?.replicaSet,
  );
  const failure =
    crashing ??
    (overdue && readiness.outcome === 'waiting'
      ? `no progress within ${limitMs / 1000} s: ${reason}`
      : reason);
  return {
    step: {
      ...step,
      state: 'Failed',
      podRevision: revision,
      reason: fault ?? (cause ? `${failure}. ${cause}` : failure),
      diagnosis,
      finishedAt: now,
    },
    log: log === undefined ? undefined : { attempt: 1, text: log },
  };
}

/** The template's labels are on each of its pods, whatever form the selector has. */
export function selectorOf({
  template,
}: LiveWorkload): (object: LiveObject) => boolean {
  const wanted = Object.entries(template.metadata?.labels ?? {});
  return ({ metadata }) =>
    wanted.every(([key, value]) => metadata.labels?.[key] === value);
}
