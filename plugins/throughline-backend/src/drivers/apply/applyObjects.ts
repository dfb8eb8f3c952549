import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Manifest } from '@throughline/backstage-plugin-spec';
import type { EngineServices } from '../../engine/EngineServices';
import { assertNotServed } from '../../engine/hosts/rolloutHosts';
import { usesOf } from '../../model/hosts/usesOf';
import { isDefinition } from '../../model/manifests/definitions';
import { kindOf } from '../../model/objects';
import { entryNameOf, entryOf } from '../../model/rollouts/planEntries';
import type { DeliveryStep, LeafReport } from '../../model/rollouts/steps';
import { judgeObject } from '../../workloads/health/judgeObject';
import type { RolloutContext } from '../../workloads/RolloutContext';
import {
  intentsOf,
  stampsOf,
  type Intent,
} from '../../workloads/writing/stamps';
import { ensureObject } from '../../workloads/writing/writeObjects';
import { manifestWaves } from './waves';
import { ensureIngress } from './replaceIngress';

/** As long as Helm waits for a CRD. */
const ESTABLISHED_WITHIN_MS = 60_000;
const OBJECTS = 'throughline.objects';
const WRITTEN = 'throughline.objects.written';

type Context = RolloutContext & Pick<EngineServices, 'store' | 'clusters'>;

/** Writes the objects of one Manifests that are not workloads: its CRDs, and once those are served, the rest. Safe to repeat. */
export async function applyObjects(
  context: Context,
  step: DeliveryStep,
): Promise<LeafReport<DeliveryStep>> {
  const { rollout, now } = context;
  const entry = entryOf(rollout.plan, entryNameOf(step.objectsOf ?? ''));
  if (!entry) throw new StepFailure('the rollout stored no objects for it');
  if (context.paused) return { step: { ...step, reason: context.paused } };
  // Again, as someone else's route may have come while the checks ran.
  await assertNotServed(context, rollout, usesOf(entry.objects));

  const stamps = stampsOf(rollout, entry.name);
  let written = Number(step.attributes?.[WRITTEN] ?? 0);
  const report = (more: Partial<DeliveryStep>): DeliveryStep => ({
    ...step,
    attributes: { [OBJECTS]: entry.objects.length, [WRITTEN]: written },
    ...(written > 0 && { writtenAt: step.writtenAt ?? now }),
    ...more,
  });
  const write = async (intent: Intent) => {
    const { object } = intent;
    const ensure = kindOf(object) === 'Ingress' ? ensureIngress : ensureObject;
    const outcome = await ensure(context, intent, stamps);
    if (outcome === 'changed') written++;
    return outcome === 'being deleted'
      ? `waiting for the old ${object.kind} ${object.metadata.name} to be deleted`
      : undefined;
  };
  const writeAll = async (objects: Manifest[]) => {
    // In order, so that nothing is pointed at an object that turns out to be someone else's.
    for (const wave of manifestWaves(intentsOf(objects))) {
      const writes = wave.map(write);
      // No write may outlast the turn, even if another has failed.
      await Promise.allSettled(writes);
      const waiting = (await Promise.all(writes)).find(Boolean);
      if (waiting) return waiting;
    }
    return undefined;
  };

  const definitions = entry.objects.filter(isDefinition);
  const obstacle =
    (await writeAll(definitions)) ??
    (await awaitDefinitions(context, definitions, step.writtenAt ?? now)) ??
    (await writeAll(entry.objects.filter(one => !isDefinition(one))));
  if (obstacle) return { step: report({ reason: obstacle }), retry: true };

  const count = `${entry.objects.length} object${entry.objects.length === 1 ? '' : 's'}`;
  return {
    step: report({
      state: 'Succeeded',
      reason:
        written > 0 ? `wrote ${written} of ${count}` : `${count} unchanged`,
      ...(written === 0 && entry.unchanged
        ? { changedNothing: true }
        : { writtenAt: step.writtenAt ?? now }),
    }),
  };
}

async function awaitDefinitions(
  { namespace, now }: Context,
  definitions: Manifest[],
  since: number,
): Promise<string | undefined> {
  for (const definition of definitions) {
    const { name } = definition.metadata;
    const live = await namespace.find('CustomResourceDefinition', name);
    const { state, reason } = judgeObject(definition, live, { now });
    if (state === 'healthy') continue;
    const trouble = `CustomResourceDefinition ${name}: ${reason}`;
    // `since` is lost if the process dies just after its write, so the CRD's own age counts too.
    if (state === 'degraded' || now - since >= ESTABLISHED_WITHIN_MS)
      throw new StepFailure(trouble);
    return `waiting for ${trouble}`;
  }
  return undefined;
}
