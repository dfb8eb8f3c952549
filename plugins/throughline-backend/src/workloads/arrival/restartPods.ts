import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Store } from '../../database/Store';
import { FIELD_MANAGER } from '../../kubernetes/fieldManager';
import { preconditionOf } from '../../kubernetes/Namespace';
import type { StepSpec } from '../../model/drivers';
import { pathOf } from '../../model/objects';
import { asDelivered } from '../../model/rollouts/asDelivered';
import type { DeliveryStep, LeafReport } from '../../model/rollouts/steps';
import { messageOf } from '../../runtime/messageOf';
import type { RolloutContext } from '../RolloutContext';
import { driftOf } from '../writing/differences';
import { findRunners, imageOf, runs, titleOf } from './findRunners';
import { isForbidden } from './isForbidden';
import type { ArrivalServices } from './types';

/** For a stage whose manifests others keep. Rendered objects restart by their stamps instead. */
export const RESTART_STEP = {
  kind: 'restart-pods',
  title: 'Restart',
} satisfies StepSpec;

/** Has the release's workloads replace their pods. Safe to repeat, since each write names the same time. */
export async function restartPods(
  context: RolloutContext & ArrivalServices & { store: Store },
  step: DeliveryStep,
): Promise<LeafReport<DeliveryStep>> {
  const { rollout, delivered, clusters, now } = context;
  const snapshot = asDelivered(context.snapshot, rollout);
  const { cluster, namespace } = rollout.target;
  const time = new Date(step.startedAt ?? now)
    .toISOString()
    .replace(/\.\d+/, '');
  delivered.follow(rollout, step.id, {
    cluster,
    namespace,
    concerns: () => false,
    wake: context.wake,
  });
  const restarted: string[] = [];
  try {
    const all = await delivered.workloadsIn(rollout.target);
    // One that runs another image is either about to be replaced, or not the app's.
    const runners = snapshot.workloads.flatMap(({ name }) =>
      findRunners(all, snapshot, name).filter(live =>
        runs(live, imageOf(snapshot, name)),
      ),
    );
    await assertNoneIsShared(context, runners.map(titleOf));
    const { client } = clusters.open(cluster);
    for (const live of new Set(runners)) {
      const spec = live.rules.restartPatch?.(time);
      if (!spec) continue;
      restarted.push(titleOf(live));
      if (driftOf(live.object, { spec }).length === 0) continue;
      await context.confirm();
      await client.text({
        method: 'PATCH',
        path: pathOf(live.kind, namespace, live.object.metadata.name),
        query: { fieldManager: FIELD_MANAGER },
        contentType: 'application/merge-patch+json',
        body: { metadata: preconditionOf(live.object), spec },
      });
    }
  } catch (error) {
    if (!isForbidden(error)) throw error;
    throw new StepFailure(
      `Throughline may not restart pods in namespace ${namespace}: ${messageOf(error)}. Grant the rights that "throughline doctor" names, and retry`,
    );
  }
  return {
    step: {
      ...step,
      state: 'Succeeded',
      reason:
        restarted.length > 0
          ? `restarted ${restarted.join(', ')}`
          : 'no pod of this release keeps running, so none is restarted',
      writtenAt: now,
      finishedAt: now,
    },
  };
}

/** Objects are found by image and name, so in a shared namespace two apps can find the same one. */
async function assertNoneIsShared(
  {
    rollout: { app, target },
    store,
  }: Pick<RolloutContext, 'rollout'> & { store: Store },
  objects: string[],
): Promise<void> {
  const neighbours = (await store.namespaceClaims.on(target.namespace)).filter(
    claim => claim.app !== app && claim.state === 'held',
  );
  const shared = (
    await store.running.ofApps(neighbours.map(claim => claim.app))
  )
    .filter(
      ({ cluster, namespace }) =>
        cluster === target.cluster && namespace === target.namespace,
    )
    .flatMap(({ workloads }) => workloads.flatMap(workload => workload.objects))
    .find(object => objects.includes(object));
  if (shared)
    throw new StepFailure(
      `${shared} in namespace ${target.namespace} also counts as another app's, so nothing is restarted. Name each app's own workload under "object", or use "kubectl rollout restart"`,
    );
}
