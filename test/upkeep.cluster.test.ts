import { waitFor } from '@throughline/local-stack';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DEPLOYED_KINDS, kubectlIn } from './harness/cluster';
import { context, holdUntil, spec, task } from './harness/documents';
import { TestPortal } from './harness/portal';

let region = 'north';
const portal = new TestPortal({
  postgres: true,
  config: () => ({
    throughline: {
      platform: { globalEnv: { REGION: region } },
      retention: { count: 1, interval: { milliseconds: 500 } },
    },
  }),
});
beforeAll(() => portal.start(), 200_000);
afterAll(() => portal.stop());

const inStage = (app: string, stage = 'dev') =>
  kubectlIn(portal.namespace(app, stage));
const image = (tag: unknown) => ({
  images: { api: `registry.example.com/app:${tag}` },
});
const history = async (app: string) =>
  (await portal.api.listRollouts(app)).items
    .map(({ stage, release }) => `${stage} ${release}`)
    .sort();

async function throughHardening(app: string) {
  await portal.addApp(app, {
    'context.yaml': context(app, { pipeline: 'default' }),
    'api.yaml': spec(),
  });
  await portal.rollout(app, 'hardening', 1);
}

describe('redeploy', () => {
  const regionOf = async (app: string, stage: string) =>
    (
      await inStage(app, stage).get('deployment', 'api')
    ).spec.template.spec.containers[0].env.find(
      ({ name }: any) => name === 'REGION',
    ).value;

  it("renders what runs with today's settings: one stage, then all apps, leaving out what is paused", async () => {
    await Promise.all(['one', 'two', 'held'].map(throughHardening));
    await portal.stop();
    region = 'south';
    await portal.start();
    await portal.api.pause('held', 'hardening');
    expect((await portal.cli('diff', 'one', 'hardening')).stdout).toMatch(
      /object Deployment\/api \(changed\)[^]*- +value: north\n\+ +value: south/,
    );

    expect(await portal.cli('redeploy', 'one', 'hardening')).toMatchObject({
      code: 0,
      stdout: 'Redeployed release 1 of one in hardening\n',
    });
    expect([
      await regionOf('one', 'dev'),
      await regionOf('one', 'hardening'),
    ]).toEqual(['north', 'south']);
    expect(await portal.cli('redeploy', 'one', 'prod')).toMatchObject({
      code: 1,
    });

    expect(
      await portal.cli('redeploy', '--all', '--concurrency', '2'),
    ).toMatchObject({
      code: 0,
      stderr: expect.stringContaining(
        'held hardening: skipped, since it is paused',
      ),
    });
    expect(
      await Promise.all([
        regionOf('one', 'dev'),
        regionOf('two', 'dev'),
        regionOf('two', 'hardening'),
        regionOf('held', 'hardening'),
      ]),
    ).toEqual(['south', 'south', 'south', 'north']);
    expect((await portal.api.getStatus('two')).release?.id).toBe(1);
  }, 240_000);

  it('says when nothing changed, and restarts pods once, with no drift', async () => {
    const dev = inStage('one');
    const generation = async () =>
      (await dev.get('deployment', 'api')).metadata.generation;
    const before = await generation();
    expect((await portal.cli('redeploy', 'one', 'dev')).stdout).toBe(
      'Redeployed release 1 of one in dev, but nothing changed. To replace its pods, pass --restart.\n',
    );
    expect(await generation()).toBe(before);

    const pods = await dev.names('pods');
    expect(
      await portal.cli('redeploy', 'one', 'dev', '--restart'),
    ).toMatchObject({
      code: 0,
      stdout: 'Restarted release 1 of one in dev\n',
    });
    expect((await dev.names('pods')).filter(pod => pods.includes(pod))).toEqual(
      [],
    );
    const { template } = (await dev.get('deployment', 'api')).spec;

    await portal.api.createRelease('one', { metadata: { ticket: '7' } });
    await portal.rollout('one', 'hardening', 2);
    expect((await dev.get('deployment', 'api')).spec.template).toEqual(
      template,
    );
    expect((await portal.api.listEvents('one')).items).toEqual([]);
  }, 120_000);

  it('starts no further app after one has failed', async () => {
    const broken = join(portal.dir, 'broken');
    await portal.addApp('a-fragile', {
      'context.yaml': [
        context('a-fragile', { preDeploymentTasks: ['once'] }),
        task('once', `mkdir ${broken}`),
      ],
      'api.yaml': spec(),
    });
    await portal.rollout('a-fragile', 'dev', 1);
    const { code, stderr } = await portal.cli(
      'redeploy',
      '--all',
      '--concurrency',
      '1',
    );
    expect(code).toBe(1);
    expect(stderr).toContain('Failed: a-fragile. Not started: held, one, two.');
  });
});

