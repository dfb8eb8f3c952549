import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Store } from '../database/Store';
import type { Snapshot } from '../model/releases/types';
import { newSpanId } from '../model/tracing/ids';
import type { OriginRules } from '../sources/sourceRepoOf';
import type { RolloutContext } from '../workloads/RolloutContext';
import { originOf, type OriginInput } from './originOf';
import type { ReleasePullRequestStep } from './types';

/** The steps that come before all others of a rollout. */
export async function planReleasePullRequests(
  services: OriginRules & { store: Store },
  { rollout, snapshot }: Pick<RolloutContext, 'rollout' | 'snapshot'>,
): Promise<ReleasePullRequestStep[]> {
  const { app, stage, decision } = rollout;
  const { releasePullRequest: target, traits } = rollout.target;
  // What an observed stage finds has been deployed already.
  if (!target || !traits.promotable || decision?.kind === 'rollback') return [];
  const { store } = services;
  const last = await store.rollouts.newest({ app, stage, state: 'Succeeded' });
  const running =
    last && (await store.releases.get(app, last.release)).snapshot;
  const lastTarget = last && (await store.rollouts.get(app, last.id)).target;
  return releasePullRequestSteps(
    {
      entity: (await store.apps.find(app))?.entity,
      snapshot,
      target,
      running,
      // The cut has judged a release's origins for every stage. A FIAAS Application's release has had no cut.
      accepted: snapshot.application
        ? lastTarget?.releasePullRequest && running
        : snapshot,
    },
    services,
  );
}

/** One step for each origin of the workloads that differ from `running`. */
export function releasePullRequestSteps(
  input: OriginInput & { running?: Snapshot },
  rules: OriginRules,
): ReleasePullRequestStep[] {
  const { snapshot, running, target } = input;
  // Unchanged workloads too: a FIAAS Application's next rollout takes this one's origins as accepted.
  for (const { name, origin } of snapshot.definition.workloads)
    if (origin) originOf(name, input, rules);
  // The source's commit is not compared: it moves whenever any workload's spec does.
  const changed = snapshot.workloads.filter(
    ({ name, image, commit }) =>
      !running?.workloads.some(
        other =>
          other.name === name &&
          other.image === image &&
          other.commit === commit,
      ),
  );
  const steps = new Map<string, ReleasePullRequestStep>();
  for (const { name, image } of changed) {
    const { repo, commit } = originOf(name, input, rules);
    if (!commit && !target.head)
      throw new StepFailure(
        `The release does not say which commit of ${repo} workload ${name} is built from, so it can have no release pull request. Release with --origin-commit ${name}=SHA, or ask the operator to set the stage's releasePullRequest.head`,
      );
    const step: ReleasePullRequestStep = steps.get(repo.toLowerCase()) ?? {
      id: newSpanId(),
      kind: 'release-pull-request',
      role: 'delivery',
      title: 'Release pull request',
      awaitsPerson: true,
      name: `release pull request ${new URL(repo).pathname.slice(1)}`,
      wave: -1,
      state: 'Pending',
      reason: 'not started',
      repo,
      workloads: [],
      attributes: {
        'vcs.repository.url.full': repo,
        'vcs.ref.base.name': target.base,
      },
    };
    steps.set(repo.toLowerCase(), {
      ...step,
      workloads: [...step.workloads, { name, image, commit }],
    });
  }
  return [...steps.values()];
}
