import {
  shortCommit,
  type BuiltFrom,
  type Deployment,
  type EnvironmentReport,
  type Tracked,
} from '../../model/hostReports';
import { repoKey } from '../../model/repoKey';
import { DECOMMISSIONED, showRollout, type RolloutFacts } from './wording';

type Environment = Tracked<EnvironmentReport>;

/** How many rollouts a host may miss, and still learn how the one that it last heard of ended. */
const KEPT = 10;

/** The environments of a stage, one for each repo, as a rollout starts or ends. */
export function environmentsAfterRollout(
  known: Environment[],
  rollout: RolloutFacts,
  commits: BuiltFrom[],
  isProduction: boolean,
): Environment[] {
  const { app, stage } = rollout;
  const reports = new Map(
    known.map(({ report }) => [repoKey(report.repo), report]),
  );
  for (const { repo } of commits)
    if (!reports.has(repoKey(repo)))
      reports.set(repoKey(repo), {
        kind: 'deployment',
        app,
        stage,
        repo,
        isProduction,
        deployments: [],
      });
  return [...reports].map(([key, report]) =>
    track({
      ...report,
      isProduction,
      deployments: deploymentsAfter(
        report.deployments,
        rollout,
        commits.filter(({ repo }) => repoKey(repo) === key),
      ),
    }),
  );
}

export function environmentAfterRemoval({ report }: Environment): Environment {
  const deployments = retire(report.deployments, DECOMMISSIONED).map(
    (each): Deployment =>
      each.state === 'running'
        ? { ...each, state: 'stopped', description: DECOMMISSIONED }
        : each,
  );
  return track({ ...report, deployments });
}

function deploymentsAfter(
  before: Deployment[],
  rollout: RolloutFacts,
  commits: BuiltFrom[],
): Deployment[] {
  const partOf = ({ commit, build }: BuiltFrom) =>
    `${shortCommit(commit)} ${build}`;
  const parts = commits.map(partOf);
  const live = before.find(({ state }) => state === 'deployed');
  const isAsLive =
    live?.parts.length === parts.length &&
    parts.every(part => live.parts.includes(part));
  if (isAsLive && live === before.at(-1)) return before;

  const shown = showRollout(rollout);
  const others = before.filter(each => each.rollout !== rollout.id);
  const earlier =
    shown.state === 'deployed'
      ? retire(others, `Replaced by release ${rollout.release}`)
      : others;
  // A deployment has one commit. Of several in a repo, it gets the first that is new.
  const { commit } =
    before.find(each => each.rollout === rollout.id) ??
    commits.find(each => !live?.parts.includes(partOf(each))) ??
    commits.at(0) ??
    {};
  if (!commit) return earlier;
  return [...earlier, { rollout: rollout.id, commit, parts, ...shown }].filter(
    ({ state }, index, all) =>
      state === 'deployed' || index >= all.length - KEPT,
  );
}

function retire(deployments: Deployment[], description: string): Deployment[] {
  return deployments.map(each =>
    each.state === 'deployed'
      ? { ...each, state: 'inactive', description }
      : each,
  );
}

function track(report: EnvironmentReport): Environment {
  const isLive = report.deployments.some(
    ({ state }) => state === 'running' || state === 'deployed',
  );
  return { report, phase: isLive ? 'live' : 'past' };
}
