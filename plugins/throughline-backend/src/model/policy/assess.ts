import type { ReleaseRemoval } from '@throughline/backstage-plugin-common';
import { Duration } from 'luxon';
import type { Authorship } from '../changes/authors';
import type { Stage } from '../pipelines';
import type { Mark, Verdict, Wait } from '../promotion';
import type { RolloutSummary } from '../rollouts/types';
import { calendarWaits, describeTime } from './calendar';
import { describeApprovals } from './describeApprovals';
import { NO_AUTHORS, withoutAuthors } from './withoutAuthors';
import { OWNER } from './types';

/** What a release has done in one of the stages before. */
export interface Upstream {
  stage: string;
  /** Its newest success there. */
  pass?: RolloutSummary;
  /** From each success until it was replaced or failed. Read only where a soak needs them. */
  stays: Array<{ since: number; until?: number }>;
}

export interface Facts {
  stage: Pick<
    Stage,
    'name' | 'pipeline' | 'afterMode' | 'policy' | 'owners' | 'offBranchCommits'
  >;
  app: string;
  release: number;
  /** Its commit was not on the source's branch. */
  offBranch?: boolean;
  /** The app's, once it has been deployed. */
  pipeline?: string;
  /** What it would take out of the stage. */
  removals: ReleaseRemoval[];
  /** Why it may be as bad as a release that was rejected or rolled back, unless someone has asked for it since. */
  suspicion?: string;
  /** Why the stage's wave has halted for it. */
  halt?: string;
  /** The app's, as an entity ref. */
  owner?: string;
  upstream: Upstream[];
  marks: Mark[];
  /** Their approvals do not count. */
  askers: string[];
  /** Where the stage excludes authors, and someone has approved. */
  authorship?: Authorship;
  now: number;
}

/** Where a release stands with one stage's policy. It may enter if it is not stopped, and has no waits. */
export interface Standing {
  /** Why nobody may promote it, not even past the policy. */
  barred?: string;
  /** Why waiting would not help. Set if it is barred, too. */
  stopped?: string;
  suspicion?: Facts['suspicion'];
  waits: Wait[];
  /** The stages before that it has passed and that count. */
  promotedFrom: RolloutSummary[];
  approvals: Verdict[];
  /** Its approvals cannot be counted until the Git host has listed its commits. */
  awaitsCommits?: true;
  removals: ReleaseRemoval[];
}

export function assess(facts: Facts): Standing {
  const { stage, marks, askers, now } = facts;
  const groups = approvingGroups(stage.policy, facts.owner);
  const { counted, notes } = withoutAuthors(
    marks.filter(
      ({ kind, stage: where, by, memberOf = [] }) =>
        kind === 'approved' &&
        where === stage.name &&
        !isAmong(by, askers) &&
        memberOf.some(group => groups.includes(group)),
    ),
    facts.authorship,
  );
  const approvals = counted.map(({ by, time, reason }) => ({
    by,
    time,
    reason,
  }));
  const needed = stage.policy.approvals?.count ?? 0;
  const approval: Wait[] =
    approvals.length < needed
      ? [
          {
            kind: 'approval',
            message: [
              describeApprovals(groups, needed, approvals.length),
              ...(stage.policy.approvals?.excludeAuthors ? [NO_AUTHORS] : []),
              ...notes,
            ].join('. '),
          },
        ]
      : [];
  const barred =
    explainRejection(marks) ??
    explainForeignOwner(stage, facts.owner) ??
    explainStray(facts);
  const { stopped, waits, promotedFrom } = judgeUpstream(facts);
  return {
    barred,
    stopped: barred ?? stopped ?? facts.halt ?? facts.suspicion,
    waits: [
      ...waits,
      ...removalWaits(facts),
      ...approval,
      ...calendarWaits(stage.policy, now),
    ],
    promotedFrom,
    approvals,
    awaitsCommits: facts.authorship?.pending,
    removals: facts.removals,
    suspicion: facts.suspicion,
  };
}

function explainStray({
  stage,
  release,
  pipeline = stage.pipeline,
  offBranch,
}: Facts): string | undefined {
  if (pipeline !== stage.pipeline)
    return `Release ${release} is for pipeline ${stage.pipeline}, and the app has moved to ${pipeline}`;
  return offBranch && !stage.offBranchCommits
    ? `Release ${release} is of a commit that is not on the source's branch, and ${stage.name} takes no such commits`
    : undefined;
}

/** As `removed` has them. */
const PREFIXES: Partial<Record<ReleaseRemoval['kind'], string>> = {
  manifests: 'Manifests/',
  canary: 'Canary/',
};

