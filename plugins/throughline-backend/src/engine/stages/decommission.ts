import { NotFoundError } from '@backstage/errors';
import { cleanUpJobs } from '../../checks/task/cleanUpJobs';
import { stopTasks } from '../../checks/task/leftTasks';
import type { BusyStage } from '../../database/StageTable';
import type { Store } from '../../database/Store';
import { withdraw } from '../../drivers/git/withdraw';
import type { App } from '../../model/apps';
import { logRetry } from '../../model/errors/logRetry';
import type { Place, StageRecord, Target } from '../../model/rollouts/types';
import { messageOf } from '../../runtime/messageOf';
import { Overtaken } from '../../workloads/RolloutContext';
import { removeObject } from '../../workloads/writing/writeObjects';
import type { HeldStage, EngineServices, TurnResult } from '../loop/HeldStage';
import { endRollout } from '../promotion/startRollout';

/** Stores the decision to remove one stage, or all. The loop then does it, and a crash only delays that. */
export async function decommission(
  {
    store,
    clock,
    wake,
    logger,
  }: Pick<EngineServices, 'store' | 'clock' | 'wake' | 'logger'>,
  request: { app: string; stage?: string; by: string },
): Promise<string[]> {
  const stages = await store.transaction(async transaction => {
    const app = await transaction.apps.lock(request.app);
    const all = (await transaction.stages.ofApp(app.name)).map(
      ({ stage }) => stage,
    );
    if (request.stage !== undefined && !all.includes(request.stage)) {
      throw new NotFoundError(
        `${app.name} has nothing in a stage "${request.stage}". It has been deployed to: ${all.join(', ') || 'none'}.`,
      );
    }

    await transaction.line.remove(request);
    const marked: BusyStage[] = [];
    for (const stage of request.stage === undefined ? all : [request.stage]) {
      const record = await transaction.stages.interrupt({
        app: app.name,
        stage,
      });
      if (!record) continue;
      const memory = await endRollout(transaction, record, {
        state: 'Aborted',
        reason: `Decommissioned by ${request.by}`,
        now: clock.now(),
      });
      await transaction.stages.save(record, {
        memory: { ...stopTasks(memory), verified: [] },
        removal: 'Waiting for the loop to pick it up',
      });
      marked.push(record);
    }
    if (request.stage === undefined) {
      await (all.length > 0
        ? transaction.apps.update(app, { life: 'decommissioning' })
        : retire(transaction, app));
    }
    return marked;
  });
  // The history that would have said so is about to go.
  logger.info(
    `${request.by} decommissions ${request.app}${request.stage ? ` in ${request.stage}` : ''}`,
  );
  wake(stages);
  return stages.map(({ stage }) => stage);
}

/** A decommissioned stage's turn: its Jobs and objects go first, and its history only once they have. */
export async function removeStage(stage: HeldStage): Promise<TurnResult> {
  const { store } = stage.services;
  const wait = async (removal: string, retry?: boolean) => {
    if (removal !== stage.record.removal) {
      await stage.save({ removal });
      store.changed();
    }
    return { retry };
  };
  const { obstacle, retry } = await cleanUpJobs(stage, 'stop');
  const last = await store.rollouts.get(
    stage.record.app,
    stage.record.rolloutId,
  );
  const open = await withdraw(stage, last);
  if (open.obstacle)
    return { ...(await wait(open.obstacle, retry)), wakeAt: open.wakeAt };
  if (obstacle) return wait(obstacle, retry);
  try {
    await removeObjects(stage, last.target);
  } catch (error) {
    if (error instanceof Overtaken) throw error;
    const { record, services } = stage;
    logRetry(
      services.logger,
      'debug',
      `${record.app}:${record.stage} cannot be decommissioned yet`,
      error,
    );
    return wait(`Its objects cannot be deleted yet: ${messageOf(error)}`, true);
  }

  await store.transaction(async transaction => {
    const { record } = stage;
    const app = await transaction.apps.lock(record.app);
    if (!(await transaction.stages.remove(record))) throw new Overtaken();
    await transaction.rollouts.remove(app.name, { stage: record.stage });
    await transaction.events.remove(record);
    await transaction.pauses.remove(record);
    await transaction.line.remove(record);
    await transaction.hostClaims.remove(record);
    // A rollback's mark stays: it keeps the bad image out of the other stages too.
    await transaction.marks.remove(app.name, {
      stage: record.stage,
      kind: 'approved',
    });
    const others = await transaction.stages.ofApp(app.name);
    await transaction.namespaceClaims.leave(
      app.name,
      await placesOf(transaction, others),
    );
    if (app.life === 'decommissioning' && others.length === 0)
      await retire(transaction, app);
  });
  return { idle: true };
}

/** Where the stages deploy, and where they still have objects. */
async function placesOf(store: Store, stages: StageRecord[]): Promise<Place[]> {
  const places: Place[] = [];
  for (const { app, rolloutId, memory } of stages) {
    const { target } = await store.rollouts.get(app, rolloutId);
    places.push(target, ...memory.inventory);
  }
  return places;
}

async function removeObjects(stage: HeldStage, target: Target): Promise<void> {
  const { record, services } = stage;
  const { clusters } = services;
  // What is in a cluster that the operator has taken away is out of reach.
  // And what Git or Argo CD now holds is theirs to remove, even if the stage once applied it.
  const inventory = record.memory.inventory.filter(
    ref =>
      clusters.has(ref.cluster) && !['git', 'argocd'].includes(target.driver),
  );
  // Last written, first removed: traffic stops before the pods do.
  for (const ref of inventory.reverse()) {
    await removeObject(
      {
        rollout: record,
        namespace: clusters.namespace(ref),
        confirm: () => stage.confirm(),
      },
      ref,
    );
  }

  if (!target.namespace || !clusters.has(target.cluster)) return;
  const namespace = clusters.namespace(target);
  for (const job of await namespace.cachedOfStage('Job', record)) {
    await namespace.delete('Job', job.metadata.name, {
      propagationPolicy: 'Background',
    });
  }
}

async function retire(store: Store, app: App): Promise<void> {
  await store.releases.remove(app.name);
  await store.hostClaims.remove({ app: app.name });
  await store.keptChoices.remove(app.name);
  await store.events.remove({ app: app.name });
  await store.apps.update(app, {
    life: 'decommissioned',
    source: { problems: [] },
  });
}
