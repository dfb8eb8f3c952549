import { NotFoundError } from '@backstage/errors';
import type { Store } from '../../database/Store';
import type { Changes } from '../../engine/changes/Changes';
import { sidesOfRollout } from '../../engine/changes/sides';
import { readStoredChanges } from '../../engine/changes/storedChanges';
import { inPortal } from '../../gitHosts/markdown';
import { rolloutPath } from '../../model/appPath';
import type { ChangeList } from '../../model/changes/types';
import type { CommentReport, Passage } from '../../model/hostReports';
import { repoKey } from '../../model/repoKey';
import type { RolloutChange } from '../../model/tracing/spans';
import { backoff } from '../../runtime/backoff';
import type { Batch, Channel } from '../telemetry/outbox/Channel';
import { lastStages } from './lastStages';
import { OpenRepos } from './OpenRepos';
import { postReports } from './postReports';
import type { ReporterServices } from './StageReporter';

interface PassageLetter {
  rollout: string;
  passage: Passage;
  time: number;
}

/** How long a batch waits for Git hosts. A later answer is stored, and found at the next attempt. */
const COMMITS_MS = 1_000;
/** How long a host that has refused, or that may not have recorded a merge yet, is asked again. */
const DOUBT_MS = 600_000;
const LONGEST_BACKOFF_MS = 300_000;

/** Finds the pull requests that a rollout has brought to a last stage or taken from it, and has their comments written. */
export class PassageChannel implements Channel<PassageLetter> {
  readonly name = 'pull-requests';
  readonly batchSize = 10;

  constructor(
    private readonly services: ReporterServices & {
      store: Store;
      changes: Changes;
    },
  ) {}

  async rolloutChanged(
    { before, after }: RolloutChange,
    transaction: Store,
  ): Promise<void> {
    if (after.state !== 'Succeeded' || before?.state === 'Succeeded') return;
    const { pipelines, settings, links, clock } = this.services;
    const { id, app, stage, sequence, release, target } = after;
    const last = lastStages(
      pipelines.stagesOf(target.pipeline, app) ?? [],
      settings.gitReports.lastStages,
    );
    if (!last.includes(stage)) return;
    const url = inPortal(links.portalUrl, rolloutPath(after));
    const payload: PassageLetter = {
      rollout: id,
      passage: { app, stage, sequence, release, url, lastStages: last },
      time: clock.now(),
    };
    await transaction.outbox.add(
      [{ channel: this.name, payload }],
      payload.time,
    );
  }

  async send(batch: Batch<PassageLetter>): Promise<void> {
    const results = await Promise.allSettled(
      batch.messages.map(async message => {
        let isWhole = false;
        try {
          isWhole = await this.#follow(message.payload);
        } catch (error) {
          // The app's history has been deleted since.
          if (!(error instanceof NotFoundError)) throw error;
          isWhole = true;
        } finally {
          if (isWhole) batch.done([message]);
          else
            batch.postpone(
              [message],
              backoff(message.attempts + 5, LONGEST_BACKOFF_MS),
            );
        }
      }),
    );
    for (const result of results)
      if (result.status === 'rejected') throw result.reason;
  }

  /** False if the Git host may name more pull requests later. */
  async #follow({ rollout: id, passage, time }: PassageLetter) {
    const { store, changes, clock } = this.services;
    const rollout = await store.rollouts.get(passage.app, id);
    await changes.read(await sidesOfRollout(store, rollout), COMMITS_MS);
    // Read anew, since the releases have only now been given their repos.
    const sides = await sidesOfRollout(store, rollout);
    const { list, doubtful } = await readStoredChanges(store, sides);
    const app = await store.apps.find(passage.app);
    if (!app) return true;
    const repos = new OpenRepos(app, this.services);
    for (const { url, pullRequest, hasLeft } of pullRequestsIn(list)) {
      const repo = repos.find(url)?.url;
      if (repo)
        await this.#record(
          { kind: 'comment', repo, pullRequest, passages: [] },
          { ...passage, hasLeft },
        );
    }
    const isInDoubt = doubtful.length > 0 && clock.now() < time + DOUBT_MS;
    return !list.pending && !isInDoubt;
  }

  #record(blank: CommentReport, passage: Passage): Promise<void> {
    const now = this.services.clock.now();
    return this.services.store.transaction(async transaction => {
      const known = await transaction.hostReports.lockComment(blank, now);
      const earlier = known.passages.find(
        ({ app, stage }) => app === passage.app && stage === passage.stage,
      );
      // Letters may come late, or twice.
      if (earlier && earlier.sequence >= passage.sequence) return;
      const others = known.passages.filter(each => each !== earlier);
      const report = { ...known, passages: [...others, passage] };
      await postReports(transaction, [{ report, phase: 'comment' }], now);
    });
  }
}

function pullRequestsIn({ added, removed }: ChangeList) {
  const found = new Map<
    string,
    { url: string; pullRequest: number; hasLeft?: true }
  >();
  for (const [commits, hasLeft] of [
    [removed, true],
    [added, undefined],
  ] as const)
    for (const { repo: url, pullRequest } of commits) {
      if (!pullRequest) continue;
      const { number } = pullRequest;
      const entry = { url, pullRequest: number, hasLeft };
      found.set(`${repoKey(url)} ${number}`, entry);
    }
  return found.values();
}