function removalWaits({ app, release, removals }: Facts): Wait[] {
  const open = removals.filter(({ consent }) => !consent);
  if (open.length === 0) return [];
  const what = open.map(
    ({ kind, name }) =>
      ({
        context: 'the context',
        workload: `the workload ${name}`,
        manifests: `the Manifests ${name}`,
        canary: `the Canary ${name}`,
        object: name,
        configuration: `the use of the Secret and the ConfigMap ${name}`,
      })[kind],
  );
  const names = open
    .filter(({ kind }) => kind !== 'context')
    .map(({ kind, name }) => `${PREFIXES[kind] ?? ''}${name}`);
  const statement =
    names.length > 0
      ? `write "removed: [${[...new Set(names)].join(', ')}]" in the context`
      : 'leave an AppContext with no spec';
  return [
    {
      kind: 'removal',
      message: `Waiting for someone to confirm that it removes ${new Intl.ListFormat('en').format(what)}. If that is a slip, put it back. If it is meant, ${statement}, or confirm it on the tab or with "throughline confirm-removal ${app} ${release}"`,
    },
  ];
}

export function approvingGroups(
  { approvals }: Stage['policy'],
  owner: string | undefined,
): string[] {
  return [
    ...new Set(
      approvals?.groups.flatMap(group =>
        group === OWNER ? (owner ?? []) : group,
      ),
    ),
  ];
}

/** Entity refs are equal whatever their case. */
export function isAmong(ref: string, refs: string[]): boolean {
  return refs.some(other => other.toLowerCase() === ref.toLowerCase());
}

export function explainRejection(marks: Mark[]): string | undefined {
  const mark = marks.find(({ kind }) => kind === 'rejected');
  return (
    mark &&
    `Release ${mark.release} was rejected by ${mark.by}${mark.reason ? ` (${mark.reason})` : ''}`
  );
}

export function explainForeignOwner(
  { pipeline, owners }: Pick<Stage, 'pipeline' | 'owners'>,
  owner: string | undefined,
): string | undefined {
  return !owners || (owner && isAmong(owner, owners))
    ? undefined
    : `Pipeline ${pipeline} is only for apps of ${owners.join(', ')}, and this one ${owner ? `belongs to ${owner}` : 'has no owner'}`;
}

export function wasRolledBack(
  marks: Mark[],
  release: number,
  stage: string,
): boolean {
  return marks.some(
    mark =>
      mark.kind === 'rolled-back' &&
      mark.release === release &&
      mark.stage === stage,
  );
}

/** Whether a rollback that names no release may choose it. */
export function isFitToGoBackTo(
  marks: Mark[],
  release: number,
  stage: string,
): boolean {
  return (
    !wasRolledBack(marks, release, stage) &&
    !explainRejection(marks.filter(mark => mark.release === release))
  );
}

type Progress = {
  stage: string;
  pass?: RolloutSummary;
  stopped?: string;
  soakedAt?: number;
};

function judgeUpstream(
  facts: Facts,
): Pick<Standing, 'stopped' | 'waits' | 'promotedFrom'> {
  const { stage, now } = facts;
  const all = facts.upstream.map(upstream => progressIn(upstream, facts));
  const promotedFrom = all.flatMap(({ pass }) => pass ?? []);
  const passed = all
    .flatMap(({ soakedAt, ...rest }) =>
      soakedAt === undefined ? [] : [{ ...rest, soakedAt }],
    )
    .sort((a, b) => a.soakedAt - b.soakedAt);
  const missing = all.filter(({ stopped, pass }) => !stopped && !pass);
  const stopped = all.find(progress => progress.stopped)?.stopped;
  const needsAll = stage.afterMode === 'all';

  if (stopped && (needsAll || passed.length + missing.length === 0))
    return { stopped, waits: [], promotedFrom };
  if (missing.length > 0 && (needsAll || passed.length === 0)) {
    const message = `Waiting for it to succeed in ${missing.map(progress => progress.stage).join(needsAll ? ' and ' : ' or ')}`;
    return { waits: [{ kind: 'upstream', message }], promotedFrom };
  }
  const deciding = passed.at(needsAll ? -1 : 0);
  if (!deciding || deciding.soakedAt <= now) return { waits: [], promotedFrom };
  const message = `Soaking in ${deciding.stage} until ${describeTime(deciding.soakedAt)}`;
  return {
    waits: [{ kind: 'soak', message, until: deciding.soakedAt }],
    promotedFrom,
  };
}

function progressIn(
  { stage, pass, stays }: Upstream,
  { release, marks, stage: { policy } }: Facts,
): Progress {
  if (wasRolledBack(marks, release, stage))
    return { stage, stopped: `Release ${release} was rolled back in ${stage}` };
  if (!pass) return { stage };
  const { soakMs } = policy;
  if (soakMs === 0) return { stage, pass, soakedAt: 0 };
  const ends = stays
    .filter(({ since, until = Infinity }) => until - since >= soakMs)
    .map(({ since }) => since + soakMs);
  const soak = Duration.fromMillis(soakMs, { locale: 'en' })
    .shiftTo('days', 'hours', 'minutes', 'seconds')
    .removeZeros()
    .toHuman();
  return ends.length > 0
    ? { stage, pass, soakedAt: Math.min(...ends) }
    : {
        stage,
        pass,
        stopped: `Release ${release} left ${stage} before it had soaked for ${soak}`,
      };
}
