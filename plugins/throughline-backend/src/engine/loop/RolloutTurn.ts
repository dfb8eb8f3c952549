import { isFinished } from '@throughline/backstage-plugin-common';
import { setImmediate } from 'node:timers/promises';
import { cleanUpJobs } from '../../checks/task/cleanUpJobs';
import { queueTasks } from '../../checks/task/queueTasks';
import { settleEarlierJobs } from '../../checks/task/settleEarlierJobs';
import type { LogRecord } from '../../database/TraceTables';
import { withdraw } from '../../drivers/git/withdraw';
import { classify } from '../../model/errors/classify';
import type { Release } from '../../model/releases/types';
import { advance, close } from '../../model/rollouts/advance';
import { areSameSteps } from '../../model/rollouts/changedSteps';
import { remember } from '../../model/rollouts/memory';
import { isDelivery, leavesOf, mapSteps } from '../../model/rollouts/tree';
import type { GroupStep, Plan, Rollout } from '../../model/rollouts/types';
import { withRoot } from '../../model/rollouts/withRoot';
import type { RolloutContext } from '../../workloads/RolloutContext';
import { strayJobs } from '../drift/strays';
import { claimedNamespace } from '../namespaces/claimNamespace';
import { findClosure } from '../stages/closure';
import { describePause, readPause } from '../stages/pause';
import type { HeldStage, TurnResult } from './HeldStage';
import type { Loaded } from './LoadedRollouts';
import { makePlan } from './makePlan';
import { recordChange } from './recordChange';
import { runStep } from './runStep';

/**
 * Moves a stage's rollout as far as it can go without waiting. Each decision is stored before it is
 * acted on, and each act is safe to repeat, so the process may die between any two lines.
 */
export class RolloutTurn {
  #result: TurnResult = {};
  /** When the stage opens, if a freeze or a window holds the rollout. */
  #opensAt = Infinity;

  private constructor(
    private readonly stage: HeldStage,
    private rollout: Rollout,
    private readonly release: Release,
  ) {}

  static async take(
    stage: HeldStage,
    { rollout, release }: Loaded,
  ): Promise<TurnResult & { rollout: Rollout }> {
    const turn = new RolloutTurn(stage, rollout, release);
    return { ...(await turn.#take()), rollout: turn.rollout };
  }

  /** Ends the stage's rollout for an internal error, if it is unfinished, without running any step. */
  static async fail(stage: HeldStage, reason: string): Promise<void> {
    const { store, clock } = stage.services;
    const { app, rolloutId } = stage.record;
    const rollout = await store.rollouts.get(app, rolloutId);
    const release = await store.releases.get(app, rollout.release);
    if (isFinished(rollout.state)) return;
    await new RolloutTurn(stage, rollout, release).#store({
      ...close(rollout.root, 'Failed', capitalized(reason), clock.now()),
      internal: true,
    });
  }

  async #take(): Promise<TurnResult> {
    const { services, record } = this.stage;
    const strays = strayJobs(services, record, this.rollout);
    if (strays.length > 0)
      await this.stage.save({
        memory: { ...record.memory, jobs: [...record.memory.jobs, ...strays] },
      });
    const wasFinished = isFinished(this.rollout.state);
    const earlier = await (this.rollout.state === 'Running'
      ? cleanUpJobs(this.stage, 'stop')
      : settleEarlierJobs(this.stage));
    if (this.rollout.state === 'Pending') {
      const { obstacle = earlier.obstacle, wakeAt } = await withdraw(
        this.stage,
        this.rollout,
      );
      this.#result = { wakeAt };
      await (obstacle ? this.#stayPending(obstacle) : this.#plan());
    }
    // SQLite answers without any I/O, so a chain of steps that end at once would otherwise keep all else waiting.
    while (this.rollout.state === 'Running' && (await this.#runSteps()))
      await setImmediate();

    const finished = isFinished(this.rollout.state);
    const left =
      finished && !wasFinished ? await settleEarlierJobs(this.stage) : earlier;
    const expired = await cleanUpJobs(this.stage, 'expire');
    const own = finished ? await withdraw(this.stage, this.rollout) : {};
    return {
      wakeAt: Math.min(
        (own.obstacle ? own.wakeAt : this.#result.wakeAt) ?? Infinity,
        left.wakeAt ?? Infinity,
        this.#opensAt,
      ),
      retry: this.#result.retry || expired.retry || left.retry,
      idle:
        finished && !own.obstacle && this.stage.record.memory.jobs.length === 0,
    };
  }

  async #plan(): Promise<void> {
    const { rollout } = this;
    const { clock, logger } = this.stage.services;
    const context = await this.#context();
    if (context.paused)
      return this.#stayPending(`The stage is ${context.paused}`);
    let planned: { plan: Plan; root: GroupStep };
    try {
      planned = await makePlan(context, this.stage.record.memory);
    } catch (error) {
      const { reason, retry } = classify(error, rollout, logger);
      const sentence = capitalized(reason);
      this.#result = { retry };
      return retry
        ? this.#stayPending(sentence)
        : this.#store(close(rollout.root, 'Failed', sentence, clock.now()));
    }
    return this.#store(advance(planned.root, clock.now()), {
      plan: planned.plan,
    });
  }

