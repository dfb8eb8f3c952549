import type { BusyStage } from '../../database/StageTable';
import type { Store } from '../../database/Store';
import type { App } from '../../model/apps';
import type { Release } from '../../model/releases/types';
import type { Rollout } from '../../model/rollouts/types';
import { afterFailure } from './afterFailure';
import { stagesOf, type PromotionContext } from './candidates';
import { settleLine } from './line';
import { haltedBy } from './waves';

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
    const stages = stagesOf(this.services.pipelines, release);
    const freed = await haltedBy(
      store,
      release,
      stages.find(({ name }) => name === passed),
    );
    for (const stage of stages) {
      const key = { app: app.name, stage: stage.name };
      const isNext =
        passed === undefined
          ? stage.after.length === 0
          : stage.after.includes(passed) || freed.includes(stage.name);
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
      // Releases in line now bring fewer commits, so more of their approvals may count.
      if (
        stagesOf(this.services.pipelines, release).some(
          ({ name, policy }) =>
            name === stage && policy.approvals?.excludeAuthors,
        )
      )
        await store.line.makeDue(app.name);
      return this.promoteAutomatically(store, app, release, stage);
    }
    return afterFailure(this.contextOf(store, app), release, rollout);
  }
}
