import {
  reportId,
  type BuiltFrom,
  type ReportPhase,
  type Shown,
  type ShownState,
  type StatusReport,
  type Tracked,
} from '../../model/hostReports';
import type { PendingPromotion } from '../../model/promotion';
import type { StageKey } from '../../model/stages';
import {
  DECOMMISSIONED,
  showRolledBack,
  showRollout,
  showWait,
  showWithdrawn,
  type RolloutFacts,
} from './wording';

type Status = Tracked<StatusReport>;

const PHASES: Record<ShownState, ReportPhase> = {
  waiting: 'waiting',
  running: 'running',
  deployed: 'live',
  failed: 'past',
  stopped: 'past',
};

/**
 * The statuses that change as a rollout starts or ends. `commits`: those of its release. `leaving`: those of the release
 * that it rolls back.
 */
export function statusesAfterRollout(
  known: Status[],
  rollout: RolloutFacts,
  commits: BuiltFrom[],
  leaving: BuiltFrom[],
): Status[] {
  const shown = showRollout(rollout);
  const before = byId(known);
  const own = byId(
    [
      // A repo that has been closed to the app meanwhile must not stay pending.
      ...known.flatMap(({ phase, report }) =>
        phase === 'running' && report.rollout === rollout.id ? report : [],
      ),
      ...commits,
    ].map(commit =>
      statusOf(rollout, commit, rollout.release, shown, rollout.id),
    ),
  );
  const changed = [...own].flatMap(([id, next]) => {
    const was = before.get(id);
    // Another workload's change, and its failure, say nothing of a commit that only comes along.
    const comesAlong =
      was?.phase === 'live' && was.report.build === next.report.build;
    return comesAlong ? [] : next;
  });
  if (shown.state !== 'deployed') return changed;

  const replaced = known
    .filter(({ phase }) => phase === 'live')
    .map(({ report }): Status => ({ report, phase: 'past' }));
  const others = byId([...replaced, ...takenAway(known, rollout, leaving)]);
  return [
    ...changed,
    ...[...others].flatMap(([id, status]) => (own.has(id) ? [] : status)),
  ];
}

/** A rollback may pass over several releases, and takes the commits of each away. */
function takenAway(
  known: Status[],
  rollout: RolloutFacts,
  leaving: BuiltFrom[],
): Status[] {
  if (rollout.decision?.kind !== 'rollback') return [];
  const { rolledBack = 0 } = rollout.decision;
  return [
    ...known.flatMap(({ report }) =>
      report.state === 'deployed' ? report : [],
    ),
    ...leaving.map(commit => ({ ...commit, release: rolledBack })),
  ]
    .filter(({ release }) => release > rollout.release)
    .map(left =>
      statusOf(
        rollout,
        left,
        left.release,
        showRolledBack(left.release, rollout),
        rollout.id,
      ),
    );
}

/** The statuses of the releases that wait in a stage's line, newest first, and of those that have left it. */
export function statusesOfLine(
  known: Status[],
  key: StageKey,
  line: Array<{ pending: PendingPromotion; commits: BuiltFrom[] }>,
  url: string | undefined,
): Status[] {
  const before = byId(known);
  const withdrawn = known
    .filter(({ phase }) => phase === 'waiting')
    .map(({ report }) =>
      statusOf(key, report, report.release, {
        ...showWithdrawn(report.release),
        url: report.url,
      }),
    );
  const waiting = [...line]
    .reverse()
    .flatMap(({ pending, commits }) =>
      commits.map(commit =>
        statusOf(key, commit, pending.release, showWait(pending, url)),
      ),
    )
    .filter(({ report }) => {
      const phase = before.get(reportId(report))?.phase;
      return phase !== 'live' && phase !== 'running';
    });
  return [...byId([...withdrawn, ...waiting]).values()];
}

/** What was deployed still was. Only a status that is pending has to change. */
export function statusAfterRemoval({ report, phase }: Status): Status {
  return {
    phase: 'past',
    report:
      phase === 'live'
        ? report
        : { ...report, state: 'stopped', description: DECOMMISSIONED },
  };
}

function statusOf(
  { app, stage }: StageKey,
  { repo, commit, build }: BuiltFrom,
  release: number,
  { state, description, url }: Shown,
  rollout?: string,
): Status {
  const place = { app, stage, repo, commit, build, release, rollout };
  return {
    phase: PHASES[state],
    report: { kind: 'status', ...place, state, description, url },
  };
}

/** Of two about one commit, the later one stays. */
function byId(statuses: Status[]): Map<string, Status> {
  return new Map(statuses.map(status => [reportId(status.report), status]));
}
