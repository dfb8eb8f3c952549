import { NotAllowedError } from '@backstage/errors';
import {
  appBypassPermission,
  appDecommissionPermission,
  type EntityRequest,
  type PipelineRequest,
} from '@throughline/backstage-plugin-common';
import { changePipeline } from '../engine/promotion/changePipeline';
import type { Promoter } from '../engine/promotion/Promoter';
import type { CatalogApps } from '../intake/catalog/CatalogApps';
import type { SourcePoller } from '../intake/sources/SourcePoller';
import { requestOf } from './calls';
import { readStatus, type ReadServices } from './readStatus';
import type { Operation } from './routes';

export interface AppServices extends ReadServices {
  apps: CatalogApps;
  poller: SourcePoller;
  promoter: Promoter;
}

/** The changes to an app that neither its repo nor its entity may make alone, by the OpenAPI document's ids. */
export function appOperations(
  services: AppServices,
): Record<string, Operation> {
  const { store, pipelines, promoter, apps, poller } = services;
  const statusAfterChange = async (name: string) => {
    const app = await apps.get(name);
    if (app.entity.source !== undefined && !app.entity.missing)
      poller.poll([app]);
    return readStatus(services, app);
  };

  return {
    changePipeline: {
      permission: appBypassPermission,
      async handle(call) {
        const { name, pipeline = '' } = call.app;
        // It leaves the policy of every stage.
        for (const stage of pipelines.stagesOf(pipeline, name) ?? [])
          await call.rights.require(appBypassPermission, {
            app: name,
            stage: stage.name,
          });
        await store.transaction(async transaction =>
          changePipeline(
            promoter.contextOf(transaction, await transaction.apps.lock(name)),
            requestOf<PipelineRequest>(call),
          ),
        );
        return statusAfterChange(name);
      },
    },

    // Whoever may decommission an app can free its name for another entity already.
    giveApp: {
      permission: appDecommissionPermission,
      async handle(call) {
        const { app } = call;
        // An entity says for itself who owns it, so ownership cannot be what vouches for it.
        const may = await call.rights.judge(appDecommissionPermission);
        if (!may({ ...app, entity: { ...app.entity, owner: undefined } }))
          throw new NotAllowedError(
            `To give ${app.name} to an entity takes the permission ${appDecommissionPermission.name} for the whole app, and not only as its owner. Ask the portal's operator to do it.`,
          );
        await apps.give(app.name, requestOf<EntityRequest>(call));
        return statusAfterChange(app.name);
      },
    },
  };
}
