import { REPO_ROOT } from '@throughline/demo';
import { waitFor } from '@throughline/local-stack';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { context, spec, task } from './harness/documents';
import { TestPortal } from './harness/portal';

const RELEASE_ONLY = 'a-token-that-may-only-release';
const READ_ONLY = 'a-token-that-may-only-read';
const ONE_APP = 'a-token-that-is-only-for-one-app';
const limited = (token: string, permission: string) => ({
  type: 'static',
  options: { token, subject: permission },
  accessRestrictions: [{ plugin: 'throughline', permission }],
});
const portal: TestPortal = new TestPortal({
  postgres: true,
  config: ({ token }) => ({
    backend: {
      auth: {
        externalAccess: [
          { type: 'static', options: { token, subject: 'cli' } },
          limited(RELEASE_ONLY, 'throughline.app.release'),
          limited(READ_ONLY, 'throughline.app.read'),
          { type: 'static', options: { token: ONE_APP, subject: 'ci-ours' } },
        ],
      },
    },
    throughline: {
      serviceTokens: [{ subject: 'ci-ours', apps: ['our*'] }],
      pipelines: {
        approved: {
          owners: ['payments', 'search'],
          stages: [
            portal.stage('dev', { approvals: { groups: ['payments'] } }),
          ],
        },
      },
    },
  }),
});

const { paths } = parse(
  readFileSync(
    join(REPO_ROOT, 'plugins/throughline-common/openapi.yaml'),
    'utf8',
  ),
);
const routes = Object.entries<any>(paths).flatMap(([path, item]) =>
  ['get', 'post']
    .filter(method => item[method] && path !== '/health')
    .map(method => ({
      path,
      method,
      id: item[method].operationId,
      hasBody: 'requestBody' in item[method],
    })),
);
// Listing is tested apart, since it leaves apps out instead of refusing.
const appRoutes = routes.filter(({ path }) => path.includes('{app}'));
const listings = routes.filter(
  route => route.method === 'get' && !appRoutes.includes(route),
);
const values: Record<string, Record<string, string>> = {};
let guest = '';
const QUERIES: Record<string, string> = { findCommit: '?q=abcdef1' };
const BODIES: Record<string, object> = {
  bypass: { reason: 'a test' },
  changePipeline: { pipeline: 'default', reason: 'a test' },
  giveApp: { entity: 'nobody' },
};

/** Whether each route lets the caller in, by operation. They are called in turn, those that remove the app last. */
async function statuses(app: string, token?: string) {
  const found: Record<string, number> = {};
  const inOrder = [...appRoutes].sort(
    (a, b) =>
      Number(a.id.startsWith('decommission')) -
      Number(b.id.startsWith('decommission')),
  );
  for (const { path, method, id, hasBody } of inOrder) {
    const response = await fetch(
      `${portal.url}/api/throughline${path.replace(/\{(\w+)\}/g, (_, name) => values[app][name])}${QUERIES[id] ?? ''}`,
      {
        method,
        headers: {
          ...(hasBody && { 'content-type': 'application/json' }),
          ...(token && { authorization: `Bearer ${token}` }),
        },
        body: hasBody ? JSON.stringify(BODIES[id] ?? {}) : undefined,
      },
    );
    // A conflict comes after the permission, and depends on what the calls before have started.
    found[id] = response.status === 409 ? 200 : response.status;
  }
  return found;
}
const all = (status: number) =>
  Object.fromEntries(appRoutes.map(({ id }) => [id, status]));

beforeAll(async () => {
  await portal.start();
  await Promise.all(
    [
      ['ours', 'payments'],
      ['theirs', 'search'],
      ['spare', 'payments'],
    ].map(async ([app, owner]) => {
      const documents = [
        context(app, { pipeline: 'default', preDeploymentTasks: ['check'] }),
        task('check', 'true'),
      ];
      await portal.addApp(
        app,
        { 'context.yaml': documents, 'api.yaml': spec() },
        { owner },
      );
      const { id } = await portal.rollout(app, 'hardening', 1);
      const { checks } = await portal.api.getRollout(app, id);
      values[app] = {
        app,
        stage: 'dev',
        release: '1',
        rollout: id,
        check: checks[0].id,
        workload: 'api',
      };
    }),
  );
  guest = (await (await fetch(`${portal.url}/api/auth/guest/refresh`)).json())
    .backstageIdentity.token;
}, 200_000);
afterAll(() => portal.stop());

describe('every route of the OpenAPI document', () => {
  it('refuses a caller with no token', async () => {
    expect(await statuses('ours')).toEqual(all(401));
    for (const { path } of listings)
      expect((await fetch(`${portal.url}/api/throughline${path}`)).status).toBe(
        401,
      );
  });

  it("serves the app's owner, and refuses another team", async () => {
    expect(await statuses('spare', guest)).toEqual({
      ...all(200),
      giveApp: 403,
    });
    expect(await statuses('theirs', guest)).toEqual(all(403));
  });

  it('holds a token to the apps that it is limited to', async () => {
    expect(await statuses('theirs', ONE_APP)).toEqual(all(403));
    expect(
      (await portal.clientWith(ONE_APP).createRelease('ours', {})).release.id,
    ).toBe(1);
  });

  it('holds a token to the permission that it is limited to', async () => {
    expect(await statuses('ours', RELEASE_ONLY)).toEqual({
      ...all(403),
      createRelease: 200,
      confirmRemoval: 200,
    });
    expect(await statuses('ours', READ_ONLY)).toEqual({
      ...all(403),
      getStatus: 200,
      getDora: 200,
      getDiff: 200,
      getHealth: 200,
      listReleases: 200,
      getRelease: 200,
      listRollouts: 200,
      listEvents: 200,
      listEdits: 200,
      listObjects: 200,
      getRollout: 200,
      getTrace: 200,
      getChanges: 200,
      findCommit: 200,
    });
  });
});

