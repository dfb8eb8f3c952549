import {
  assignmentsOf,
  imagesOfObject,
  objectsOf,
} from '@throughline/backstage-plugin-spec';
import { freePort, installProgram } from '@throughline/local-stack';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { settingsOf, viaGit } from '../../../__testUtils__/pipelinesOf';
import { spec, stage, TestApp } from '../../../__testUtils__/TestApp';
import {
  labelsOf,
  onDebian,
  TestRegistry,
} from '../../../__testUtils__/TestRegistry';
import { compare } from '../../../api/diff/compare';
import { examineRegistries } from '../../../api/doctor/examineRegistries';
import { reject } from '../../promotion/verdicts';
import { ManifestRenderer } from '../../rendering/ManifestRenderer';
import { renderRelease } from '../../rendering/renderRelease';
import { acceptProvenance } from './acceptProvenance';

jest.setTimeout(120_000);

const SHOP = 'https://git.example.com/acme/shop';
const SHA = 'c'.repeat(40);
const document = (kind: string, name: string, more: object) => ({
  apiVersion: 'throughline.dev/v1',
  kind,
  metadata: { name },
  spec: more,
});
const newest = async (app: TestApp) =>
  (await app.store.releases.newest('shop'))!;
const unpinned = async (app: TestApp) =>
  (await app.status()).release!.images!.flatMap(one =>
    one.unpinned ? `${one.image}: ${one.unpinned}` : [],
  );
const rejectIn = (app: TestApp, release: number) =>
  app.decide(promotion =>
    reject(promotion, release, { by: 'user:default/ann' }),
  );

/** The newest release's objects in a stage. */
async function objectsIn(app: TestApp, name: string, manifests: object = {}) {
  const [{ id }] = await app.store.rollouts.list({ app: 'shop' }, 1);
  const { target } = await app.store.rollouts.get('shop', id);
  const { snapshot } = await newest(app);
  const placement = { app: 'shop', stage: name, target, snapshot };
  const rendered = await new ManifestRenderer(
    app.store,
    settingsOf({ manifests }).manifests,
  ).render(placement);
  return [
    ...renderRelease(placement),
    ...rendered.flatMap(objectsOf).map(({ object }) => object),
  ];
}
const imagesIn = async (...args: Parameters<typeof objectsIn>) =>
  (await objectsIn(...args))
    .flatMap(one => imagesOfObject(one).containers)
    .sort();

const pod = (kind: string, name: string, images: string[], metadata = {}) =>
  stringify({
    apiVersion: kind === 'Job' ? 'batch/v1' : 'apps/v1',
    kind,
    metadata: { name, ...metadata },
    spec: {
      template: {
        spec: {
          containers: images.map((image, at) => ({ name: `c${at}`, image })),
        },
      },
    },
  });

