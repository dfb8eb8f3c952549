import { waitFor } from '@throughline/local-stack';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { kubectlIn } from './harness/cluster';
import { context, holdUntil, spec, task } from './harness/documents';
import { TestPortal } from './harness/portal';

const portal: TestPortal = new TestPortal({
  postgres: true,
  config: () => ({
    throughline: {
      limits: { requestBytes: 200_000, jobsPerStage: 2, releasesPerMinute: 3 },
      platform: {
        allowed: {
          images: ['registry.example.com', 'docker.io/library/busybox'],
        },
      },
    },
  }),
});
beforeAll(() => portal.start());
afterAll(() => portal.stop());

const onRequest = (app: string, more: object = {}) =>
  context(app, { releaseOn: 'request', ...more });
const many = <T>(count: number, make: (n: number) => T) =>
  Array.from({ length: count }, (_, n) => make(n));
const post = (app: string, body: object) =>
  fetch(`${portal.url}/api/throughline/apps/${app}/releases`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${portal.token}`,
      'content-type': 'application/json',
    },
    body: JSON.stringify(body),
  });
const refusalOf = async (app: string, body: object = {}) => {
  const response = await post(app, body);
  return `${response.status} ${(await response.json()).error?.message}`;
};

describe('a repo that tries to leave its bounds is refused', () => {
  it.concurrent('for a source that climbs out', async () => {
    await portal.addApp(
      'climber',
      {},
      {
        annotations: { 'throughline.dev/source': 'dir:../other/.throughline' },
      },
    );
    expect(await refusalOf('climber')).toMatch(/^400 No release.*\.\./s);
    expect((await portal.api.getStatus('climber')).release).toBeNull();
  });

  // FIAAS's and Keptn's files carry a namespace, and must keep working.
  it.concurrent(
    'the namespace that its spec or context names, and deployed in its own',
    async () => {
      const elsewhere = { namespace: portal.namespace('wanderer', 'prod') };
      const kubectl = await portal.enter('wanderer', 'prod');
      await portal.addApp('wanderer', {
        'api.yaml': spec('1', elsewhere),
        'app.yaml': {
          ...onRequest('wanderer'),
          metadata: { name: 'wanderer', ...elsewhere },
        },
      });
      const { warnings } = await portal.api.createRelease('wanderer', {});
      expect(warnings).toMatchObject(
        ['api.yaml', 'app.yaml'].map(file => ({
          file,
          message: expect.stringContaining('namespace'),
        })),
      );
      expect((await portal.rollout('wanderer', 'dev', 1)).state).toBe(
        'Succeeded',
      );
      expect(await kubectl.names('deployments,services')).toEqual([]);
    },
  );

  it.concurrent("for another app's name", async () => {
    await portal.addApp('taken', {
      'api.yaml': spec('1'),
      'app.yaml': context('taken'),
    });
    await portal.rollout('taken', 'dev', 1);
    portal.write('usurper', {
      'api.yaml': spec('2'),
      'app.yaml': context('taken'),
    });
    portal.writeEntity('usurper', 'usurper', {
      annotations: { 'throughline.dev/app': 'taken' },
    });
    await waitFor('the refusal', () =>
      portal
        .log()
        .includes(
          'component:default/usurper is ignored: the app name taken belongs to component:default/taken',
        ),
    );
    expect(await portal.api.createRelease('taken', {})).toMatchObject({
      created: false,
      release: { id: 1, workloads: [{ version: '1' }] },
    });
    expect((await portal.api.getStatus('taken')).entityRef).toBe(
      'component:default/taken',
    );
  });
});

describe('limits', () => {
  it.concurrent(
    'refuse a request that is too large, too much metadata, and an image that is not allowed',
    async () => {
      await portal.addApp('large', {
        'api.yaml': spec(),
        'app.yaml': onRequest('large'),
      });
      expect(
        await refusalOf('large', { metadata: { a: 'x'.repeat(200_000) } }),
      ).toMatch(/^413 .*200000 bytes.*limits.requestBytes/);
      expect(
        await refusalOf('large', { metadata: { a: 'x'.repeat(1025) } }),
      ).toMatch(/^400 .*1024/);
      expect(
        await refusalOf('large', {
          metadata: Object.fromEntries(many(65, n => [`k${n}`, 'v'])),
        }),
      ).toMatch(/^400 .*64/);
      expect(
        await refusalOf('large', { images: { api: 'example.org/api:1' } }),
      ).toMatch(/^400 .*allowed.images/s);
    },
  );

  it.concurrent(
    "refuse an app's fourth release in a minute, even among simultaneous ones, but no repeat",
    async () => {
      await portal.addApp('eager', {
        'api.yaml': spec(),
        'app.yaml': onRequest('eager'),
      });
      const request = (n: number) =>
        post('eager', { metadata: { n: String(n) }, idempotencyKey: `k${n}` });
      const answers = await Promise.all(many(5, request));
      expect(answers.map(({ status }) => status).sort()).toEqual([
        200, 200, 200, 429, 429,
      ]);
      const refused = answers.find(({ status }) => status === 429)!;
      const seconds = Number(refused.headers.get('retry-after'));
      expect((await refused.json()).error.message).toContain(
        `limits.releasesPerMinute). Try again in ${seconds} s`,
      );
      expect((await request(answers.findIndex(({ ok }) => ok))).status).toBe(
        200,
      );
    },
  );

  it.concurrent(
    "queue the tasks past a stage's limit, and run each once there is room",
    async () => {
      const names = many(3, n => `t${n}`);
      const gate = (name: string) => join(portal.dir, name);
      await portal.addApp('busy', {
        'api.yaml': spec(),
        'app.yaml': [
          context('busy', { preDeploymentTasks: names }),
          ...names.map(name => task(name, holdUntil(gate(name)))),
        ],
      });
      const { id } = await portal.rollout('busy', 'dev', 1, () => true);
      const reasonsAre = (pattern: RegExp) =>
        waitFor(`the tasks to be ${pattern}`, async () =>
          pattern.test(
            (await portal.api.getRollout('busy', id)).checks
              .map(({ reason }) => reason)
              .join('|'),
          ),
        );
      await reasonsAre(/^running.*\|running.*\|queued.*only 2 tasks/);
      expect(
        await kubectlIn(portal.namespace('busy', 'dev')).list('jobs'),
      ).toHaveLength(2);
      writeFileSync(gate('t1'), '');
      await reasonsAre(/^running.*\|exited.*\|running/);
      for (const name of names) writeFileSync(gate(name), '');
      expect((await portal.rollout('busy', 'dev', 1)).state).toBe('Succeeded');
    },
  );
});