it('shows the values of variables in a diff only to those who may read logs', async () => {
  const diffFor = async (token: string) =>
    JSON.stringify(
      await portal.clientWith(token).getDiff('ours', { stage: 'prod' }),
    );
  expect(await diffFor(guest)).toContain('OTEL_SERVICE_NAME');
  expect(await diffFor(guest)).toContain('service.namespace=ours');
  expect(await diffFor(READ_ONLY)).toContain('OTEL_SERVICE_NAME');
  expect(await diffFor(READ_ONLY)).not.toContain('service.namespace=ours');
});

it('runs the doctor only for those with its permission', async () => {
  for (const token of [guest, READ_ONLY])
    await expect(
      portal.clientWith(token).getDoctorReport(),
    ).rejects.toMatchObject({
      statusCode: 403,
      cause: { message: expect.stringContaining('throughline.doctor.read') },
    });
  await expect(
    portal.clientWith(ONE_APP).getDoctorReport(),
  ).rejects.toMatchObject({
    statusCode: 403,
    cause: { message: expect.stringContaining('is for some apps only') },
  });
  expect((await portal.api.getDoctorReport()).findings).toContainEqual(
    expect.objectContaining({ area: 'config', status: 'ok' }),
  );
});

it('lets a policy limit promotion to some stages', async () => {
  await expect(
    portal.clientWith(guest).requestPromotion('ours', 'prod'),
  ).rejects.toMatchObject({
    statusCode: 403,
    cause: {
      message: expect.stringMatching(
        /ours in prod\..*throughline\.app\.promote/,
      ),
    },
  });
});

it("does not serve one app's rollout under another's name", async () => {
  await expect(
    portal.clientWith(guest).getTrace('ours', values.theirs.rollout),
  ).rejects.toMatchObject({ statusCode: 404 });
});

it("says nothing of another team's app in any listing", async () => {
  await portal.addApp(
    'queued',
    {
      'context.yaml': context('queued', { pipeline: 'approved' }),
      'api.yaml': spec(),
    },
    { owner: 'search' },
  );
  const read = async (path: string, token: string) =>
    (
      await fetch(`${portal.url}/api/throughline${path}`, {
        headers: { authorization: `Bearer ${token}` },
      })
    ).json();
  await waitFor(
    'an approval',
    async () => (await portal.api.listApprovals()).total > 0,
  );
  for (const token of [guest, ONE_APP]) {
    for (const { path } of listings)
      expect(JSON.stringify(await read(path, token))).not.toMatch(
        /theirs|queued|search/,
      );
    expect(
      await read('/fleet/dora?owner=group:default/search', token),
    ).toMatchObject({ stages: [] });
    expect(await read('/apps?q=theirs', token)).toEqual({
      items: [],
      total: 0,
    });
    expect(await read('/approvals?app=queued', token)).toEqual({
      items: [],
      total: 0,
    });
  }
  expect(
    (await read('/fleet/dora?owner=group:default/search', portal.token)).stages,
  ).not.toEqual([]);
});

it('offers the status and the trace as actions, under the same permission', async () => {
  const invoke = async (action: string, input: object, token: string) => {
    const response = await fetch(
      `${portal.url}/api/throughline/.backstage/actions/v1/actions/throughline:${action}/invoke`,
      {
        method: 'POST',
        headers: {
          authorization: `Bearer ${token}`,
          'content-type': 'application/json',
        },
        body: JSON.stringify(input),
      },
    );
    return response.ok ? (await response.json()).output : response.status;
  };
  expect(await invoke('get-status', { app: 'ours' }, ONE_APP)).toMatchObject({
    pipeline: 'default',
    stages: [{ rollout: { release: 1 } }, {}, {}],
  });
  expect(
    (await invoke('get-trace', { app: 'ours', stage: 'hardening' }, ONE_APP))
      .rollouts,
  ).toMatchObject([{ stage: 'hardening' }, { stage: 'dev' }]);
  for (const action of ['get-status', 'get-trace']) {
    expect(await invoke(action, { app: 'theirs', stage: 'dev' }, ONE_APP)).toBe(
      403,
    );
    expect(
      await invoke(action, { app: 'ours', stage: 'dev' }, RELEASE_ONLY),
    ).toBe(403);
  }
});

it('lists only the apps that the caller may read', async () => {
  const names = async (token: string) =>
    (await portal.clientWith(token).listApps()).items.map(({ app }) => app);
  expect(await names(portal.token)).toEqual(
    expect.arrayContaining(['ours', 'theirs']),
  );
  expect(await names(guest)).toContain('ours');
  expect(await names(guest)).not.toContain('theirs');
  expect(await names(RELEASE_ONLY)).toEqual([]);
});

it('serves the document that the routes come from', async () => {
  const response = await fetch(`${portal.url}/api/throughline/openapi.json`, {
    headers: { authorization: `Bearer ${guest}` },
  });
  expect(await response.json()).toMatchObject({
    openapi: '3.1.0',
    servers: [{ url: '/api/throughline' }],
    paths,
  });
});
