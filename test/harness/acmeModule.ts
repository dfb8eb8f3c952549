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

async function call(url: string, method = 'GET', body?: object) {
  const response = await fetch(url, { method, body: JSON.stringify(body) });
  if (response.status >= 500) throw new StepDelay(`waiting for ${url}`);
  if (!response.ok) throw new StepFailure(await response.text());
  return (await response.json()) as { state: string };
}

/** Hands each release to a company's own deployer. */
const shipyard: Driver<{ url: string }, { orders: string }> = {
  name: 'shipyard',
  settings: z.strictObject({ url: z.url() }),
  destination: ({ url }, { app }) => ({ orders: `${url}/orders/${app}` }),
  survey: async ({ snapshot }) =>
    snapshot.workloads.map(({ name, image }) => ({
      name,
      intent: image,
      live: false,
    })),
  rehearse: (_, { snapshot }) =>
    snapshot.workloads
      .filter(({ image }) => image.endsWith(':latest'))
      .map(({ name }) => ({
        severity: 'error',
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
      async run({ rollout, snapshot, destination, confirm, now }, step) {
        const url = `${destination.orders}/${step.id}`;
        await confirm();
        const { state } = await call(url, 'PUT', {
          namespace: rollout.target.namespace,
          workloads: snapshot.workloads,
        });
        const placed = { ...step, url, writtenAt: step.writtenAt ?? now };
        return state === 'done'
          ? { step: { ...placed, state: 'Succeeded', reason: 'shipped' } }
          : { step: { ...placed, reason: `the order is ${state}` } };
      },
      async cleanUp({ destination }, step) {
        const { state } = await call(
          `${destination.orders}/${step.id}`,
          'DELETE',
        );
        return state === 'cancelling'
          ? { obstacle: 'Waiting for Shipyard to cancel the order' }
          : {};
      },
    },
  ],
};

/** Waits for a ticket's approval. */
const changeTicket = (url: string): CheckKind<{ queue: string }> => ({
  kind: 'change-ticket',
  settings: z.strictObject({ queue: z.enum(['OPS', 'SEC']) }),
  async run({ rollout }, step, { queue }) {
    const ticket = `${queue}-${rollout.app}-${rollout.release}`;
    const { state } = await call(`${url}/tickets/${ticket}`);
    const reason = `ticket ${ticket} is ${state}`;
    if (state === 'refused') throw new StepFailure(reason);
    return {
      step: {
        ...step,
        reason,
        state: state === 'approved' ? 'Succeeded' : 'Running',
      },
      log: { attempt: 1, text: `asked for ${ticket}` },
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
