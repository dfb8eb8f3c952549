import type { Store } from '../database/Store';
import type { Prelude, StepKind } from '../engine/registries/types';
import type { PullRequestServices } from '../gitHosts/awaitMerge';
import type { BodyLinks } from '../gitHosts/markdown';
import type { OriginRules } from './originOf';
import { planReleasePullRequests } from './planReleasePullRequests';
import { rehearseOrigins } from './rehearseOrigins';
import { runReleasePullRequest } from './runReleasePullRequest';
import type { ReleasePullRequestStep } from './types';

/** Opens a pull request in each repo that a release is built from, before the stage gets it. */
export function createReleasePullRequests(
  services: PullRequestServices &
    OriginRules & { store: Store; links: BodyLinks },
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
