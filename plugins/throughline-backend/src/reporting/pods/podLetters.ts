import { LABEL_TRACK } from '@throughline/backstage-plugin-common';
import { isWeightStep, JOIN } from '../../model/canary/steps';
import type { Pod } from '../../model/objects';
import {
  changedSteps,
  type ChangedStep,
} from '../../model/rollouts/changedSteps';
import type { Step } from '../../model/rollouts/steps';
import { isCheck, isDeploy, isGroup } from '../../model/rollouts/tree';
import type { Rollout } from '../../model/rollouts/types';
import { traceparentOf } from '../../model/tracing/ids';
import { podGroupsOf } from '../../model/tracing/podGroups';
import {
  sharedAttributes,
  type RolloutChange,
} from '../../model/tracing/spans';
import { choosePods, findPods } from './choosePods';
import type { PodLetter, PodSearch } from './PodLetter';

/** An observed rollout begins once its workloads have stopped changing, which is after their first pods. */
const OBSERVED_EARLIER_MS = 120_000;
/** More than two clocks can differ by unnoticed. */
const UNNOTICED_MS = 3_000;

/** A wait for pods that has just ended. */
interface Wait extends Omit<PodSearch, 'traceId' | 'aheadMs'> {
  step: Step;
  parent: Step;
  madeAt?: number;
}

/** One for each wait for pods that a change ends. `look` is called only if there is one, and must make no request. */
export function podLettersFor(
  { before, after: rollout, snapshot }: RolloutChange,
  look: () => { pods: Pod[]; aheadMs: number },
): PodLetter[] {
  const waits = changedSteps(before?.root, rollout.root).flatMap(change =>
    waitsEndedBy(change, rollout),
  );
  if (waits.length === 0) return [];
  const { pods, aheadMs } = look();
  const { id: rolloutId, app, stage, traceId, target } = rollout;
  return waits.flatMap(({ step, parent, ...wait }) => {
    const search = { ...wait, traceId, aheadMs };
    const { found, isPartial } = findPods(search, pods);
    if (found.length === 0 && !isPartial) return [];
    return {
      ...search,
      rolloutId,
      app,
      stage,
      namespace: target.namespace,
      parentSpanId: parent.id,
      from: parent.startedAt ?? wait.until,
      attributes: sharedAttributes(step, rollout, snapshot),
      pods: choosePods(found, search),
      isPartial,
    };
  });
}

function waitsEndedBy(change: ChangedStep, rollout: Rollout): Wait[] {
  const { step, parent, before } = change;
  const { startedAt, finishedAt: until, state: outcome } = step;
  if (isGroup(step) || !parent || startedAt === undefined) return [];
  if (before?.finishedAt !== undefined) return [];
  if (step.role === 'strategy') return canaryWaits(change, startedAt, rollout);
  if (until === undefined) return [];
  const wait = { step, outcome, until, since: startedAt };
  if (isCheck(step) && (step.hook || step.attributes?.['k8s.job.name'])) {
    const stamp = traceparentOf(rollout.traceId, step.id);
    return [{ ...wait, parent: step, groups: [], stamp, madeAt: startedAt }];
  }
  const groups = podGroupsOf(step);
  if (groups.length === 0) return [];

  const { plan, createdAt, target } = rollout;
  // It has waited for objects that are no workload of the release, or has seen one fail before that one's own step began.
  if (!isDeploy(step))
    return [{ ...wait, parent: step, groups, since: createdAt }];
  const own = plan?.workloads.find(({ name }) => name === step.workload);
  // Of a workload that is only named, no plan knows whether its pods stay.
  const keepsPods =
    own?.unchanged && (own.objects.length > 0 || step.subject !== undefined);
  if (keepsPods && outcome === 'Succeeded') return [];
  if (target.traits.ownsObjects)
    return [{ ...wait, parent, groups, madeAt: step.writtenAt ?? startedAt }];
  const since = createdAt - (step.subject ? OBSERVED_EARLIER_MS : 0);
  return [{ ...wait, parent, groups, since }];
}

/** A step may hold for days, and Kubernetes keeps events for an hour. So its pods are traced as soon as they serve. */
function canaryWaits(
  { step, before }: ChangedStep,
  startedAt: number,
  { plan }: Rollout,
): Wait[] {
  if (!isWeightStep(step) && step.kind !== JOIN) return [];
  const servingAt = (of?: Step) =>
    of && isWeightStep(of) ? of.servingAt : undefined;
  const hasServed = servingAt(before) !== undefined;
  const beginsToServe = !hasServed && servingAt(step) !== undefined;
  const until =
    step.finishedAt ?? (beginsToServe ? servingAt(step) : undefined);
  if (until === undefined || (hasServed && step.state !== 'Failed')) return [];
  return (plan?.canary?.workloads ?? []).map(({ name, deployment }) => ({
    step: { ...step, workload: name },
    parent: step,
    groups: [
      {
        kind: 'Deployment',
        name: deployment.metadata.name,
        labels: { [LABEL_TRACK]: 'canary' },
        isExact: true,
        // At least.
        count: 1,
      },
    ],
    outcome: step.finishedAt === undefined ? 'Succeeded' : step.state,
    // A pod that two steps find is stored once.
    since: startedAt - UNNOTICED_MS,
    until,
    madeAt: startedAt,
    onlyFailing: hasServed,
    sharesStamp: true,
  }));
}
