import {
  appApprovePermission,
  type AwaitedApproval,
} from '@throughline/backstage-plugin-common';
import type { AppListing } from '../../database/fleet/AppListing';
import { judgePlace } from '../../engine/promotion/line';
import { waitsFor } from '../../engine/promotion/standing';
import {
  explainNotApprover,
  type Approver,
} from '../../engine/promotion/verdicts';
import type { App } from '../../model/apps';
import { approvingGroups, isAmong } from '../../model/policy/assess';
import { pendingView } from '../../model/promotionViews';
import { explainDenial } from '../explainDenial';
import type { ReadServices } from '../readStatus';
import { flagFor } from './summarize';

export interface Viewer {
  /** Asked only if something waits. */
  asApprover(): Promise<Approver>;
  mayApprove(app: App, stage: string): boolean;
}

/** Oldest first, each with what keeps the viewer from approving it. */
export async function awaitedApprovals(
  { store, pipelines, clock }: ReadServices,
  apps: AppListing,
  viewer: Viewer,
): Promise<AwaitedApproval[]> {
  const lines = (await apps.awaitingApproval()).sort(
    (a, b) => a.since - b.since,
  );
  if (lines.length === 0) return [];
  const names = [...new Set(lines.map(({ app }) => app))];
  const byName = new Map(
    (await apps.named(names).apps()).map(app => [app.name, app]),
  );
  const approver = await viewer.asApprover();
  const paused = flagFor(await store.fleet.paused(names));
  const awaited: AwaitedApproval[] = [];
  for (const pending of lines) {
    const app = byName.get(pending.app);
    const place =
      app &&
      (await judgePlace(
        { store, app, pipelines },
        pending.stage,
        pending,
        clock.now(),
      ));
    if (
      !app ||
      typeof place !== 'object' ||
      !waitsFor(place.standing, 'approval')
    )
      continue;
    const { candidate, standing } = place;
    const { policy } = candidate.stage;
    const obstacle = isAmong(
      approver.by,
      standing.approvals.map(({ by }) => by),
    )
      ? 'You have approved it. It needs someone else too.'
      : ((await explainNotApprover(store, candidate, pending, approver)) ??
        (viewer.mayApprove(app, pending.stage)
          ? undefined
          : explainDenial(appApprovePermission.name, {
              app: app.name,
              stage: pending.stage,
            })));
    awaited.push({
      app: app.name,
      entityRef: app.entity.ref,
      entityMissing: app.entity.missing,
      stage: pending.stage,
      paused: paused(app.name, pending.stage),
      pending: pendingView(pending, standing),
      groups: approvingGroups(policy, app.entity.owner),
      count: policy.approvals?.count ?? 0,
      obstacle,
    });
  }
  return awaited;
}
