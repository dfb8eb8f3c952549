import {
  freePort,
  RegistryWriter,
  startRegistry,
  waitFor,
  type Registry,
} from '@throughline/local-stack';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { kubectlIn } from './harness/cluster';
import { context, spec, task } from './harness/documents';
import { TestPortal } from './harness/portal';

let registryPort: number;
const portal = new TestPortal({
  config: async () => {
    registryPort ??= await freePort();
    const remotes = [
      { url: `oci://127.0.0.1:${registryPort}`, plainHttp: true },
    ];
    return {
      throughline: { registries: { remotes, pollInterval: '1h' } },
      events: { http: { topics: ['github', 'gitlab', 'gitea', 'registry'] } },
    };
  },
});
let registry: Registry | undefined;
beforeAll(() => portal.start(), 200_000);
afterAll(() => Promise.all([portal.stop(), registry?.stop()]));

const CI = '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01';
const image = (tag: string) => `registry.example.com/app:${tag}`;
const problemOf = (app: string, matching: RegExp) =>
  waitFor(`a problem of ${app} like ${matching}`, async () => {
    const { problems } = (await portal.api.getStatus(app)).source;
    if (!problems.some(({ message }) => matching.test(message)))
      throw new Error(JSON.stringify(problems));
    return problems.find(({ message }) => matching.test(message));
  });
const refusalOf = (request: Promise<unknown>) =>
  request.then(
    () => 'accepted',
    error => `${error.statusCode} ${error.cause.message}`,
  );

it("releases a tag on the registry's notification, and runs its digest in every stage though it moves", async () => {
  const dir = join(portal.dir, 'registry');
  mkdirSync(dir);
  const notify = `${portal.url}/api/events/http/registry`;
  registry = await startRegistry({ dir, port: registryPort, notify });
  const { host } = registry;
  const push = async (name: string, build: string) => {
    const { digest } = await new RegistryWriter(host).pushImage(name, '1.0.0', {
      config: { Env: [`BUILD=${build}`] },
    });
    return `${host}/${name}:1.0.0@${digest}`;
  };
  const smoke = await push('smoke', 'a');
  const container = { image: `${host}/smoke:1.0.0`, command: ['true'] };
  await portal.addApp('pinned', {
    'context.yaml': [
      context('pinned', {
        pipeline: 'default',
        postDeploymentTasks: ['smoke'],
      }),
      task('smoke', '', { container, stages: ['prod'] }),
    ],
    'api.yaml': spec('', {
      image: undefined,
      follow: { image: `${host}/api`, semver: '^1.0.0' },
    }),
  });
  await waitFor(
    'a first listing',
    async () => (await portal.api.getStatus('pinned')).follows?.[0].problem,
  );
  const tested = await push('api', 'a');
  await portal.rollout('pinned', 'hardening', 1);

  await Promise.all([push('api', 'b'), push('smoke', 'b')]);
  await portal.cli('promote', 'pinned', 'prod');
  expect(await portal.rollout('pinned', 'prod', 1)).toMatchObject({
    state: 'Succeeded',
  });
  const objects = await kubectlIn(portal.namespace('pinned', 'prod')).list(
    'deployments,jobs',
  );
  expect(
    objects.map(
      ({ spec: { template } }: any) => template.spec.containers[0].image,
    ),
  ).toEqual([tested, smoke]);
  expect(objects[0].metadata.labels['app.kubernetes.io/version']).toBe('1.0.0');
  expect((await portal.cli('status', 'pinned')).stdout).toMatch(
    /pinned to a digest: 2 of 2[^]*api follows [^]*prod +1 +Succeeded +api 1\.0\.0 /,
  );
});

describe('sources', () => {
  it.concurrent(
    'show a broken file with its line and fix, leave what runs alone, and recover',
    async () => {
      await portal.addApp('typo', {
        'context.yaml': context('typo'),
        'api.yaml': spec(),
      });
      await portal.rollout('typo', 'dev', 1);

      portal.write('typo', {
        'api.yaml': `version: 3\nimage: ${image('2')}\nreplicsa: { minimum: 1 }\n`,
      });
      expect(await problemOf('typo', /replicsa/)).toMatchObject({
        severity: 'error',
        file: 'api.yaml',
        line: 3,
        fix: expect.stringContaining('replicas'),
      });
      expect((await portal.cli('status', 'typo')).stdout).toMatch(
        /api\.yaml:3:1: error: .*\n {2}fix: /,
      );
      expect(await portal.cli('release', 'typo')).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('api.yaml:3:1'),
      });
      expect((await portal.api.getStatus('typo')).release?.id).toBe(1);

      portal.write('typo', { 'api.yaml': spec('2') });
      expect((await portal.rollout('typo', 'dev', 2)).state).toBe('Succeeded');
      expect((await portal.api.getStatus('typo')).source.problems).toEqual([]);
    },
  );

  it.concurrent(
    'delete nothing when the folder, and then the entity, vanish',
    async () => {
      await portal.addApp('vanishing', {
        'context.yaml': context('vanishing'),
        'api.yaml': spec(),
      });
      await portal.rollout('vanishing', 'dev', 1);
      rmSync(join(portal.appsDir, 'vanishing/.throughline'), {
        recursive: true,
      });
      await problemOf('vanishing', /does not exist/);
      portal.writeEntity('vanishing', 'vanishing', {
        annotations: { 'throughline.dev/source': undefined },
      });
      await problemOf('vanishing', /no longer this app/);

      const deployment = await kubectlIn(
        portal.namespace('vanishing', 'dev'),
      ).get('deployment', 'api');
      expect(deployment.status.availableReplicas).toBe(2);
    },
  );
});

