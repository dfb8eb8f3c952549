import { waitFor } from '@throughline/local-stack';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { kubectlIn } from './harness/cluster';
import { context, spec } from './harness/documents';
import { TestPortal } from './harness/portal';

const portal = new TestPortal();
beforeAll(() => portal.start(), 200_000);
afterAll(() => portal.stop());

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

  it.concurrent('refuse an unknown task when the release is cut', async () => {
    await portal.addApp('untasked', {
      'context.yaml': context('untasked', { preDeploymentTasks: ['migrate'] }),
      'api.yaml': spec(),
    });
    expect(await problemOf('untasked', /migrate/)).toMatchObject({
      file: 'context.yaml',
      line: expect.any(Number),
    });
    expect(await refusalOf(portal.api.createRelease('untasked', {}))).toMatch(
      /^400 .*migrate/s,
    );
    expect((await portal.api.getStatus('untasked')).release).toBeNull();
  });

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

  it.concurrent(
    'keep a name for the entity that claimed it first',
    async () => {
      await portal.addApp('claimed', {
        'context.yaml': context('claimed'),
        'api.yaml': spec(),
      });
      portal.write('a-rival', {
        'context.yaml': context('claimed'),
        'api.yaml': spec('rival'),
      });
      portal.writeEntity('a-rival', 'a-rival', {
        annotations: { 'throughline.dev/app': 'claimed' },
      });
      await waitFor('the rival to be noticed', () =>
        portal.log().includes('a-rival is ignored'),
      );

      const { release } = await portal.api.createRelease('claimed', {});
      expect(release.workloads[0].version).toBe('1');
      expect((await portal.api.getStatus('claimed')).entityRef).toBe(
        'component:default/claimed',
      );
    },
  );

  it.concurrent('read only the files that are listed', async () => {
    const files = {
      'context.yaml': context('listed'),
      'deploy/api.yaml': spec(),
      'web.yaml': spec(),
    };
    const source =
      'dir:.throughline/context.yaml, dir:.throughline/deploy/api.yaml';
    await portal.addApp('listed', files, {
      annotations: { 'throughline.dev/source': source },
    });
    expect(
      (await portal.rollout('listed', 'dev', 1)).workloads.map(
        ({ name }) => name,
      ),
    ).toEqual(['api']);
  });

  it.concurrent.each([
    ['climbing', 'dir:../typo/.throughline', /leaves its folder/],
    [
      'foreign',
      'url:https://git.example.com/acme/shop/tree/main',
      /is not allowed/,
    ],
  ])('refuse the source of %s by name', async (app, source, message) => {
    await portal.addApp(
      app,
      {},
      { annotations: { 'throughline.dev/source': source } },
    );
    expect((await problemOf(app, message)).severity).toBe('error');
  });

  it.concurrent(
    'say so when the entity has no location that dir: can start from',
    async () => {
      await portal.addApp(
        'adrift',
        {},
        {
          annotations: {
            'backstage.io/source-location': 'url:github.com/acme/adrift',
          },
        },
      );
      expect(
        (await problemOf('adrift', /neither a file nor a URL/)).fix,
      ).toContain('source-location');
    },
  );

  it.concurrent('refuse a link that leaves the folder', async () => {
    writeFileSync(join(portal.dir, 'outside.yaml'), 'version: 3\n');
    await portal.addApp('linked', { 'context.yaml': context('linked') });
    symlinkSync(
      join(portal.dir, 'outside.yaml'),
      join(portal.appsDir, 'linked/.throughline/api.yaml'),
    );
    expect((await problemOf('linked', /link that leaves/)).severity).toBe(
      'error',
    );
  });
});

describe('release requests', () => {
  it.concurrent(
    'supply a missing image, which then stays through a change of the spec',
    async () => {
      await portal.addApp('built', {
        'context.yaml': context('built'),
        'api.yaml': spec('', { image: undefined }),
      });
      expect((await problemOf('built', /no image/)).fix).toContain(
        'throughline release built --image api=IMAGE',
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

  it.concurrent(
    'return the newest release if equal to it, but make three of A, B, A',
    async () => {
      await portal.addApp('repeated', {
        'context.yaml': context('repeated', { releaseOn: 'request' }),
        'api.yaml': spec(),
      });
      const release = async (tag: string, idempotencyKey?: string) => {
        const result = await portal.api.createRelease('repeated', {
          images: { api: image(tag) },
          idempotencyKey,
        });
        return [result.release.id, result.created];
      };
      expect(await release('a', 'first')).toEqual([1, true]);
      expect(await release('a')).toEqual([1, false]);
      expect(await release('b')).toEqual([2, true]);
      expect(await release('a')).toEqual([3, true]);
      expect(await release('c', 'first')).toEqual([1, false]);

      const together = await Promise.all(
        [1, 2, 3, 4, 5].map(() => release('d')),
      );
      expect(together.map(([id]) => id)).toEqual([4, 4, 4, 4, 4]);
      expect((await portal.rollout('repeated', 'dev', 4)).state).toBe(
        'Succeeded',
      );
    },
  );

  it.concurrent(
    'alone cut releases when the context says releaseOn: request',
    async () => {
      await portal.addApp('asked', {
        'context.yaml': context('asked', { releaseOn: 'request' }),
        'api.yaml': spec(),
      });
      const status = await waitFor('the source to be read', async () => {
        const read = await portal.api.getStatus('asked');
        return read.source.readAt ? read : undefined;
      });
      expect(status).toMatchObject({ release: null, source: { problems: [] } });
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
    expect(await release({ images: { apo: image('1') } })).toMatch(
      /^400 .*no workload "apo".*Use one of api/s,
    );
    expect(await release({ images: { api: 'Not An Image' } })).toMatch(
      /^400 The image "Not An Image"/,
    );
    expect(await release({ commit: 'main' })).toMatch(/^400 The commit "main"/);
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
