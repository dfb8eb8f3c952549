import {
  appApprovePermission,
  type AppPage,
  type ApprovalList,
  type Fleet,
} from '@throughline/backstage-plugin-common';
import type { Approvers } from './Approvers';
import { awaitedApprovals } from './fleet/awaitedApprovals';
import {
  countFleet,
  named,
  ownedBy,
  statesOf,
  summarize,
} from './fleet/summarize';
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
        const {
          owner,
          q,
          state,
          cursor = '',
        } = query as Record<string, string | undefined>;
        const hasEntity = flagOf(query.hasEntity);
        const apps = (await visible())
          .filter(ownedBy(owner))
          .filter(named(q))
          .filter(({ entity }) => hasEntity !== (entity.ref === undefined));
        const found = (await summarize(store, pipelines, apps))
          .filter(
            summary =>
              state === undefined ||
              statesOf(summary).some(other => other === state),
          )
          .sort((a, b) => (a.app < b.app ? -1 : 1));
        return {
          ...toPage(
            found.filter(({ app }) => app > cursor),
            Number(query.limit),
            ({ app }) => app,
          ),
          total: found.length,
        };
      },
    },

    getFleet: {
      async list({ query, visible }): Promise<Fleet> {
        const all = await visible();
        return countFleet(
          await summarize(
            store,
            pipelines,
            all.filter(ownedBy(query.owner)).filter(named(query.q)),
          ),
          all,
          pipelines,
        );
      },
    },

    listApprovals: {
      async list({ query, visible, caller }): Promise<ApprovalList> {
        const all = await awaitedApprovals(
          services,
          await visible(query.app as string | undefined),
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
