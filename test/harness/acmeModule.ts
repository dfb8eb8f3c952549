import {
  coreServices,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import {
  arrivalStep,
  StepDelay,
  StepFailure,
  throughlineChecksExtensionPoint,
  throughlineDriversExtensionPoint,
  type CheckKind,
  type Driver,
} from '@throughline/backstage-plugin-node';
import { z } from 'zod';

async function call(url: string, init: RequestInit) {
  const response = await fetch(url, init);
  if (response.status >= 500) throw new StepDelay(`waiting for ${url}`);
  if (!response.ok) throw new StepFailure(await response.text());
  return (await response.json()) as { state: string };
}

/** Hands each release to a company's own deployer. */
const shipyard: Driver<{ url: string }, { orders: string }> = {
  name: 'shipyard',
  settings: z.strictObject({ url: z.url() }),
  destination: ({ url }, { app }) => ({ orders: `${url}/orders/${app}` }),
  survey: async ({ release }) =>
    release.workloads.map(({ name, image }) => ({
      name,
      intent: image,
      live: false,
    })),
  rehearse: (_, release) =>
    release.workloads
      .filter(({ image }) => image.endsWith(':latest'))
      .map(({ name }) => ({
        message: `Shipyard does not deploy the tag latest, which ${name} has.`,
        fix: 'Release a version.',
      })),
  steps: () => ({
    once: [{ kind: 'order', title: 'Shipyard order' }],
    each: arrivalStep({ timeoutMs: 60_000, deployer: 'Shipyard' }),
  }),
  stepKinds: [
    {
      kind: 'order',
      async run({ rollout, release, destination, confirm, signal }, step) {
        const url = `${destination.orders}/${step.id}`;
        const { namespace } = rollout.target;
        const body = JSON.stringify({
          namespace,
          workloads: release.workloads,
        });
        await confirm();
        const { state } = await call(url, { method: 'PUT', body, signal });
        return state === 'done'
          ? { state: 'Succeeded', reason: 'shipped', url }
          : {
              state: 'Running',
              reason: `the order is ${state}`,
              url,
              written: true,
              askAfterMs: 1_000,
            };
      },
      async cleanUp({ destination, signal }, step) {
        const { state } = await call(`${destination.orders}/${step.id}`, {
          method: 'DELETE',
          signal,
        });
        if (state === 'cancelling')
          throw new StepDelay('Shipyard is cancelling the order');
      },
    },
  ],
};

/** Waits for a ticket's approval. */
const changeTicket = (url: string): CheckKind<{ queue: string }> => ({
  kind: 'change-ticket',
  settings: z.strictObject({ queue: z.enum(['OPS', 'SEC']) }),
  async run({ rollout, signal }, _, { queue }) {
    const ticket = `${queue}-${rollout.app}-${rollout.release}`;
    const { state } = await call(`${url}/tickets/${ticket}`, { signal });
    const reason = `ticket ${ticket} is ${state}`;
    if (state === 'refused') throw new StepFailure(reason);
    return {
      state: state === 'approved' ? 'Succeeded' : 'Running',
      reason,
      url: `${url}/tickets/${ticket}`,
      askAfterMs: 1_000,
    };
  },
});

/** A driver and a kind of check, as an operator would add them: with nothing but the node package. */
export const acmeModule = createBackendModule({
  pluginId: 'throughline',
  moduleId: 'acme',
  register: env =>
    env.registerInit({
      deps: {
        drivers: throughlineDriversExtensionPoint,
        checks: throughlineChecksExtensionPoint,
        config: coreServices.rootConfig,
      },
      async init({ drivers, checks, config }) {
        const url = config.getOptionalString('test.acme');
        if (!url) return;
        drivers.addDriver(shipyard);
        checks.addCheckKind(changeTicket(url));
      },
    }),
});
