import type { LiveObject } from '../../model/objects';
import type { Survey } from '../../model/rollouts/planRollout';
import { subjectsOf } from '../../model/rollouts/subjects';
import type { ObserveStep, Rollout } from '../../model/rollouts/types';
import { explainDeparture } from '../../workloads/identity/explainDeparture';
import { awaitReady, selectorOf } from '../../workloads/readiness/awaitReady';
import {
  StepFailure,
  type RolloutContext,
  type StepReport,
} from '../../workloads/RolloutContext';

/** There is nothing to render: what was discovered is in the cluster. */
export function surveyObserved(rollout: Rollout): Survey {
  return {
    workloads: [...subjectsOf(rollout)].map(([name, { uid, template }]) => ({
      name,
      objects: [],
      certificates: [],
      intent: [uid, template],
      live: true,
    })),
  };
}

/** Lets a workload's pods through the gate, then reports its readiness. It never writes to the workload. */
export async function observeWorkload(
  context: RolloutContext,
  step: ObserveStep,
): Promise<StepReport> {
  const { rollout, services, now } = context;
  const { observer, settings } = services;
  const { target } = rollout;
  const { subject } = step;
  // Before the read, so that no change falls between the two.
  const follow = (concerns: (object: LiveObject) => boolean) =>
    observer.follow(rollout, step.id, {
      cluster: target.cluster,
      namespace: target.namespace,
      concerns,
      wake: context.wake,
    });
  follow(() => true);
  if (step.clearedAt === undefined) await services.gate.sync(target);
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