onDebian('with a registry that takes a password', () => {
  const registry = new TestRegistry(true);
  const appWith = async (files: TestApp['files'], more?: object) => {
    const app = await TestApp.create({}, registry.settings(more));
    await app.push(files);
    return app;
  };

  it("pins a spec's images, each stage's and tasks', and says which it cannot", async () => {
    const [api, proxy, other, smoke] = await Promise.all(
      ['api:1', 'proxy:1', 'proxy:2', 'smoke:1'].map(one => registry.push(one)),
    );
    const sidecars = (image: string) => [{ name: 'proxy', image }];
    const app = await appWith({
      'api.yaml': spec(registry.image('api:1'), {
        sidecars: sidecars(registry.image('proxy:1')),
        init_containers: [{ name: 'wait', image: 'busybox:1.37' }],
        stages: {
          prod: { sidecars: sidecars(registry.image('proxy:2')) },
          gone: { sidecars: sidecars(registry.image('proxy:unused')) },
        },
      }),
      'smoke.yaml': document('Task', 'smoke', {
        container: { image: registry.image('smoke:1') },
      }),
    });
    await registry.push('api:1');
    expect(await imagesIn(app, 'dev')).toEqual([api, proxy, 'busybox:1.37']);
    expect(await imagesIn(app, 'prod')).toEqual([api, other, 'busybox:1.37']);
    const { release } = await app.status();
    expect(release!.workloads).toMatchObject([{ image: api, version: '1' }]);
    expect(release!.images).toContainEqual({
      image: registry.image('smoke:1'),
      digest: smoke.split('@')[1],
    });
    expect(await unpinned(app)).toEqual([
      'busybox:1.37: its registry is not in throughline.registries.remotes',
    ]);
    expect(JSON.stringify(await newest(app))).not.toContain('sesame');
  });

  it('takes a tag that has moved only when a request names it, and not after a rejection', async () => {
    const first = await registry.push('api:main');
    const image = registry.image('api:main');
    const app = await appWith({ 'api.yaml': spec(image) });
    await app.finish('dev');
    expect((await app.release({ images: { api: image } })).created).toBe(false);

    const second = await registry.push('api:main');
    await app.push({ 'api.yaml': spec(image, { env: { A: '1' } }) });
    expect([(await newest(app)).id, await app.images()]).toEqual([
      2,
      { api: first },
    ]);
    await app.release({ images: { api: image } });
    expect(await app.images()).toEqual({ api: second });

    await rejectIn(app, 3);
    await app.push({ 'api.yaml': spec(image, { env: { A: '2' } }) });
    expect(await app.images()).toEqual({ api: first });
  });

  it('refuses an image that does not exist, and releases files that name it once it does', async () => {
    const image = registry.image('api:1');
    const app = await TestApp.create({}, registry.settings());
    await app.push({ 'api.yaml': spec(image) }, { value: 'a', context: 'b' });
    expect(await app.problems()).toEqual([
      expect.stringContaining(
        `${image} does not exist in its registry. Correct`,
      ),
    ]);
    expect((await app.app()).source.etag).toBeUndefined();
    for (const api of [image, `${image}@sha256:${'0'.repeat(64)}`])
      await expect(app.release({ images: { api } })).rejects.toMatchObject({
        name: 'InputError',
        message: expect.stringContaining('does not exist'),
      });

    const pinned = await registry.push('api:1');
    await app.push({});
    expect([await app.problems(), await app.images()]).toEqual([
      [],
      { api: pinned },
    ]);
  });

  it('changes nothing by being listed or taken off the list, until pins are asked for', async () => {
    const [api, proxy] = [
      await registry.push('api:1'),
      await registry.push('proxy:1'),
    ];
    const file = spec(registry.image('api:1'), {
      sidecars: [{ name: 'proxy', image: registry.image('proxy:1') }],
    });
    const before = await TestApp.create();
    await before.push({ 'api.yaml': file });
    const objects = await objectsIn(before, 'dev');

    const app = before.restarted(registry.settings());
    await app.push({});
    expect((await app.release()).created).toBe(false);
    await app.release({ metadata: { ticket: '7' } });
    expect(await objectsIn(app, 'dev')).toEqual(objects);
    expect((await unpinned(app))[0]).toContain(
      'before its registry was listed',
    );

    await app.release({ pin: true });
    expect(await imagesIn(app, 'dev')).toEqual([api, proxy]);
    expect((await app.release({ pin: true })).created).toBe(false);
    const moved = await registry.push('proxy:1');
    const from = await newest(app);
    const { release } = await app.release({ pin: true });
    expect(
      compare({ release: from }, { release }, { showEnv: true }).images,
    ).toEqual([{ name: registry.image('proxy:1'), from: proxy, to: moved }]);

    const after = app.restarted({ registries: {} });
    await after.release({ metadata: { ticket: '8' } });
    expect(await imagesIn(after, 'dev')).toEqual([api, moved]);
  });

  it('does not pin a tag that runs unpinned to the digest that another workload states', async () => {
    const [stated, image] = [
      await registry.push('api:1'),
      registry.image('api:1'),
    ];
    const before = await TestApp.create();
    await before.push({ 'api.yaml': spec(stated), 'web.yaml': spec(image) });
    const app = before.restarted(registry.settings());
    for (const ticket of ['7', '8']) {
      await app.release({ metadata: { ticket } });
      expect(await app.images()).toEqual({ api: stated, web: image });
    }
  });

  describe.each([
    ['Argo CD', { driver: 'argocd', argocd: { application: 'shop' } }],
    [
      'Git',
      viaGit({
        repo: 'https://git.example.com/acme/deploy',
        edit: { values: 'values.yaml' },
      }),
    ],
  ])("in a stage that sets a chart's values through %s", (_, driver) => {
    const start = () =>
      TestApp.create(
        { default: { stages: [stage('dev', driver)] } },
        registry.settings(),
      );
    const values = async (app: TestApp) =>
      assignmentsOf((await newest(app)).snapshot).map(one => one.value);

    it('gives the digest only to a key that is meant for it', async () => {
      const [, digest] = (await registry.push('api:1')).split('@');
      const app = await start();
      const valuesWith = async (helm: object) => {
        const image = registry.image('api:1');
        await app.push({
          'api.yaml': document('Workload', 'api', { image, set: { helm } }),
        });
        return values(app);
      };
      expect(await valuesWith({ tag: 'tag' })).toEqual(['1']);
      expect(await unpinned(app)).toEqual([
        expect.stringContaining('tagWithDigest'),
      ]);
      await expect(
        app.release({ images: { api: registry.image('api:2') } }),
      ).rejects.toThrow('does not exist');
      expect(await valuesWith({ tagWithDigest: 'tag' })).toEqual([
        `1@${digest}`,
      ]);
      expect(await valuesWith({ tag: 'tag', digest: 'digest' })).toEqual([
        '1',
        digest,
      ]);
      expect(await unpinned(app)).toEqual([]);
    });

    it('gives a followed version as a bare tag', async () => {
      const app = await start();
      await app.push({
        'api.yaml': document('Workload', 'api', {
          follow: { image: registry.image('api'), semver: '*' },
          set: { helm: { tag: 'tag' } },
        }),
      });
      await registry.push('api:1.0.0');
      await app.look();
      expect(await values(app)).toEqual(['1.0.0']);
    });
  });

  it("pins a chart's images and hooks, and keeps the digest out of its labels", async () => {
    const [proxy, prod] = [
      await registry.push('proxy:dev'),
      await registry.push('proxy:prod'),
    ];
    const helm = join(await installProgram('kubernetes-helm'), 'helm');
    const manifests = { programs: { helm } };
    const app = await TestApp.create({}, { ...registry.settings(), manifests });
    const own = `${registry.image('api')}:{{ .Values.tag }}`;
    app.repo = {
      'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0',
      'chart/values.yaml': 'tag: unbuilt\nproxy: dev',
      'chart/templates/api.yaml': pod('Deployment', 'api', [own], {
        labels: { version: 'v{{ .Values.tag }}' },
      }),
      'chart/templates/proxy.yaml': pod('Deployment', 'proxy', [
        `${registry.image('proxy')}:{{ .Values.proxy }}`,
      ]),
      'chart/templates/migrate.yaml': pod('Job', 'migrate', [own], {
        annotations: { 'helm.sh/hook': 'pre-install' },
      }),
    };
    await app.push({
      'app.yaml': document('Manifests', 'shop', {
        helm: { chart: '../chart' },
        stages: { prod: { helm: { values: { proxy: 'prod' } } } },
      }),
      'api.yaml': document('Workload', 'api', {
        set: { helm: { tag: 'tag' } },
      }),
    });
    expect((await app.problems()).join()).toContain(
      'api:unbuilt does not exist',
    );

    for (const _ of ['first', 'moved']) {
      const api = await registry.push('api:1');
      await app.release({ images: { api: registry.image('api:1') } });
      expect(await imagesIn(app, 'dev', manifests)).toEqual([api, api, proxy]);
      expect(await imagesIn(app, 'prod', manifests)).toEqual([api, api, prod]);
      await registry.push('proxy:prod');
    }
    const [deployment] = await objectsIn(app, 'dev', manifests);
    expect(deployment.metadata.labels?.version).toBe('v1');
    expect((await newest(app)).snapshot.workloads[1]).toMatchObject({
      image: proxy,
      stageImages: { prod },
    });
    expect((await app.release()).created).toBe(false);
  });

  it("pins an index, and keeps its image's origin and commit for as long as the image", async () => {
    const name = `${registry.path}/api`;
    const { digest } = await registry.writer.pushIndex(name, '1', {
      unknown: await registry.writer.pushImage(name, undefined),
      linux: await registry.writer.pushImage(name, undefined, {
        config: { Labels: labelsOf('git@git.example.com:acme/api.git', SHA) },
      }),
    });
    const image = registry.image('api:1');
    const app = await appWith({ 'api.yaml': spec(image) });
    await app.push({ 'api.yaml': spec(image, { env: { A: '1' } }) });
    expect((await app.release({ images: { api: image } })).created).toBe(false);
    expect((await app.status()).release).toMatchObject({
      id: 2,
      workloads: [
        {
          image: `${image}@${digest}`,
          origin: 'https://git.example.com/acme/api',
          commit: SHA,
        },
      ],
    });

    await registry.push(
      'api:2',
      labelsOf('https://github.com/nginx/docker', SHA),
    );
    const { release } = await app.release({
      images: { api: registry.image('api:2') },
    });
    expect(release.snapshot.workloads).toEqual([
      { name: 'api', image: expect.any(String) },
    ]);
  });

  it.each([
    [{ apps: ['other-*'] }, 'only for other apps'],
    [{ pin: false }, 'turned pinning off'],
  ])('does not pin under %j', async (entry, why) => {
    await registry.push('api:1');
    const app = await appWith(
      { 'api.yaml': spec(registry.image('api:1')) },
      entry,
    );
    expect(await unpinned(app)).toEqual([expect.stringContaining(why)]);
  });

  it('names the setting when the password is refused, as the doctor does', async () => {
    const files = { 'api.yaml': spec(registry.image('api:1')) };
    const app = await appWith(files, { password: 'wrong' });
    expect((await app.problems()).join()).toMatch(
      /answered 401.*credentials in throughline.registries.remotes/,
    );
    expect(await examineRegistries(app.following, [])).toMatchObject([
      { status: 'error' },
    ]);
    expect(
      await examineRegistries(app.restarted(registry.settings()).following, []),
    ).toMatchObject([{ status: 'ok' }]);
  });
});

