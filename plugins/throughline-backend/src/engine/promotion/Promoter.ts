import type { BusyStage } from '../../database/StageTable';
import type { Store } from '../../database/Store';
import type { App } from '../../model/apps';
import type { Release } from '../../model/releases/types';
import { failedInternally } from '../../model/rollouts/advance';
import type { Rollout } from '../../model/rollouts/types';
import { verdictOf } from '../../model/rollouts/verdictOf';
import { stagesOf, type PromotionContext } from './candidates';
import { settleLine } from './line';
import { readPast } from './readPast';
import { readRollback, startRollback } from './rollBack';

/** The promotions that rules make. Each method runs in a transaction that has locked the app; wake what it returns after that. */
export class Promoter {
  constructor(
    private readonly services: Omit<PromotionContext, 'store' | 'app'>,
  ) {}

  /** For the decisions that people ask for. */
  contextOf(store: Store, app: App): PromotionContext {
    const { pipelines, registries, clock } = this.services;
    return { store, app, pipelines, registries, clock };
  }

  /** Sends a release on: from the stage that it has just passed or, if none is given, into the pipeline. */
  async promoteAutomatically(
    store: Store,
    app: App,
    release: Release,
    passed?: string,
  ): Promise<BusyStage[]> {
    // The right to write an Application in one namespace is no right to deploy anywhere else.
    if (release.snapshot.application || release.cause === 'discovery')
      return [];
    const started: BusyStage[] = [];
    for (const stage of stagesOf(this.services.pipelines, release)) {
      const key = { app: app.name, stage: stage.name };
      const isNext =
        passed === undefined
          ? stage.after.length === 0
          : stage.after.includes(passed);
      if (
        !isNext ||
        stage.promotion !== 'automatic' ||
        !stage.traits.promotable
      )
        continue;
      if ((await store.stages.find(key))?.removal !== undefined) continue;
      // A rule never moves a stage backwards, nor repeats a release: not even one that was rolled back.
      if (
        (await store.rollouts.highestRelease(app.name, stage.name)) >=
        release.id
      )
        continue;
      const inLine = (await store.line.of(key)).some(
        entry => entry.release === release.id,
      );
      const joining = {
        release: release.id,
        since: this.services.clock.now(),
        askers: [],
        waits: [],
      };
      const { entered } = await settleLine(
        this.contextOf(store, app),
        stage.name,
        inLine ? undefined : joining,
      );
      if (entered) started.push(entered.started);
    }
    return started;
  }

  /** What follows from a rollout that has just succeeded or failed. */
  async afterRollout(
    store: Store,
    app: App,
    release: Release,
    rollout: Rollout,
  ): Promise<BusyStage[]> {
    const { stage } = rollout;
    if (rollout.state === 'Succeeded') {
      await store.marks.remove(app.name, {
        kind: 'rolled-back',
        release: release.id,
        stage,
      });
      return this.promoteAutomatically(store, app, release, stage);
    }
    const good = await this.#wayBack(store, release, rollout);
    if (good === undefined) return [];
    const { started } = await startRollback(this.contextOf(store, app), stage, {
      release: good,
      leaves: release.id,
      reason: `Release ${release.id} failed. ${rollout.reason}`,
    });
    return started ? [started] : [];
  }

  /** The release that a failure sends the stage back to, if any. */
  async #wayBack(
    store: Store,
    release: Release,
    rollout: Rollout,
  ): Promise<number | undefined> {
    const { app, stage, decision } = rollout;
    const stageOf = (some: Release) =>
      stagesOf(this.services.pipelines, some).find(
        ({ name }) => name === stage,
      );
    // A rollback that fails is for a person to look at, or the stage would walk back through its whole history.
    if (
      !stageOf(release)?.policy.autoRollback ||
      decision?.kind === 'rollback' ||
      verdictOf(rollout) !== 'failed'
    )
      return undefined;
    // A rollback would also mark the release's images as bad, and nothing is known against them.
    if (failedInternally(rollout.root)) return undefined;
    // A release that was running well, and fails when it is redeployed, is not what went wrong.
    if (
      (await store.rollouts.newest({ app, stage, state: 'Succeeded' }))
        ?.release === release.id
    )
      return undefined;
    // Not by what was last seen to run: that may trail a write which has only just failed.
    const { attempts } = await readPast(store, rollout);
    const choice = await readRollback(store, rollout, { attempts });
    // A failure that changed nothing says nothing against the release that runs.
    if (choice.release === undefined || choice.leaves !== release.id)
      return undefined;
    // A refusal would undo the transaction that stores the failure.
    const earlier = await store.releases.get(app, choice.release);
    return earlier.cause !== 'discovery' && stageOf(earlier)?.traits.promotable
      ? earlier.id
      : undefined;
  }
}
