import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import type { ActionsRegistryService } from '@backstage/backend-plugin-api/alpha';
import { NotFoundError } from '@backstage/errors';
import { appReadPermission } from '@throughline/backstage-plugin-common';
import type { CatalogApps } from '../intake/catalog/CatalogApps';
import type { RunningTracker } from '../reporting/running/RunningTracker';
import type { Authorizer } from './Authorizer';
import { readStatus, type ReadServices } from './readStatus';
import { readTraces } from './readTraces';

const READ_ONLY = { readOnly: true, idempotent: true, destructive: false };

/** Offers the status and the trace to Backstage's actions registry, and so to its MCP server, under the routes' permission. */
export function registerActions(
  registry: ActionsRegistryService,
  services: ReadServices & {
    authorizer: Authorizer;
    apps: CatalogApps;
    running: Pick<RunningTracker, 'refresh'>;
  },
): void {
  const { authorizer, apps, store } = services;
  const readable = async (credentials: BackstageCredentials, app: string) => {
    await authorizer.callerOf(credentials).require(appReadPermission, { app });
    return apps.get(app);
  };

  registry.register({
    name: 'get-status',
    title: 'Get the deployment status of an app',
    description:
      'Says which release of an app runs in each stage, how its newest rollout went, and what waits to enter and why.',
    attributes: READ_ONLY,
    schema: {
      input: z => z.object({ app: z.string().describe("The app's name") }),
      output: z =>
        z
          .object({
            app: z.string(),
            stages: z.array(z.object({ name: z.string() }).passthrough()),
          })
          .passthrough(),
    },
    async action({ input, credentials }) {
      const app = await readable(credentials, input.app);
      await services.running.refresh(app.name);
      return { output: await readStatus(services, app) };
    },
  });

  registry.register({
    name: 'get-trace',
    title: 'Trace a deployment back to its commit',
    description:
      "Gives the spans of a stage's newest rollout, then those of the rollouts in earlier stages that it was promoted from.",
    attributes: READ_ONLY,
    schema: {
      input: z =>
        z.object({
          app: z.string().describe("The app's name"),
          stage: z.string().describe('Such as prod'),
        }),
      output: z =>
        z.object({
          rollouts: z.array(
            z.object({ stage: z.string(), traceId: z.string() }).passthrough(),
          ),
        }),
    },
    async action({ input: { app, stage }, credentials }) {
      const { name } = await readable(credentials, app);
      const rollout = await store.rollouts.newest({ app: name, stage });
      if (!rollout)
        throw new NotFoundError(
          `${app} has had no rollout in a stage "${stage}". Its status lists its stages.`,
        );
      return { output: await readTraces(services, rollout) };
    },
  });
}
