import { toKind } from '../../model/objects';
import type { Rollout } from '../../model/rollouts/types';
import type { StageRecord } from '../../model/stages';
import { driftOf } from '../../workloads/writing/differences';
import {
  intentsOf,
  stamp,
  stampsOf,
  type Intent,
} from '../../workloads/writing/stamps';
import type { EngineServices } from '../EngineServices';
import { readPause } from '../stages/pause';

export interface Drift {
  /** The rollout that stored the object. */
  rollout: Rollout;
  workload: string;
  intent: Intent;
  /** Absent if the object is gone. */
  fields?: string[];
}

/**
 * Where the cluster has left the stored objects, by the watches alone; nothing while the stage is paused.
 * Only workloads that passed count: after a failed rollout, whoever undoes it by hand must not be undone.
 */
export async function findDrift(
  services: Pick<EngineServices, 'store' | 'clusters' | 'clock'>,
  record: StageRecord,
  current: Rollout,
): Promise<Drift[]> {
  const { store, clusters } = services;
  const drifts: Drift[] = [];
  for (const { workload, rollout: id } of record.memory.verified) {
    const rollout =
      id === current.id ? current : await store.rollouts.get(record.app, id);
    // What another driver deploys, or has taken over, is not Throughline's to repair.
    const applies = [rollout, current].every(
      ({ target }) => target.traits.ownsObjects,
    );
    if (!applies || !clusters.has(rollout.target.cluster)) continue;
    const namespace = clusters.namespace(rollout.target);
    const stamps = stampsOf(rollout, workload);
    for (const intent of intentsOf(
      rollout.plan?.workloads.find(({ name }) => name === workload)?.objects ??
        [],
    )) {
      const live = await namespace.cached(
        toKind(intent.object.kind),
        intent.object.metadata.name,
      );
      const fields = live && driftOf(live, stamp(intent, live, stamps));
      if (fields?.length !== 0 && !live?.metadata.deletionTimestamp)
        drifts.push({ rollout, workload, intent, fields });
    }
  }
  // Last, so that an annotation which arrived with an edit is not missed.
  return (await readPause(services, record, current.target)) ? [] : drifts;
}