  #stayPending(reason: string): Promise<void> {
    return this.#store({ ...this.rollout.root, reason });
  }

  /** True if that started a step or an attempt, or made room for a queued task, which must be acted on at once. */
  async #runSteps(): Promise<boolean> {
    const { clock } = this.stage.services;
    const running = leavesOf(
      this.rollout.root,
      step => step.state === 'Running',
    );
    const context = await this.#context(
      running.some(
        step =>
          // A sync may have to be asked for again.
          step.kind === 'sync' ||
          ((step.kind === 'apply' ||
            step.kind === 'prune' ||
            isDelivery(step)) &&
            step.writtenAt === undefined),
      ),
    );
    const queued = queueTasks(
      running,
      context.services.settings.limits.jobsPerStage,
      context.now,
    );
    // All settle before the turn ends, so that none still writes when a successor starts.
    const settled = await Promise.allSettled(
      running.map(step => queued.get(step.id) ?? runStep(context, step)),
    );
    const reports = settled.map(outcome => {
      if (outcome.status === 'rejected') throw outcome.reason;
      return outcome.value;
    });

    const now = clock.now();
    const reported = new Map(
      reports.map(({ step }) => [
        step.id,
        step.finishedAt ? { ...step, finishedAt: now } : step,
      ]),
    );
    const before = new Set(activity(this.rollout.root));
    const logs = reports.flatMap(({ step, log }) =>
      log ? [{ spanId: step.id, ...log }] : [],
    );
    await this.#store(
      advance(
        mapSteps(this.rollout.root, step => reported.get(step.id) ?? step),
        now,
      ),
      { logs },
    );

    this.#result = {
      retry: reports.some(report => report.retry),
      wakeAt: Math.min(...reports.map(report => report.wakeAt ?? Infinity)),
    };
    const after = activity(this.rollout.root);
    return (
      after.some(entry => !before.has(entry)) ||
      (queued.size > 0 && after.length < before.size)
    );
  }

  /** One transaction holds the steps, their spans and logs, the stage's memory, and the promotions that a success causes. */
  async #store(
    root: GroupStep,
    {
      plan = this.rollout.plan,
      logs = [],
    }: { plan?: Plan; logs?: LogRecord[] } = {},
  ): Promise<void> {
    const { stage, release, rollout: before } = this;
    if (
      logs.length === 0 &&
      plan === before.plan &&
      areSameSteps(before.root, root)
    )
      return;
    const after = withRoot({ ...before, plan }, root);

    const { promoter, logger, wake } = stage.services;
    const started = await stage.services.store.transaction(async store => {
      const app =
        after.state === 'Succeeded' || after.state === 'Failed'
          ? await store.apps.lock(after.app)
          : undefined;
      await stage.save(
        {
          memory: remember(
            stage.record.memory,
            before,
            after,
            release.snapshot,
          ),
        },
        store,
      );
      await recordChange(store, before, after, release.snapshot);
      await store.traces.putLogs(after.id, logs);
      return app ? promoter.afterRollout(store, app, release, after) : [];
    });
    this.rollout = after;
    wake(started);
    if (isFinished(after.state))
      logger.info(
        `Release ${after.release} of ${after.app} in ${after.stage}: ${after.state}. ${after.reason}`,
      );
  }

  /** `willWrite`: only then does a pause matter. */
  async #context(willWrite = true): Promise<RolloutContext> {
    const { stage, rollout } = this;
    const { clock, background, wake } = stage.services;
    const { app, id: rolloutId, target } = rollout;
    const wakeStage = () =>
      wake([{ app, stage: rollout.stage, rolloutId, cluster: target.cluster }]);
    const pause = willWrite
      ? await readPause(stage.services, stage.record, rollout.target)
      : undefined;
    const closure =
      willWrite && !pause
        ? await findClosure(stage.services, rollout, clock.now())
        : undefined;
    this.#opensAt = closure?.until ?? Infinity;
    return {
      rollout,
      snapshot: this.release.snapshot,
      // Looked up on use, so that a cluster which is no longer configured becomes the step's reason.
      get namespace() {
        return claimedNamespace(stage.services, rollout);
      },
      services: stage.services,
      now: clock.now(),
      paused: pause ? describePause(pause) : closure?.reason,
      confirm: () => stage.confirm(),
      wake: wakeStage,
      inBackground: (key, work) => background.poll(key, work, wakeStage),
    };
  }
}

/** Only our own first words: any other may be a name. */
function capitalized(reason: string): string {
  return reason.replace(
    /^(waiting|cluster|internal) /,
    word => word[0].toUpperCase() + word.slice(1),
  );
}

/** Names each running step and attempt. */
function activity(root: GroupStep): string[] {
  return leavesOf(root, step => step.state === 'Running').map(step =>
    step.kind === 'task' ? `${step.id}/${step.attempts.length}` : step.id,
  );
}