it('releases no tag unpinned while its registry is down, and needs it for nothing else', async () => {
  const host = `127.0.0.1:${await freePort()}`;
  const remotes = [{ url: `oci://${host}`, plainHttp: true }];
  const app = await TestApp.create({}, { registries: { remotes } });
  await app.push({ 'api.yaml': spec(`${host}/api:1`) });
  expect((await app.problems()).join()).toContain('cannot be reached');
  await expect(app.release()).rejects.toMatchObject({
    name: 'ServiceUnavailableError',
  });

  const api = `${host}/api:1@sha256:${'1'.repeat(64)}`;
  await app.release({ images: { api } });
  await app.push({ 'api.yaml': spec(`${host}/api:1`, { env: { A: '1' } }) });
  expect([(await newest(app)).id, await app.images()]).toEqual([2, { api }]);
});

describe("an image's labels", () => {
  const API = 'https://git.example.com/acme/api';
  const believed = (origin: string, commit?: string) => ({ origin, commit });
  it.each([
    [
      "the source's repo",
      `https://ci:token@git.example.com/acme/shop.git`,
      SHA,
      {},
      believed(SHOP, SHA),
    ],
    ['an allowed repo', API, `main@sha1:${SHA}`, {}, believed(API, SHA)],
    ['a revision that is no commit', API, 'v1.2', {}, believed(API)],
    ['a third party', 'https://github.com/nginx/docker', SHA, {}, undefined],
    [
      'a path that leaves what is allowed',
      `${API}/../../other/api`,
      SHA,
      {},
      undefined,
    ],
    [
      'the stated origin',
      'https://x.example.com/a/b',
      SHA,
      { origin: 'https://x.example.com/A/b' },
      believed('https://x.example.com/A/b', SHA),
    ],
    ['another repo than is stated', SHOP, SHA, { origin: API }, undefined],
    [
      'another commit than is requested',
      SHOP,
      SHA,
      { commit: 'abcdef1' },
      believed(SHOP, 'abcdef1'),
    ],
    [
      'another repo and commit than is requested',
      API,
      SHA,
      { commit: 'abcdef1' },
      undefined,
    ],
  ])('that name %s', (_, source, revision, stated, expected) => {
    const allowedSources = ['https://git.example.com/acme/*'];
    expect(
      acceptProvenance(
        { source, revision },
        { sourceRepo: SHOP, allowedSources, ...stated },
      ),
    ).toEqual(expected);
  });
});
