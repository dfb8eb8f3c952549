import { ConflictError, NotAllowedError } from '@backstage/errors';
import type {
  ApprovalRequest,
  RejectionRequest,
} from '@throughline/backstage-plugin-common';
import type { BusyStage } from '../../database/StageTable';
import type { Store } from '../../database/Store';
import { findWrittenBy } from '../../model/changes/authors';
import { approvingGroups, isAmong } from '../../model/policy/assess';
import type { PendingPromotion } from '../../model/promotion';
import { dropRejectedReservations } from '../hosts/dropReservations';
import { candidateOf, type PromotionContext } from './candidates';
import { leaveLine } from './leaveLine';
import { judgePlace, settleLine, type Settled } from './line';
import { because, theOnlyOne, type By } from './requests';
import {
  askersOf,
  readAuthorship,
  readStanding,
  waitsFor,
  type Candidate,
} from './standing';
import { stopUnwritten } from './stopUnwritten';

/** What the catalog has of someone who would approve. */
export interface Approver {
  by: string;
  /** With all groups above those. */
  memberOf: string[];
  /** How commits may name them. Absent if the catalog has neither an address nor a login. */
  aliases?: string[];
}

export async function approve(
  context: PromotionContext,
  stageName: string,
  request: ApprovalRequest & Approver,
): Promise<Settled & { release: number }> {
  const { store, app, clock } = context;
  const { by, reason } = request;
  const key = { app: app.name, stage: stageName };
  const now = clock.now();
  const release =
    request.release ??
    theOnlyOne(
      await unapproved(context, stageName, now),
      `for approval in ${stageName}`,
    );
  const candidate = await candidateOf(context, stageName, release);
  const { policy } = candidate.stage;
  if (!policy.approvals)
    throw new ConflictError(
      `${stageName} does not need approvals. Promote the release instead.`,
    );

  const pending = (await store.line.of(key)).find(
    entry => entry.release === release,
  );
  const refusal = await explainNotApprover(store, candidate, pending, request);
  if (refusal) throw new NotAllowedError(refusal);
  const memberOf = approvingGroups(policy, app.entity.owner).filter(group =>
    isAmong(group, [by, ...request.memberOf]),
  );

  const current = await store.rollouts.newest(key);
  if (current?.release === release)
    throw new ConflictError(
      `Release ${release} has already been promoted to ${stageName}.`,
    );
  const { stopped, approvals, awaitsCommits } = await readStanding(
    store,
    candidate,
    now,
    pending,
  );
  if (stopped)
    throw new ConflictError(
      `${stopped}, so approving it would change nothing.`,
    );
  if (!pending && release < (current?.release ?? 0))
    throw new ConflictError(
      `${stageName} has had release ${current?.release} since, and nobody has asked to go back to ${release}.`,
    );

  const earlier = (await store.marks.of(app.name, [release])).filter(
    mark =>
      mark.kind === 'approved' && mark.stage === stageName && mark.aliases,
  );
  // One that waits for the authors to be known does not count yet, and is not given twice.
  const given = awaitsCommits ? earlier : approvals;
  if (
    !isAmong(
      by,
      given.map(approval => approval.by),
    )
  ) {
    await store.marks.put(app.name, {
      kind: 'approved',
      release,
      stage: stageName,
      by: by.toLowerCase(),
      time: now,
      reason,
      memberOf,
      aliases: policy.approvals.excludeAuthors ? request.aliases : undefined,
    });
    await store.events.add(key, {
      time: now,
      kind: 'approved',
      message: `${by} approved release ${release}${because(reason)}`,
    });
  }
  return { release, ...(await settleLine(context, stageName)) };
}

export async function explainNotApprover(
  store: Store,
  candidate: Candidate,
  pending: PendingPromotion | undefined,
  { by, memberOf, aliases }: Approver,
): Promise<string | undefined> {
  const { app, stage, release } = candidate;
  const groups = approvingGroups(stage.policy, app.entity.owner);
  if (!by.startsWith('user:'))
    return `Only a user can approve a release for ${stage.name}, and ${by} is a service. Approve in the portal, or use a user's token.`;
  if (!groups.some(group => isAmong(group, [by, ...memberOf])))
    return `Only members of ${groups.join(' or ') || "the app's owning group"} can approve a release for ${stage.name}, and the catalog does not list ${by} as one.`;
  if (isAmong(by, askersOf(candidate, pending)))
    return `You asked for release ${release.id} in ${stage.name}, so someone else must approve it.`;
  const authorship = await readAuthorship(store, candidate);
  if (!authorship) return undefined;
  if (!aliases)
    return `${stage.name} takes no approval from a release's authors, and the catalog cannot tell which commits are yours. Give ${by} a spec.profile.email, or an annotation such as github.com/user-login.`;
  const written = findWrittenBy(authorship.added, aliases);
  return (
    written &&
    `You had a hand in commit ${written.sha.slice(0, 7)} ("${written.subject}"), which release ${release.id} would bring to ${stage.name}, so someone else must approve it.`
  );
}

async function unapproved(
  context: PromotionContext,
  stage: string,
  now: number,
): Promise<number[]> {
  const releases: number[] = [];
  for (const pending of await context.store.line.of({
    app: context.app.name,
    stage,
  })) {
    const place = await judgePlace(context, stage, pending, now);
    if (typeof place !== 'string' && waitsFor(place.standing, 'approval'))
      releases.push(pending.release);
  }
  return releases;
}

/** The first rejection stands. Wake what it returns once the transaction has committed. */
export async function reject(
  context: PromotionContext,
  release: number,
  { by, reason }: By<RejectionRequest>,
): Promise<BusyStage[]> {
  const { store, app, clock } = context;
  if ((await store.releases.get(app.name, release)).cause === 'discovery')
    throw new ConflictError(
      `Release ${release} was discovered: something else deploys it, so a rejection would stop nothing.`,
    );
  if (await isRejected(context, release)) return [];
  const time = clock.now();
  const verdict = { kind: 'rejected', release, by, time, reason } as const;
  await store.marks.put(app.name, { ...verdict, stage: '' });
  await store.verdicts.add(app.name, verdict);
  for (const { stage } of (await store.line.of({ app: app.name })).filter(
    entry => entry.release === release,
  ))
    await leaveLine(
      store,
      { app: app.name, stage },
      release,
      `Rejected by ${by}${because(reason)}`,
      time,
    );
  await dropRejectedReservations(store, app, context.pipelines);
  // Other releases in line may hold the same images.
  await store.line.makeDue(app.name);
  return stopUnwritten(context, release, `Rejected by ${by}${because(reason)}`);
}

export async function reinstate(
  context: PromotionContext,
  release: number,
  { by, reason }: By<RejectionRequest>,
): Promise<BusyStage[]> {
  const { store, app, clock } = context;
  if (!(await isRejected(context, release))) return [];
  await store.marks.remove(app.name, { kind: 'rejected', release, stage: '' });
  await store.verdicts.add(app.name, {
    kind: 'reinstated',
    release,
    by,
    time: clock.now(),
    reason,
  });
  return [];
}

async function isRejected(
  { store, app }: PromotionContext,
  release: number,
): Promise<boolean> {
  const marks = await store.marks.of(app.name, [release]);
  return marks.some(({ kind }) => kind === 'rejected');
}
