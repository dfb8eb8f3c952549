import {
  appApprovePermission,
  type AppPage,
  type ApprovalList,
  type Fleet,
  type FleetState,
} from '@throughline/backstage-plugin-common';
import type { Approvers } from './Approvers';
import { awaitedApprovals } from './fleet/awaitedApprovals';
import { countFleet } from './fleet/countFleet';
import { narrow } from './fleet/narrow';
import { summarize } from './fleet/summarize';
import { toPage } from './paging';
import type { ReadServices } from './readStatus';
import type { Listing } from './routes';

/** The operations across apps, by the OpenAPI document's ids. */
export function fleetOperations(
  services: ReadServices & { approvers: Approvers },
): Record<string, Listing> {
  const { store, pipelines, approvers } = services;
  return {
    listApps: {
      async list({ query, visible }): Promise<AppPage> {
        const hasEntity = flagOf(query.hasEntity);
        const limit = Number(query.limit);
        let found = narrow(await visible(), query);
        if (hasEntity !== undefined) found = found.where({ hasEntity });
        if (query.state !== undefined)
          found = found.inState(
            query.state as FleetState,
            pipelines.allStages(),
          );
        const [apps, total] = await Promise.all([
          found.apps({
            after: query.cursor as string | undefined,
            limit: limit + 1,
          }),
          found.count(),
        ]);
        const { items, nextCursor } = toPage(apps, limit, ({ name }) => name);
        return {
          items: await summarize(store, pipelines, items),
          nextCursor,
          total,
        };
      },
    },

    getFleet: {
      async list({ query, visible }): Promise<Fleet> {
        const all = await visible();
        return countFleet(narrow(all, query), all, pipelines);
      },
    },

    listApprovals: {
      async list({ query, visible, caller }): Promise<ApprovalList> {
        const apps = await visible();
        const all = await awaitedApprovals(
          services,
          typeof query.app === 'string' ? apps.named([query.app]) : apps,
          {
            asApprover: () => approvers.of(caller.name),
            mayApprove: await caller.judge(appApprovePermission),
          },
        );
        const found = all.filter(
          ({ obstacle }) => !flagOf(query.mine) || obstacle === undefined,
        );
        return {
          items: found.slice(0, Number(query.limit)),
          total: found.length,
        };
      },
    },
  };
}

function flagOf(value: unknown): boolean | undefined {
  return value === undefined ? undefined : String(value) === 'true';
}
