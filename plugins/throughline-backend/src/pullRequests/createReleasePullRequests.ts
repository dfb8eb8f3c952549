import type { Store } from '../database/Store';
import type { Changes } from '../engine/changes/Changes';
import type { Prelude, StepKind } from '../engine/registries/types';
import type { PullRequestServices } from '../gitHosts/awaitMerge';
import type { BodyLinks } from '../gitHosts/markdown';
import type { OriginRules } from '../sources/sourceRepoOf';
import { planReleasePullRequests } from './planReleasePullRequests';
import { rehearseOrigins } from './rehearseOrigins';
import { runReleasePullRequest } from './runReleasePullRequest';
import type { ReleasePullRequestStep } from './types';

/** Opens a pull request in each repo that a release is built from, before the stage gets it. */
export function createReleasePullRequests(
  services: PullRequestServices &
    OriginRules & { store: Store; links: BodyLinks; changes: Changes },
): Prelude {
  const stepKind: StepKind<ReleasePullRequestStep> = {
    kind: 'release-pull-request',
    // Only opening one waits out a pause.
    handlesPause: true,
    run: (context, step) =>
      runReleasePullRequest({ ...context, ...services }, step),
  };
  return {
    stepKind,
    plan: context => planReleasePullRequests(services, context),
    rehearse: (placement, entity, previous) =>
      rehearseOrigins(entity, placement, services, previous),
  };
}