describe('release requests', () => {
  it.concurrent(
    'supply a missing image, which then stays through a change of the spec',
    async () => {
      await portal.addApp('built', {
        'context.yaml': context('built'),
        'api.yaml': spec('', { image: undefined }),
      });
      await waitFor(
        'built to wait for CI',
        async () => (await portal.api.getStatus('built')).waitsForCi,
      );
      expect((await portal.cli('status', 'built')).stdout).toContain(
        'Waiting for CI to release the first image of api.\n  CI runs: throughline release built --image api=IMAGE',
      );

      expect(
        await portal.cli(
          'release',
          'built',
          '--image',
          `api=${image('7')}`,
          '--wait',
          'dev',
        ),
      ).toMatchObject({ code: 0 });
      expect((await portal.api.getStatus('built')).source.problems).toEqual([]);
      portal.write('built', {
        'api.yaml': spec('', { image: undefined, env: { NEW: '1' } }),
      });
      expect((await portal.rollout('built', 'dev', 2)).workloads[0].image).toBe(
        image('7'),
      );
    },
  );

  it.concurrent("link a workload's span to its own CI run", async () => {
    await portal.addApp('parts', {
      'context.yaml': context('parts', { releaseOn: 'request' }),
      'api.yaml': spec(),
      'web.yaml': spec(),
    });
    await portal.cli(
      'release',
      'parts',
      '--workload',
      'api',
      '--image',
      `api=${image('2')}`,
      '--traceparent',
      CI,
      '--metadata',
      'query=a=b',
      '--metadata',
      'throughline.app=forged',
    );
    const rollout = await portal.rollout('parts', 'dev', 1);

    const [{ spans }] = (await portal.api.getTrace('parts', rollout.id))
      .rollouts;
    const named = (name: string) => spans.find(span => span.name === name)!;
    expect(named('api').links).toEqual([
      { traceId: CI.split('-')[1], spanId: CI.split('-')[2], kind: 'ci' },
    ]);
    expect(named('api').attributes).toMatchObject({
      query: 'a=b',
      'throughline.app': 'parts',
    });
    expect([
      named('web').links,
      named('parts dev').links,
      named('web').attributes.query,
    ]).toEqual([[], [], undefined]);
  });

  it.concurrent('are refused by name, and cut nothing', async () => {
    await portal.addApp('refused', {
      'context.yaml': context('refused', { releaseOn: 'request' }),
      'api.yaml': spec(),
    });
    const release = (request: any) =>
      refusalOf(portal.api.createRelease('refused', request));
    expect(await release({ traceparent: 'nonsense' })).toMatch(
      /^400 The traceparent "nonsense" is not valid/,
    );
    expect(await release({ imagse: {} })).toMatch(/^400 .*imagse/);
    expect(
      await portal.cli('release', 'refused', '--wait', 'porduction'),
    ).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no stage "porduction"'),
    });
    expect(await portal.cli('release', 'nobody')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('There is no app "nobody"'),
    });
    expect((await portal.api.getStatus('refused')).release).toBeNull();
  });
});

describe('promotion', () => {
  it.concurrent(
    'lets into prod only what has passed hardening, once, and goes back only when told to',
    async () => {
      await portal.addApp('gated', {
        'context.yaml': context('gated', { pipeline: 'default' }),
        'api.yaml': spec('unready'),
      });
      await portal.rollout(
        'gated',
        'dev',
        1,
        ({ state }) => state === 'Running',
      );
      expect(await portal.cli('promote', 'gated', 'prod')).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('has not passed hardening'),
      });

      for (const release of [2, 3]) {
        await portal.api.createRelease('gated', {
          images: { api: image(String(release)) },
        });
        await portal.rollout('gated', 'hardening', release);
      }
      expect(
        await refusalOf(
          portal.api.requestPromotion('gated', 'prod', { release: 1 }),
        ),
      ).toMatch(/^409 Release 1 has not passed hardening/);
      expect((await portal.api.getStatus('gated')).stages[2]).toMatchObject({
        rollout: null,
        next: { release: 3 },
      });

      const together = await Promise.all(
        [1, 2, 3].map(() => portal.api.requestPromotion('gated', 'prod')),
      );
      expect(together.filter(({ created }) => created)).toHaveLength(1);
      expect(await portal.rollout('gated', 'prod', 3)).toMatchObject({
        state: 'Succeeded',
        promotedBy: 'cli',
      });

      expect(
        await portal.cli(
          'promote',
          'gated',
          'prod',
          '--release',
          '2',
          '--wait',
        ),
      ).toMatchObject({ code: 0 });
      const deployment = await kubectlIn(portal.namespace('gated', 'prod')).get(
        'deployment',
        'api',
      );
      expect(deployment.spec.template.spec.containers[0].image).toBe(
        image('2'),
      );

      const first = await portal.api.listRollouts('gated', { limit: 4 });
      const second = await portal.api.listRollouts('gated', {
        limit: 4,
        cursor: first.nextCursor,
      });
      expect(
        [...first.items, ...second.items].map(
          ({ stage, release }) => `${stage} ${release}`,
        ),
      ).toEqual([
        'prod 2',
        'prod 3',
        'hardening 3',
        'dev 3',
        'hardening 2',
        'dev 2',
        'dev 1',
      ]);
      expect(second.nextCursor).toBeUndefined();
    },
  );
});