describe('history', () => {
  it.concurrent(
    'is trimmed, but keeps what runs, its lineage and the release to go back to',
    async () => {
      await throughHardening('long');
      await portal.cli('promote', 'long', 'prod', '--wait');
      for (const release of [2, 3, 4, 5]) {
        await portal.api.createRelease('long', image(release));
        await portal.rollout('long', 'hardening', release);
      }
      const kept = [
        'dev 1',
        'dev 4',
        'dev 5',
        'hardening 1',
        'hardening 4',
        'hardening 5',
        'prod 1',
      ];
      await waitFor(
        'the old rollouts to go',
        async () => (await history('long')).length <= kept.length,
      );

      expect(await history('long')).toEqual(kept);
      await expect(portal.api.getRelease('long', 2)).rejects.toMatchObject({
        statusCode: 404,
      });
      const { rollouts } = JSON.parse(
        (await portal.cli('trace', 'long', 'prod', '--json')).stdout,
      );
      expect(rollouts.map(({ stage }: any) => stage)).toEqual([
        'prod',
        'hardening',
        'dev',
      ]);
    },
  );
});

describe('diff', () => {
  it.concurrent(
    'shows what a promotion would change, and what lies between two releases',
    async () => {
      const diff = (...args: string[]) =>
        portal.cli('diff', 'compared', ...args);
      await throughHardening('compared');
      expect((await diff('prod')).stdout).toContain(
        'object Deployment/api (added)',
      );
      await portal.api.requestPromotion('compared', 'prod');
      await portal.rollout('compared', 'prod', 1);
      expect((await diff('prod')).stdout).toContain('Nothing differs.');

      await portal.api.pause('compared', 'hardening');
      await portal.api.createRelease('compared', image(2));
      expect(await diff('prod')).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(
          /Release 2 has not passed hardening.*--release 2/,
        ),
      });
      const images = [
        { name: 'api', from: image(1).images.api, to: image(2).images.api },
      ];
      expect(JSON.parse((await diff('--json')).stdout)).toEqual({
        from: 1,
        to: 2,
        images,
        artifacts: [],
        metadata: [],
        documents: [],
      });
      const named = JSON.parse(
        (await diff('prod', '--release', '2', '--json')).stdout,
      );
      expect(named).toMatchObject({ stage: 'prod', from: 1, to: 2, images });
      expect(named.documents).toContainEqual({
        kind: 'object',
        name: 'Deployment/api',
        change: 'changed',
        patch: expect.stringMatching(
          /^\+ +image: registry.example.com\/app:2$/m,
        ),
      });

      await portal.api.resume('compared', 'hardening');
      await portal.rollout('compared', 'hardening', 2);
      expect(JSON.parse((await diff('prod', '--json')).stdout)).toEqual(named);
      expect((await diff('--from', '2', '--to', '1')).stdout).toContain(
        `image api: ${images[0].to} -> ${images[0].from}`,
      );
      expect((await diff('--to', '9')).stderr).toContain('has no release 9');
      expect((await diff('qa')).stderr).toContain('has no stage "qa"');
    },
  );
});

describe('decommission', () => {
  it.concurrent(
    "removes one stage's objects and history, and nothing else",
    async () => {
      await throughHardening('partial');
      await inStage('partial').run(
        'create',
        'service',
        'clusterip',
        'theirs',
        '--tcp=80',
      );
      expect(await portal.cli('decommission', 'partial', 'dev')).toMatchObject({
        code: 0,
      });

      expect(await inStage('partial').names(DEPLOYED_KINDS)).toEqual([
        'Service/theirs',
      ]);
      expect(
        await inStage('partial', 'hardening').names('deployments'),
      ).toEqual(['Deployment/api']);
      expect(await history('partial')).toEqual(['hardening 1']);
      expect(await portal.cli('decommission', 'partial', 'dev')).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('nothing in a stage "dev"'),
      });
    },
  );

  it.concurrent(
    'removes a whole app in mid-rollout, which stays away until someone releases it',
    async () => {
      const gate = join(portal.dir, 'ended');
      await portal.addApp('ended', {
        'context.yaml': [
          context('ended', { postDeploymentTasks: ['hold'] }),
          task('hold', holdUntil(gate)),
        ],
        'api.yaml': spec(),
      });
      await waitFor('the task to run', () => existsSync(`${gate}.runs`));
      expect(await portal.cli('decommission', 'ended')).toMatchObject({
        code: 0,
      });
      await waitFor(
        'the pods to go',
        async () =>
          (await inStage('ended').list(`${DEPLOYED_KINDS},jobs,pods`))
            .length === 0,
      );

      portal.write('ended', { 'context.yaml': context('ended') });
      // The poller has been round since, if it has found a newer app.
      await throughHardening('ended-witness');
      expect(await portal.api.getStatus('ended')).toMatchObject({
        release: null,
        source: {
          problems: [
            { message: expect.stringContaining('was decommissioned') },
          ],
        },
      });
      expect(
        await portal.cli('release', 'ended', '--wait', 'dev'),
      ).toMatchObject({ code: 0 });
    },
  );

  it.concurrent('frees the name for another entity', async () => {
    await throughHardening('moved');
    portal.write('heir', {
      'context.yaml': context('moved'),
      'api.yaml': spec('heir'),
    });
    portal.writeEntity('heir', 'heir', {
      annotations: { 'throughline.dev/app': 'moved' },
    });
    expect(await portal.cli('decommission', 'moved')).toMatchObject({
      code: 0,
    });

    await waitFor(
      'the heir to claim it',
      async () =>
        (await portal.api.getStatus('moved')).entityRef ===
        'component:default/heir',
    );
    expect((await portal.rollout('moved', 'dev', 1)).workloads[0].version).toBe(
      'heir',
    );
  });
});
