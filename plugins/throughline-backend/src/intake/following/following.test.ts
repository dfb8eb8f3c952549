import { mockServices } from '@backstage/backend-test-utils';
import {
  OciClient,
  RemoteOutage,
} from '@throughline/backstage-plugin-manifests';
import { installProgram, waitFor } from '@throughline/local-stack';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { context, spec, stage, TestApp } from '../../__testUtils__/TestApp';
import { statesOf } from '../../api/fleet/__testUtils__/statesOf';
import { summarize } from '../../api/fleet/summarize';
import {
  labelsOf,
  onDebian,
  TestRegistry,
} from '../../__testUtils__/TestRegistry';
import { rollBack } from '../../engine/promotion/rollBack';
import { reject } from '../../engine/promotion/verdicts';
import { archiveOf } from '../../gitHosts/__testUtils__/archiveOf';
import { RegistryWatcher } from './RegistryWatcher';

jest.setTimeout(120_000);

const SETTLED = 31_000;
const document = (kind: string, name: string, more: object) => ({
  apiVersion: 'throughline.dev/v1',
  kind,
  metadata: { name },
  spec: more,
});
const deployment = (images: Record<string, string>) =>
  stringify({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'api' },
    spec: {
      template: {
        spec: {
          containers: Object.entries(images).map(([name, image]) => ({
            name,
            image,
          })),
        },
      },
    },
  });
/** Oldest first, the versions of each release's workloads. */
const releases = async (app: TestApp) =>
  (await app.store.releases.all('shop')).map(({ snapshot }) =>
    snapshot.workloads
      .map(({ image }) => image.split('@')[0].split(':').at(-1))
      .join(),
  );
const followOf = async (app: TestApp) => (await app.status()).follows![0];
const rejectIn = (app: TestApp, release: number) =>
  app.decide(promotion =>
    reject(promotion, release, { by: 'user:default/ann' }),
  );

