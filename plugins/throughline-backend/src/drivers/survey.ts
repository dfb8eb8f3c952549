import { assertMayBorrowAccounts } from '../engine/rendering/borrowedAccounts';
import type { Survey } from '../model/rollouts/planRollout';
import type { RolloutContext } from '../workloads/RolloutContext';
import { surveyRendered } from './apply/applyDriver';
import { admit, surveyApplication } from './argocd/admit';
import { surveyGit } from './git/surveyGit';
import { surveyObserved } from './observe/observeDriver';

/** What the stage's driver finds before a rollout starts. It writes nothing. */
export async function survey(context: RolloutContext): Promise<Survey> {
  const found = await surveyByDriver(context);
  await assertMayBorrowAccounts(context, found);
  return found;
}

async function surveyByDriver(context: RolloutContext): Promise<Survey> {
  const { driver, git, argocd } = context.rollout.target;
  // A commit that cannot be synced is better not made.
  if (git && argocd) await admit(context);
  switch (driver) {
    case 'argocd':
      return surveyApplication(context);
    case 'observe':
      return surveyObserved(context.rollout);
    case 'git':
      return surveyGit(context);
    default:
      return surveyRendered(context);
  }
}
