import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Clusters } from '../../kubernetes/Clusters';
import type { LiveObject } from '../../model/objects';
import type { LeafReport } from '../../model/rollouts/steps';
import type { Gate } from '../../workloads/gate/Gate';
import { explainDeparture } from '../../workloads/identity/explainDeparture';
import type { AwaitingStep } from '../../workloads/kinds/types';
import { awaitReady, selectorOf } from '../../workloads/readiness/awaitReady';
import type {
  ReadinessContext,
  RolloutContext,
} from '../../workloads/RolloutContext';
import type { Observer } from '../../workloads/watching/Observer';

export interface ObserveServices {
  clusters: Clusters;
  observer: Observer;
  gate: Gate;
  settings: ReadinessContext['settings'];
}

/** Waits for a workload that something else deploys. */
export interface ObserveStep extends AwaitingStep {
  /** When its pods had been let through the gate. */
  clearedAt?: number;
  /** Since when the object has no longer been the subject. */
  changedAt?: number;
}

/** Lets a workload's pods through the gate, then reports its readiness. It never writes to the workload. */
export async function observeWorkload(
  context: RolloutContext & ObserveServices,
  step: ObserveStep,
): Promise<LeafReport<ObserveStep>> {
  const { rollout, observer, gate, settings, now } = context;
  const { target } = rollout;
  const { subject } = step;
  if (!subject) throw new StepFailure('the rollout stored no object for it');
  // Before the read, so that no change falls between the two.
  const follow = (concerns: (object: LiveObject) => boolean) =>
    observer.follow(rollout, step.id, {
      cluster: target.cluster,
      namespace: target.namespace,
      concerns,
      wake: context.wake,
    });
  follow(() => true);
  if (step.clearedAt === undefined) await gate.sync(target);
  const clearedAt = step.clearedAt ?? now;

  const live = await observer.find(target, subject);
  if (
    live?.object.metadata.uid !== subject.uid ||
    live.digest !== subject.template
  ) {
    // That change is about to supersede this rollout, unless it leaves the stage empty.
    const changedAt = step.changedAt ?? now;
    const deadline =
      changedAt +
      settings.discovery.maxWaitMs +
      settings.discovery.quietPeriodMs;
    const departure = explainDeparture(rollout.app, subject, live);
    if (now >= deadline && departure) throw new StepFailure(departure);
    const reason =
      departure ?? `${subject.kind} ${subject.name} has changed again`;
    return {
      step: { ...step, clearedAt, changedAt, reason },
      wakeAt: now < deadline ? deadline : undefined,
    };
  }
  const selects = selectorOf(live);
  follow(
    object =>
      [subject.uid, live.referenced?.metadata.uid].includes(
        object.metadata.uid,
      ) || selects(object),
  );

  return awaitReady(
    context,
    { ...step, clearedAt, changedAt: undefined },
    { live, since: clearedAt, podsIn: () => observer.podsIn(target) },
  );
}