onDebian('following a registry', () => {
  const registry = new TestRegistry();
  const follows = (name: string, rule: object = { semver: '^1.0.0' }) =>
    spec('', {
      image: undefined,
      follow: { image: registry.image(name), ...rule },
    });
  const appWith = async (files: TestApp['files'], more: object = {}) => {
    const app = await TestApp.create({}, { ...registry.settings(), ...more });
    await app.push(files);
    return app;
  };
  const pushAndLook = async (app: TestApp, ...references: string[]) => {
    for (const reference of references) await registry.push(reference);
    return app.look();
  };

  it('gives an app its first release, and then each later version in the range', async () => {
    const app = await appWith({
      'api.yaml': follows('api'),
      'context.yaml': context({ releaseOn: 'request' }),
    });
    expect((await app.status()).waitsForCi?.reason).toContain(
      'a first tag of api',
    );
    const commit = 'c'.repeat(40);
    const image = await registry.push(
      'api:1.10.0',
      labelsOf('https://git.example.com/acme/shop', commit),
    );
    await pushAndLook(
      app,
      'api:1.9.0',
      'api:2.0.0',
      'api:1.11.0-rc.1',
      'api:latest',
    );
    expect(await app.status()).toMatchObject({
      waitsForCi: undefined,
      release: { cause: 'registry', workloads: [{ image, commit }] },
      follows: [
        {
          name: 'api',
          rule: 'semver ^1.0.0',
          latest: '1.10.0',
          reason: undefined,
        },
      ],
    });
    await pushAndLook(app, 'api:1.9.1', 'api:1.10.0');
    await pushAndLook(app, 'api:v1.11.0');
    expect(await releases(app)).toEqual(['1.10.0', 'v1.11.0']);
  });

  it('says that the latest was rejected, though no tag has come since', async () => {
    const app = await appWith({ 'api.yaml': follows('api') });
    await pushAndLook(app, 'api:1.0.0');
    await pushAndLook(app, 'api:1.1.0');
    await rejectIn(app, 2);
    await app.look();
    expect((await followOf(app)).reason).toBe(
      '1.1.0 was rejected, and is not picked again',
    );
    expect(await releases(app)).toEqual(['1.0.0', '1.1.0']);
  });

  it('tells a request that comes before the first tag to wait for it', async () => {
    const app = await appWith({ 'api.yaml': follows('api') });
    await expect(app.release()).rejects.toThrow(
      'fix: It follows a registry: push a tag',
    );
  });

  it("follows one tag's digest, but not back to an earlier one", async () => {
    const app = await appWith({ 'api.yaml': follows('api', { tag: 'main' }) });
    const seen = [];
    const pushed = [];
    for (const build of ['a', 'b', 'b', 'a']) {
      pushed.push(await registry.push('api:main', {}, build));
      await app.look();
      seen.push((await app.images()).api);
    }
    expect(seen).toEqual([pushed[0], pushed[1], pushed[1], pushed[1]]);
    expect(await releases(app)).toHaveLength(2);
  });

  it('leaves what a person released, until a new tag comes', async () => {
    const rule = { pattern: 'main-(\\d+)', order: 'numeric' };
    const app = await appWith({ 'api.yaml': follows('api', rule) });
    await pushAndLook(app, 'api:main-8', 'api:main-9', 'api:main-10');
    await app.release({ images: { api: registry.image('api:main-8') } });
    await pushAndLook(app, 'api:main-7');
    expect((await followOf(app)).reason).toContain('main-10 was in release 1');
    await app.push({
      'api.yaml': follows('api', { ...rule, pattern: 'main-([0-9]+)' }),
    });
    await app.look();
    await pushAndLook(app, 'api:main-11');
    expect(await releases(app)).toEqual([
      'main-10',
      'main-8',
      'main-8',
      'main-11',
    ]);
  });

  it('drops a tag that was waiting when a person went back', async () => {
    const app = await appWith({
      'api.yaml': follows('api'),
      'web.yaml': follows('web'),
    });
    await pushAndLook(app, 'api:1.0.0', 'api:1.1.0', 'web:1.0.0');
    await pushAndLook(app, 'api:1.2.0');
    await app.release({ images: { api: registry.image('api:1.0.0') } });
    await app.look(SETTLED);
    expect(await releases(app)).toEqual(['1.1.0,1.0.0', '1.0.0,1.0.0']);
  });

  it('does not pick a rejected version again, under any tag, and goes on below it', async () => {
    const app = await appWith({ 'api.yaml': follows('api') });
    await pushAndLook(app, 'api:1.0.0');
    await app.finish('dev');
    await registry.push('api:1.99.0', {}, 'bad');
    await app.look();
    await rejectIn(app, 2);
    await app.look();
    await registry.push('api:1.99.1', {}, 'bad');
    await app.look();
    expect((await followOf(app)).reason).toContain(
      'the same image as one that was rejected',
    );
    await pushAndLook(app, 'api:1.1.0');
    expect(await releases(app)).toEqual(['1.0.0', '1.99.0', '1.1.0']);
  });

  it('picks nothing that is below a rolled-back version', async () => {
    const app = await appWith({ 'api.yaml': follows('api') });
    for (const tag of ['1.0.0', '1.2.0']) {
      await pushAndLook(app, `api:${tag}`);
      await app.finish('dev');
    }
    await app.decide(promotion =>
      rollBack(promotion, 'dev', { by: 'user:default/ann' }),
    );
    await pushAndLook(app, 'api:1.1.0');
    expect((await followOf(app)).reason).toContain('1.2.0 was rolled back');
    await pushAndLook(app, 'api:1.2.1');
    expect(await releases(app)).toEqual(['1.0.0', '1.2.0', '1.2.1']);
  });

  it("says until the next release that an image's labels could not be read", async () => {
    const app = await appWith({ 'api.yaml': follows('api') });
    jest
      .spyOn(OciClient.prototype, 'blob')
      .mockRejectedValueOnce(new RemoteOutage('the store is down'));
    await pushAndLook(app, 'api:1.1.0');
    await pushAndLook(app, 'api:1.0.0');
    expect((await followOf(app)).problem?.message).toContain(
      'the store is down',
    );
    await pushAndLook(app, 'api:1.2.0');
    expect((await followOf(app)).problem).toBeUndefined();
    expect(await releases(app)).toEqual(['1.1.0', '1.2.0']);
  });

  it("gives an Artifact its chart's versions", async () => {
    const chart = `oci://${registry.image('shop')}`;
    const argocd = { application: 'shop' };
    const app = await TestApp.create(
      { default: { stages: [stage('dev', { driver: 'argocd', argocd })] } },
      { manifests: { remotes: [{ url: chart, plainHttp: true }] } },
    );
    const follow = { chart, semver: '1.x' };
    await app.push({ 'chart.yaml': document('Artifact', 'shop', { follow }) });
    await pushAndLook(app, 'shop:1.0.0', 'shop:1.1.0_b7', 'shop:2.0.0');
    expect((await app.status()).release?.artifacts).toEqual({
      shop: '1.1.0+b7',
    });
  });

  it('makes one release of tags that arrive together, across a restart', async () => {
    const files = Object.fromEntries(
      ['a', 'b', 'c'].map(name => [`${name}.yaml`, follows(name)]),
    );
    const app = await appWith(files);
    await pushAndLook(app, 'a:1.0.0', 'b:1.0.0', 'c:1.0.0');
    expect(await pushAndLook(app, 'a:1.1.0')).toEqual({ againInMs: 30_000 });
    await registry.push('b:1.2.0');
    const next = app.restarted({});
    await next.look(SETTLED);
    await next.look(SETTLED);
    expect(await releases(app)).toEqual([
      '1.0.0,1.0.0,1.0.0',
      '1.1.0,1.2.0,1.0.0',
    ]);
  });

  it('releases a group only at a version that all its members have', async () => {
    const rule = { semver: '*', group: 'shop' };
    const app = await appWith({
      'api.yaml': follows('api', rule),
      'web.yaml': follows('web', rule),
    });
    await pushAndLook(app, 'api:1.0.0', 'api:1.1.0', 'web:v1.0.0');
    await app.look(SETTLED);
    expect((await followOf(app)).reason).toBe(
      '1.1.0 waits for the same version of web',
    );
    await pushAndLook(app, 'web:v1.1.0', 'web:v1.2.0');
    expect(await releases(app)).toEqual(['1.0.0,v1.0.0', '1.1.0,v1.1.0']);
  });

  it('cuts one release when replicas look at once', async () => {
    const app = await appWith({ 'api.yaml': follows('api') });
    await registry.push('api:1.0.0');
    const outcomes = await Promise.all(
      [app, app.restarted({})].map(one => one.look()),
    );
    expect(outcomes).toEqual(expect.arrayContaining([{}, { againInMs: 0 }]));
    await app.look();
    expect(await releases(app)).toEqual(['1.0.0']);
  });

  it('holds a tag while the files are broken, and does not release under a rule that is gone', async () => {
    const app = await appWith({ 'api.yaml': follows('api') });
    await app.push({ 'web.yaml': spec('web:1', { replicas: 'many' }) });
    await pushAndLook(app, 'api:1.0.0');
    expect((await followOf(app)).problem).toMatchObject({ file: 'web.yaml' });
    app.files = { 'api.yaml': follows('api', { semver: '^2.0.0' }) };
    expect(await app.look()).toEqual({ isSourceStale: true });
    await app.push({ 'api.yaml': follows('api') });
    await app.look();
    expect(await releases(app)).toEqual(['1.0.0']);
  });

  it.each([
    [
      { registries: {} },
      /no registry that the operator has listed.*oci:\/\/127/,
    ],
    [{}, /nothing in .* matches semver \^1.0.0.*Push a tag/],
  ])('shows why it cannot, with %j', async (settings, problem) => {
    const app = await appWith({ 'api.yaml': follows('api') }, settings);
    await pushAndLook(app, 'api:1.0');
    const { message, fix } = (await followOf(app)).problem!;
    expect(`${message} ${fix}`).toMatch(problem);
  });

  it('tells the owner once of an error that lasts', async () => {
    const app = await appWith({
      'api.yaml': follows('api'),
      'web.yaml': { ...follows('web'), image: 'web:0' },
    });
    const queued = async () =>
      (await app.store.outbox.backlogs()).filter(
        ({ channel }) => channel === 'notifications',
      );
    await pushAndLook(app, 'api:1.0.0', 'web:latest');
    await app.look(SETTLED);
    expect([await releases(app), await queued()]).toEqual([['1.0.0,0'], []]);
    await app.look(20 * 60_000);
    const once = await queued();
    expect(once).toHaveLength(1);
    const [summary] = await summarize(app.store, app.services.pipelines, [
      await app.app(),
    ]);
    expect([summary.cannotFollow, statesOf(summary)]).toEqual([
      true,
      expect.arrayContaining(['failed']),
    ]);
    await pushAndLook(app, 'api:1.1.0');
    for (const ms of [SETTLED, 0, 20 * 60_000]) await app.look(ms);
    expect(await queued()).toEqual(once);
  });

  it("follows for one of a Manifests' containers", async () => {
    const app = await appWith({});
    app.repo = {
      'k8s/api.yaml': deployment({ api: 'api:1', proxy: 'proxy:0' }),
    };
    const follow = { image: registry.image('proxy'), semver: '*' };
    await app.push({
      'app.yaml': document('Manifests', 'shop', { files: ['../k8s'] }),
      'api.yaml': document('Workload', 'api', {
        containers: { proxy: { follow } },
      }),
    });
    const image = await registry.push('proxy:1.0.0');
    await app.look();
    expect((await app.status()).release!.workloads[0].containers).toMatchObject(
      [{ image: 'api:1' }, { image }],
    );
  });

  it.each([
    ['a range', { semver: '^1.0.0' }, ['1.1.0_b7', '1.2.0']],
    ['a tag', { tag: 'stable' }, ['stable', 'stable']],
  ])(
    "follows %s of a Manifests' chart, and goes back after a rejection",
    async (_, follow, tags) => {
      const name = `${registry.path}/shop`;
      const publish = async (tag: string, image: string) => {
        const archive = archiveOf({
          'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0',
          'templates/api.yaml': deployment({ api: image }),
        });
        const type = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';
        const layers = [await registry.writer.upload(name, type, archive)];
        await registry.writer.pushImage(name, tag, { layers });
      };
      await publish('1.0.0', 'api:first');
      const chart = `oci://${registry.image('shop')}`;
      const file = (values = {}) => ({
        'app.yaml': document('Manifests', 'shop', {
          helm: { chart, version: '1.0.0', follow, values },
        }),
      });
      const helm = join(await installProgram('kubernetes-helm'), 'helm');
      const remotes = [{ url: chart, plainHttp: true }];
      const app = await appWith(file(), {
        manifests: { programs: { helm }, remotes },
      });
      await publish(tags[0], 'api:good');
      await app.look();
      await app.finish('dev');
      await app.push(file({ a: 1 }));
      await publish(tags[1], 'api:bad');
      await app.look();
      await rejectIn(app, 4);
      await app.push(file({ a: 2 }));
      await app.look();
      expect(await releases(app)).toEqual([
        'first',
        'good',
        'good',
        'bad',
        'good',
      ]);
    },
  );

  it('looks at once for a webhook, and only once for a flood of them', async () => {
    const app = await appWith({ 'api.yaml': follows('api') });
    const latest = jest.spyOn(app.following.listings, 'latest');
    const watcher = new RegistryWatcher({
      ...app.following,
      apps: { watched: () => app.store.apps.all() },
      poller: { poll() {} },
      logger: mockServices.logger.mock(),
    });
    await registry.push('api:1.0.0');
    for (let count = 0; count < 1000; count++) {
      watcher.hear({ repository: registry.image('api') });
      watcher.hear({ repository: registry.image(`other${count}`) });
    }
    await waitFor('a release', () => app.store.releases.newest('shop'));
    watcher.stop();
    expect(latest).toHaveBeenCalledTimes(1);
  });
});
