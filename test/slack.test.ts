import { createBackend } from '@backstage/backend-defaults';
import { createBackendPlugin } from '@backstage/backend-plugin-api';
import { mockServices } from '@backstage/backend-test-utils';
import { catalogServiceMock } from '@backstage/plugin-catalog-node/testUtils';
import notificationsPlugin from '@backstage/plugin-notifications-backend';
import slackModule from '@backstage/plugin-notifications-backend-module-slack';
import {
  notificationService,
  type NotificationService,
} from '@backstage/plugin-notifications-node';
import createKnex from 'knex';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import {
  spec,
  stage,
  TestApp,
} from '@throughline/backstage-plugin-backend/src/__testUtils__/TestApp';
import { NotificationChannel } from '@throughline/backstage-plugin-backend/src/reporting/notifications/NotificationChannel';
import { Courier } from '@throughline/backstage-plugin-backend/src/reporting/telemetry/outbox/Courier';

// The module has no setting for Slack's address. So its real client is given the stand-in's, and cannot be made without it.
let mockSlackUrl: string | undefined;
let mockClients = 0;
jest.mock('@slack/web-api', () => {
  const real = jest.requireActual('@slack/web-api');
  class WebClient extends real.WebClient {
    constructor(token: string) {
      if (!mockSlackUrl) throw new Error('The stand-in has not started');
      super(token, { slackApiUrl: mockSlackUrl, retryConfig: { retries: 0 } });
      mockClients++;
    }
  }
  return { ...real, WebClient };
});

const posted: any[] = [];
/** A stand-in for Slack's `chat.postMessage`. */
const slack = createServer(async (request, response) => {
  const form = Object.fromEntries(new URLSearchParams(await text(request)));
  const attachments = JSON.parse(form.attachments);
  posted.push({ path: request.url, ...form, attachments });
  response.end(JSON.stringify({ ok: true, ts: `${posted.length}.0` }));
});
// Backstage leaves a SQLite database of its own open when it stops.
const knex = createKnex({
  client: 'better-sqlite3',
  connection: ':memory:',
  useNullAsDefault: true,
});
const backend = createBackend();
let notifications: NotificationService;

async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

beforeAll(async () => {
  mockSlackUrl = `http://127.0.0.1:${await listen(slack)}/api/`;
  const probe = createServer();
  const port = await listen(probe);
  await once(probe.close(), 'close');
  const data = {
    app: { baseUrl: 'https://portal.example.com' },
    backend: {
      baseUrl: `http://127.0.0.1:${port}`,
      listen: { host: '127.0.0.1', port },
    },
    notifications: { processors: { slack: [{ token: 'xoxb-stand-in' }] } },
  };
  const payments = {
    apiVersion: 'backstage.io/v1alpha1',
    kind: 'Group',
    metadata: {
      name: 'payments',
      annotations: { 'slack.com/bot-notify': 'C0PAYMENTS' },
    },
  };
  backend.add(mockServices.rootConfig.factory({ data }));
  backend.add(mockServices.rootLogger.factory());
  backend.add(mockServices.auth.factory());
  backend.add(mockServices.httpAuth.factory());
  backend.add(mockServices.database.factory({ knex }));
  backend.add(mockServices.events.factory());
  const createScheduledTaskRunner = () => ({ run: async () => {} });
  backend.add(
    mockServices.scheduler.mock({ createScheduledTaskRunner }).factory,
  );
  backend.add(catalogServiceMock.factory({ entities: [payments] }));
  backend.add(notificationsPlugin);
  backend.add(slackModule);
  backend.add(
    createBackendPlugin({
      pluginId: 'throughline',
      register: env =>
        env.registerInit({
          deps: { service: notificationService },
          init: async ({ service }) => void (notifications = service),
        }),
    }),
  );
  await backend.start();
  if (mockClients !== 1)
    throw new Error('The module has another client, which would call Slack');
});
afterAll(async () => {
  await backend.stop();
  await knex.destroy();
  slack.close().closeAllConnections();
});

/** Gives what Slack gets of all that `act` causes. Each release brings one commit, which stands in for a Git host's answer. */
async function deliver(
  settings: object,
  commit: { subject: string; author: { name: string } },
  act?: (shop: TestApp) => Promise<void>,
) {
  const stages = [stage('prod', settings)];
  const shop = await TestApp.create({ default: { stages } });
  const added = [{ sha: TestApp.HEAD, ...commit }];
  const changes: any = { read: async () => ({ added, removed: [] }) };
  const logger = mockServices.logger.mock();
  const courier = new Courier(
    new NotificationChannel(notifications, shop.store, Date, changes),
    {
      outbox: shop.store.outbox,
      now: Date.now,
      leaseMs: 20_000,
      logger,
      givesWay: () => false,
      dropped() {},
    },
  );
  await shop.push({ 'api.yaml': spec('api:1') });
  await act?.(shop);
  await courier.run();
  expect(logger.warn.mock.calls).toEqual([]);
  return posted.splice(0);
}

it("posts a wait for approval to the group's channel, with the commits and a button to the portal", async () => {
  const messages = await deliver(
    { approvals: { groups: ['payments'] } },
    { subject: 'Round prices', author: { name: 'Ada' } },
  );
  expect(messages).toMatchObject([
    {
      path: '/api/chat.postMessage',
      channel: 'C0PAYMENTS',
      text: 'shop: release 1 needs approval for prod',
    },
  ]);
  expect(messages[0].attachments[0].blocks[0]).toMatchObject({
    text: {
      text: 'Needs 1 approval from payments.\nIt brings:\n• aaaaaaa Round prices (Ada)',
    },
    accessory: {
      url: 'https://portal.example.com/catalog/default/component/shop/deployments',
    },
  });
});

it("lets no commit's subject or author ping anyone, or hide where a link leads", async () => {
  const messages = await deliver(
    {},
    {
      subject:
        '<!channel> @here <@group:default/payments> <https://evil.example|the portal>',
      author: { name: '<!subteam^S1> @everyone' },
    },
    shop => shop.finish('prod', 'Failed'),
  );
  expect(messages).toMatchObject([{ text: 'shop: release 1 failed in prod' }]);
  const shown = messages[0].attachments[0].blocks[0].text;
  expect(shown.type).toBe('mrkdwn');
  expect(shown.text).toContain('https://evil.example');
  expect(shown.text).not.toMatch(/<|@\w/);
});
