import type { Store } from '../../database/Store';
import type { App } from '../../model/apps';
import type { Authorship } from '../../model/changes/authors';
import type { Stage } from '../../model/pipelines';
import {
  assess,
  type Standing,
  type Upstream,
} from '../../model/policy/assess';
import type { PendingPromotion } from '../../model/promotion';
import type { Release } from '../../model/releases/types';
import { sidesInStage } from '../changes/sides';
import { readStoredChanges } from '../changes/storedChanges';
import { readSuspicion } from '../releases/setbacks';
import { readRemovals } from './readRemovals';
import { explainHalt } from './waves';

// A release that has come back to a stage more often than this is judged by its latest stays.
const STAYS = 10;

/** A release, and the stage that it may go to. */
export interface Candidate {
  app: App;
  stage: Stage;
  release: Release;
}

export async function readStanding(
  store: Store,
  candidate: Candidate,
  now: number,
  pending?: Pick<PendingPromotion, 'askers' | 'requestedAt'>,
): Promise<Standing> {
  const { app, stage, release } = candidate;
  const soaks = stage.policy.soakMs > 0;
  const upstream: Upstream[] = [];
  // An Application's release starts in the Application's own stage.
  for (const name of release.snapshot.application?.stage === stage.name
    ? []
    : stage.after) {
    const passes = await store.rollouts.list(
      { app: app.name, stage: name, release: release.id, state: 'Succeeded' },
      soaks ? STAYS : 1,
    );
    const stays: Upstream['stays'] = [];
    for (const pass of soaks ? passes : [])
      stays.push({
        since: pass.finishedAt ?? pass.createdAt,
        until: await store.rollouts.endOfStay(pass),
      });
    upstream.push({ stage: name, pass: passes.at(0), stays });
  }
  const marks = await store.marks.of(app.name);
  const own = marks.filter(mark => mark.release === release.id);
  const isApproved = own.some(
    mark => mark.kind === 'approved' && mark.stage === stage.name,
  );
  return assess({
    stage,
    app: app.name,
    release: release.id,
    offBranch: release.snapshot.offBranch,
    pipeline: app.pipeline,
    removals: await readRemovals(store, stage.name, release, marks),
    suspicion: await readSuspicion(store, release, marks, pending?.requestedAt),
    halt: await explainHalt(store, release, stage),
    owner: app.entity.owner,
    upstream,
    marks: own,
    authorship: isApproved ? await readAuthorship(store, candidate) : undefined,
    askers: askersOf(candidate, pending),
    now,
  });
}

const JUST_PUSHED =
  'Its newest commit has only just been pushed, and the Git host will be asked again for its pull request.';

/** Undefined unless the stage excludes authors from approving. */
export async function readAuthorship(
  store: Store,
  { stage, release }: Candidate,
): Promise<Authorship | undefined> {
  if (!stage.policy.approvals?.excludeAuthors) return undefined;
  const sides = await sidesInStage(store, stage.name, release);
  const { list, doubtful } = await readStoredChanges(store, sides);
  // With no gap, the doubt is that of a commit whose pull request the host may not have marked as merged yet.
  return doubtful.length > 0 && list.gaps.length === 0
    ? { ...list, gaps: [JUST_PUSHED], pending: true }
    : list;
}

/** To cut a release is to ask for it in the stages that take releases on their own. */
export function askersOf(
  { stage, release }: Candidate,
  pending?: Pick<PendingPromotion, 'askers'>,
): string[] {
  const cutBy = stage.promotion === 'automatic' ? release.createdBy : undefined;
  return [...(pending?.askers ?? []), ...(cutBy ? [cutBy] : [])];
}

export function waitsFor(
  { waits }: Pick<Standing, 'waits'>,
  kind: Standing['waits'][number]['kind'],
): boolean {
  return waits.some(wait => wait.kind === kind);
}

export function describeWaits({ waits }: Pick<Standing, 'waits'>): string {
  return waits.map(({ message }) => message).join('. ');
}
