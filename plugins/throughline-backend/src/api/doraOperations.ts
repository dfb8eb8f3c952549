import { appReadPermission } from '@throughline/backstage-plugin-common';
import type { Settings } from '../config/settings';
import { combine } from '../reporting/dora/combine';
import { DEFAULT_DAYS, readDora } from '../reporting/dora/readDora';
import type { Telemetry } from '../reporting/telemetry/Telemetry';
import { narrow } from './fleet/narrow';
import { stageOrder } from './fleet/summarize';
import type { ReadServices } from './readStatus';
import type { Listing, Operation } from './routes';

/** By the OpenAPI document's operation ids. */
export function doraOperations({
  store,
  pipelines,
  telemetry,
  settings,
  clock,
}: Pick<ReadServices, 'store' | 'pipelines' | 'clock'> & {
  telemetry: Telemetry;
  settings: Pick<Settings, 'retention'>;
}): Record<string, Operation | Listing> {
  return {
    getFleetDora: {
      async list({ query, visible }) {
        const apps = await narrow(await visible(), {
          owner: query.owner,
        }).entities();
        const measures = await telemetry.doraOf(apps.map(({ name }) => name));
        return combine(
          apps.map(({ name, entity }) => ({
            app: name,
            entityRef: entity.missing ? undefined : entity.ref,
            stages: measures.get(name)?.stages ?? [],
          })),
          clock.now(),
          stageOrder(pipelines),
        );
      },
    },
    getDora: {
      permission: appReadPermission,
      handle: ({ app, query }) =>
        readDora(
          { store, pipelines, retention: settings.retention },
          app.name,
          {
            days: Number(query.days ?? DEFAULT_DAYS),
            now: clock.now(),
          },
        ),
    },
  };
}
