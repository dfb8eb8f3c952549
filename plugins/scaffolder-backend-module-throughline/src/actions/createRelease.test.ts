import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { mockCredentials, mockServices } from '@backstage/backend-test-utils';
import { catalogServiceMock } from '@backstage/plugin-catalog-node/testUtils';
import { trace } from '@opentelemetry/api';
import type { ReleaseRequest } from '@throughline/backstage-plugin-common';
import { runAction } from '../__testUtils__/runAction';
import { createReleaseAction } from './createRelease';

const user = mockCredentials.user('user:default/ada');
const entity = {
  apiVersion: 'backstage.io/v1alpha1',
  kind: 'System',
  metadata: {
    name: 'Store',
    annotations: {
      'throughline.dev/source': 'dir:.',
      'throughline.dev/app': 'shop',
    },
  },
};

// A stand-in for the backend, to script its failures. test/templates.cluster.test.ts uses the real one.
let statuses: number[];
let status: object;
let requests: Array<{ authorization?: string; body: ReleaseRequest }>;
const server = createServer(async (request, response) => {
  if (request.method === 'GET') {
    response.end(JSON.stringify(status));
    return;
  }
  requests.push({
    authorization: request.headers.authorization,
    body: (await json(request)) as ReleaseRequest,
  });
  const statusCode = statuses.shift() ?? 200;
  response.writeHead(statusCode, { 'content-type': 'application/json' }).end(
    JSON.stringify(
      statusCode === 200
        ? { release: { id: 4 }, created: true, warnings: [] }
        : {
            error: {
              name: 'NotAllowedError',
              message: 'You lack the permission',
            },
            response: { statusCode },
          },
    ),
  );
});
const catalog = catalogServiceMock.mock();
const action = createReleaseAction({
  auth: mockServices.auth(),
  catalog,
  permissions: mockServices.permissions(),
  discovery: mockServices.discovery.mock({
    getBaseUrl: async () =>
      `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
  }),
  portalUrl: 'https://portal.example.com',
});
const run = (input: object = {}, more: object = {}) =>
  runAction(
    action,
    { name: 'shop', ...input },
    {
      task: { id: 'run-1' },
      step: { id: 'release' },
      getInitiatorCredentials: async () => user,
      ...more,
    },
  );

const statusWith = (rollout: object) => ({
  app: 'shop',
  entityRef: 'system:default/store',
  stages: [
    {
      name: 'dev',
      after: [],
      rollout: { release: 4, stage: 'dev', ...rollout },
    },
  ],
});

beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => void server.close());
beforeEach(() => {
  statuses = [];
  requests = [];
  status = statusWith({ state: 'Running' });
  catalog.getEntities.mockResolvedValue({ items: [entity] });
});

describe('throughline:release:create', () => {
  it('waits for the entity and the source, as the user, under one key', async () => {
    catalog.getEntities.mockResolvedValueOnce({ items: [] });
    statuses = [503];
    expect(await run()).toEqual({
      release: 4,
      created: true,
      summary: 'Release 4 of shop is rolling out in dev.',
      entityRef: 'system:default/store',
      url: 'https://portal.example.com/catalog/default/system/Store/deployments',
    });
    const request = {
      authorization: mockCredentials.service.header({
        onBehalfOf: user,
        targetPluginId: 'throughline',
      }),
      body: {
        idempotencyKey: 'scaffolder:run-1:release',
        metadata: { 'scaffolder.task.id': 'run-1' },
      },
    };
    expect(requests).toMatchObject([request, request]);
    expect(requests[0].body.traceparent).toBeUndefined();
  });

  it("links to the run's span", async () => {
    const ids = { traceId: 'a'.repeat(32), spanId: 'b'.repeat(16) };
    jest
      .spyOn(trace, 'getActiveSpan')
      .mockReturnValueOnce(trace.wrapSpanContext({ ...ids, traceFlags: 1 }));
    await run();
    expect(requests[0].body.traceparent).toBe(
      `00-${ids.traceId}-${ids.spanId}-01`,
    );
  });

  it('passes a refusal on at once', async () => {
    statuses = [403];
    await expect(run()).rejects.toThrow(/You lack the permission/);
    expect(requests).toHaveLength(1);
  });

  it('fails if the first stage turns the release away', async () => {
    status = statusWith({
      state: 'Failed',
      reason: 'Namespace shop-dev is taken',
    });
    await expect(run()).rejects.toThrow(
      'Release 4 of shop is cut, but failed in dev: Namespace shop-dev is taken',
    );
  });

  it('cuts no release of an app that another entity holds', async () => {
    status = { ...status, entityRef: 'component:default/shop' };
    await expect(run()).rejects.toThrow(/taken by another entity/);
    expect(requests).toEqual([]);
  });

  it('asks for nothing in a dry run, or for an app that never appears', async () => {
    expect(await run({}, { isDryRun: true })).toEqual({ created: false });
    catalog.getEntities.mockResolvedValue({ items: [] });
    await expect(run({ timeoutSeconds: 0 })).rejects.toThrow(
      /Register it in an earlier step/,
    );
    expect(requests).toEqual([]);
  });
});
