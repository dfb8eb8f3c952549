import { arrivalStep } from '@throughline/backstage-plugin-node';
import type {
  DriverRuntime,
  Leftovers,
  StepKind,
} from '../../engine/registries/types';
import type { DriverDefinition } from '../../model/drivers';
import { asSentence } from '../../runtime/asSentence';
import { awaitEvidence } from '../../workloads/evidence/awaitEvidence';
import { EVIDENCE } from '../../workloads/evidence/types';
import { askAppliers } from './appliers/askAppliers';
import type { GitEvidenceStep } from './appliers/compareCommits';
import { branchesLeft, closePullRequest } from './closePullRequest';
import { commitRelease } from './commitRelease';
import { explainOverlap } from './explainOverlap';
import type { GitServices } from './GitContext';
import { gitDestinationOf } from './gitDestinationOf';
import { mergeRelease } from './mergeRelease';
import { rehearseEdits } from './rehearseEdits';
import { rightsToSee } from './rights';
import { gitSettings, type GitSettings } from './settings';
import { GIT_DRIVER } from './stored';
import { surveyGit } from './surveyGit';
import type {
  CommitStep,
  GitDestination,
  LeftBranch,
  MergeStep,
} from './types';

/** Commits rendered objects, or new versions in files that others keep, for something else to apply. */
export const gitDefinition: DriverDefinition<GitSettings, GitDestination> = {
  name: GIT_DRIVER,
  settings: gitSettings,
  traits: ({ edit }) => ({
    promotable: true,
    ownsObjects: false,
    rendersSpecs: !edit,
  }),
  destination: gitDestinationOf,
  steps: ({ pullRequest, timeout }) => ({
    once: [
      { kind: 'commit', title: 'Commit' },
      ...(pullRequest
        ? [{ kind: 'merge', title: 'Pull request', awaitsPerson: true }]
        : []),
    ],
    each: arrivalStep({
      timeoutMs: timeout,
      deployer: 'what applies the repo',
    }),
  }),
  rights: (settings, { platform }) => rightsToSee(settings, platform),

  rehearse(destination, { stage, snapshot, entity }) {
    const misfits = destination.edit
      ? rehearseEdits(stage, destination.edit, snapshot)
      : [];
    const overlap = explainOverlap(destination, entity);
    if (misfits.length > 0 || !overlap) return misfits;
    return [
      {
        severity: 'error',
        message: `The release cannot be written to Git for stage ${stage}.`,
        fix: asSentence(overlap),
      },
    ];
  },
};

export function createGitDriver(
  services: GitServices,
): DriverRuntime<GitDestination> {
  const leftovers: Leftovers<LeftBranch> = {
    of: branchesLeft,
    cleanUp: async (context, left) => closePullRequest(services, context, left),
  };
  const commit: StepKind<CommitStep, GitDestination> = {
    kind: 'commit',
    run: (context, step) => commitRelease({ ...context, ...services }, step),
    leftovers,
  };
  const merge: StepKind<MergeStep, GitDestination> = {
    kind: 'merge',
    // A pull request that is open may be merged during a pause.
    handlesPause: true,
    run: (context, step) => mergeRelease({ ...context, ...services }, step),
  };
  const evidence: StepKind<GitEvidenceStep, GitDestination> = {
    kind: EVIDENCE,
    run(given, step) {
      const context = { ...given, ...services };
      return awaitEvidence(context, step, askAppliers(context));
    },
  };
  return {
    name: GIT_DRIVER,
    survey: context => surveyGit({ ...context, ...services }),
    stepKinds: [commit, merge, evidence],
  };
}
