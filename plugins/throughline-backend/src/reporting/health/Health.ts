import type {
  AppHealth,
  StageHealth,
} from '@throughline/backstage-plugin-common';
import { isDeepStrictEqual } from 'node:util';
import type { EngineServices } from '../../engine/EngineServices';
import { needsClaim } from '../../engine/namespaces/judgeClaim';
import { describeInternalError, mayPass } from '../../model/errors/classify';
import { hasCode, KubernetesError } from '../../model/errors/KubernetesError';
import type { Snapshot } from '../../model/releases/types';
import type { Rollout } from '../../model/rollouts/types';
import { logError } from '../../runtime/logError';
import { messageOf } from '../../runtime/messageOf';
import { Throttle } from '../../runtime/Throttle';
import { withDeadline } from '../../runtime/withDeadline';
import type { Observer } from '../../workloads/watching/Observer';
import { OnDemandWatches } from '../../workloads/watching/OnDemandWatches';
import { judgeStage } from './judgeStage';
import { isRendered, readOthers, readRendered } from './readWorkloads';

const DEADLINE_MS = 2000;
const PAUSE_MS = 100;
/** Only the stages that were last looked at are kept up: no page is likely to be open on the rest. */
const KEPT_STAGES = 300;
/** Fewer of those whose objects others made: each takes watches of its own namespace. */
const FOLLOWED_STAGES = 40;

interface Kept {
  rollout: Rollout;
  snapshot: Snapshot;
  told?: StageHealth;
}

/** How stages are doing now. Once one has been asked for, `changed` is called whenever the answer would differ. */
export class Health {
  readonly #kept = new Map<string, Kept>();
  readonly #onDemand: OnDemandWatches;
  readonly #throttle = new Throttle(key => void this.#lookAgain(key), PAUSE_MS);

  constructor(
    private readonly services: Pick<
      EngineServices,
      'store' | 'clusters' | 'logger'
    > & { observer: Observer },
    private readonly changed: () => void,
  ) {
    this.#onDemand = new OnDemandWatches(
      services.clusters,
      services.observer.kinds,
    );
    services.clusters.onPlaceChange((cluster, namespace) => {
      for (const [
        key,
        {
          rollout: { target },
        },
      ] of this.#kept)
        if (
          target.cluster === cluster &&
          (namespace ?? target.namespace) === target.namespace
        )
          this.#throttle.ask(key);
    });
  }

  async of(app: string): Promise<AppHealth> {
    const { store } = this.services;
    const stages = (await store.stages.ofApp(app)).map(
      async ({ rolloutId }) => {
        const rollout = await store.rollouts.get(app, rolloutId);
        if (!(await this.#mayLook(rollout)))
          return blind(
            rollout,
            'unknown',
            `The app has no claim on namespace ${rollout.target.namespace}`,
          );
        const kept = this.#keep(
          rollout,
          (await store.releases.get(app, rollout.release)).snapshot,
        );
        kept.told = await this.#look(kept);
        return kept.told;
      },
    );
    return { stages: await Promise.all(stages) };
  }

  stop(): void {
    this.#throttle.stop();
  }

  /** Objects without the stage's labels may be another team's, until the app has claimed their namespace. */
  async #mayLook(rollout: Rollout): Promise<boolean> {
    const { app, target, plan } = rollout;
    if (plan || isRendered(rollout) || !needsClaim(target) || !target.namespace)
      return true;
    const { namespaceClaims } = this.services.store;
    return (await namespaceClaims.find({ ...target, app }))?.state === 'held';
  }

  #keep(rollout: Rollout, snapshot: Snapshot): Kept {
    const key = `${rollout.app}:${rollout.stage}`;
    const kept: Kept = { rollout, snapshot };
    // A map keeps the order of insertion, so the first is the one that was looked at longest ago.
    this.#kept.delete(key);
    this.#kept.set(key, kept);
    if (!isRendered(rollout))
      this.#onDemand.follow(rollout, '', {
        ...rollout.target,
        concerns: () => false,
        wake: () => {},
      });
    const all = [...this.#kept];
    const followed = all.filter(([, other]) => !isRendered(other.rollout));
    for (const [oldest, dropped] of [
      ...all.slice(0, -KEPT_STAGES),
      ...followed.slice(0, -FOLLOWED_STAGES),
    ]) {
      this.#kept.delete(oldest);
      this.#onDemand.unfollow(dropped.rollout);
    }
    return kept;
  }

  async #lookAgain(key: string): Promise<void> {
    const kept = this.#kept.get(key);
    if (!kept) return;
    const health = await this.#look(kept);
    if (isDeepStrictEqual(health, kept.told)) return;
    kept.told = health;
    this.changed();
  }

  async #look({ rollout, snapshot }: Kept): Promise<StageHealth> {
    const { stage: name, target, state } = rollout;
    if (!target.namespace)
      return blind(rollout, 'unknown', 'The stage has no namespace');
    if (!this.services.clusters.has(target.cluster))
      return blind(
        rollout,
        'unknown',
        `Cluster ${target.cluster} is no longer configured`,
      );
    try {
      const reading = isRendered(rollout)
        ? readRendered(this.services, rollout, snapshot)
        : readOthers(this.services, this.#onDemand, rollout, snapshot);
      return {
        name,
        ...judgeStage(
          await withDeadline('Its answer', DEADLINE_MS, reading),
          state,
        ),
      };
    } catch (error) {
      if (!mayPass(error) && !(error instanceof KubernetesError)) {
        const what = `The health of ${rollout.app}:${name} cannot be judged`;
        logError(this.services.logger, what, error);
        return blind(
          rollout,
          'unknown',
          `${what}: ${describeInternalError(error)}`,
        );
      }
      return error instanceof Error && hasCode(error.cause, 403)
        ? blind(
            rollout,
            'unknown',
            `Throughline may not read namespace ${target.namespace}`,
          )
        : blind(
            rollout,
            'unreachable',
            `Cluster ${target.cluster} cannot be reached: ${messageOf(error)}`,
          );
    }
  }
}

function blind(
  { stage }: Rollout,
  state: StageHealth['state'],
  reason: string,
): StageHealth {
  return { name: stage, state, reason, workloads: [] };
}
