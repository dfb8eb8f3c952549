import {
  isFinished,
  type ThroughlineClient,
} from '@throughline/backstage-plugin-common';
import type { Gitea } from '@throughline/local-stack';
import { createHash, randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Kubectl } from '../kubectl';
import { mergePullRequest, type PullRequestPlan } from './repo';

const POLL_MS = 1_000;
const PATIENCE_MS = 5 * 60_000;

/** What a step acts with. */
export interface Scene {
  app: string;
  /** The one that the story cut last. */
  release: number;
  /** Calls with the CLI's token. */
  ci: ThroughlineClient;
  /** Calls as the signed-in guest. */
  guest: ThroughlineClient;
  kubectl: Kubectl;
  signal: AbortSignal;
}

/** Must be safe to repeat: the demo may be stopped before it has noted that the step is done. */
export type Step = (scene: Scene) => Promise<unknown>;

/** Asks far less often than `waitFor`, since the user is at the portal meanwhile. */
async function until(
  what: string,
  { signal }: Scene,
  holds: () => Promise<unknown>,
): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await holds())) {
    if (Date.now() > deadline)
      throw new Error(`Timed out waiting for ${what}.`);
    await sleep(POLL_MS, undefined, { signal });
  }
}

async function placeIn(stage: string, { ci, app, release }: Scene) {
  const { stages } = await ci.getRelease(app, release);
  return stages.find(({ name }) => name === stage);
}

export const registered: Step = scene =>
  until('its entity', scene, async () => {
    const { items } = await scene.ci.listApps({ q: scene.app });
    return items.some(({ app }) => app === scene.app);
  });

/** Stands in for a CI run, with a made-up trace. The commit is made up too, unless one is given. */
export const release =
  (
    workload: string,
    tag: string,
    metadata: Record<string, string> = {},
    commit?: string,
  ): Step =>
  async scene => {
    const image = `registry.example.com/${scene.app}/${workload}:${tag}`;
    const hex = (bytes: number) => randomBytes(bytes).toString('hex');
    const result = await scene.ci.createRelease(scene.app, {
      images: { [workload]: image },
      commit: commit ?? createHash('sha1').update(image).digest('hex'),
      metadata,
      traceparent: `00-${hex(16)}-${hex(8)}-01`,
      idempotencyKey: `showcase-${tag}`,
    });
    scene.release = result.release.id;
  };

/** Merges the pull requests in turn, and releases the last one's commit. */
export const mergeAndRelease =
  (api: Gitea['api'], tag: string, ...plans: PullRequestPlan[]): Step =>
  async scene => {
    let commit: string | undefined;
    for (const plan of plans) {
      scene.signal.throwIfAborted();
      commit = await mergePullRequest(api, plan);
    }
    await release('api', tag, {}, commit)(scene);
  };

/** Until the release has got as far in the stage as it will. */
export const settles =
  (stage: string): Step =>
  scene =>
    until(`release ${scene.release} in ${stage}`, scene, async () => {
      const place = await placeIn(stage, scene);
      return place?.rollout
        ? isFinished(place.rollout.state)
        : place?.outlook !== 'waiting';
    });

export const promote =
  (stage: string): Step =>
  ({ guest, app, release: id }) =>
    guest.requestPromotion(app, stage, { release: id });

export const bypass =
  (stage: string, reason: string): Step =>
  ({ guest, app, release: id }) =>
    guest.bypass(app, stage, { release: id, reason });

export const reject =
  (reason: string): Step =>
  ({ guest, app, release: id }) =>
    guest.reject(app, id, { reason });

export const pause =
  (stage: string, reason: string): Step =>
  ({ guest, app }) =>
    guest.pause(app, stage, { reason });

/** Approves a while after the soak's end, so that the lineage shows both waits. */
export const approveAfterSoak =
  (stage: string, delayMs: number, reason: string): Step =>
  async scene => {
    await until(`the soak before ${stage}`, scene, async () => {
      const place = await placeIn(stage, scene);
      return !place?.waitingFor?.some(({ kind }) => kind === 'soak');
    });
    await sleep(delayMs, undefined, { signal: scene.signal });
    // The user may have been quicker.
    if ((await placeIn(stage, scene))?.outlook === 'waiting')
      await scene.guest.approve(scene.app, stage, {
        release: scene.release,
        reason,
      });
  };

/** Approves once the release waits for that, unless the user was quicker. */
export const approve =
  (stage: string, reason: string): Step =>
  async scene => {
    const { guest, app, release: id } = scene;
    await until(`release ${id} to reach ${stage}`, scene, async () => {
      const place = await placeIn(stage, scene);
      if (place?.outlook !== 'waiting' || place.rollout) return true;
      if (!place.waitingFor?.some(({ kind }) => kind === 'approval'))
        return false;
      return guest.approve(app, stage, { release: id, reason });
    });
  };

export const kubectl =
  (...args: string[]): Step =>
  scene =>
    scene.kubectl(...args);
