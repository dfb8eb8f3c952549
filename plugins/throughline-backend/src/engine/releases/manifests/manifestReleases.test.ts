import { installProgram } from '@throughline/local-stack';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { context, stage, TestApp } from '../../../__testUtils__/TestApp';
import { settingsOf } from '../../../__testUtils__/pipelinesOf';
import { archiveOf } from '../../../gitHosts/__testUtils__/archiveOf';
import { inputDigestsOf } from '../../../model/releases/inputs';
import { trimHistory } from '../../../reporting/retention/trimHistory';
import { reject } from '../../promotion/verdicts';
import { ManifestRenderer } from '../../rendering/ManifestRenderer';
import { retire } from '../../stages/decommission';

jest.setTimeout(120_000);

const document = (kind: string, name: string, spec: object) => ({
  apiVersion: 'throughline.dev/v1',
  kind,
  metadata: { name },
  spec,
});
const manifests = (spec: object, name = 'shop') =>
  document('Manifests', name, spec);
const deployment = (name: string, images: Record<string, string>) =>
  stringify({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name },
    spec: {
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: {
          containers: Object.entries(images).map(([container, image]) => ({
            name: container,
            image,
          })),
        },
      },
    },
  });
const configMap = (value: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: settings }\ndata: { value: "${value}" }\n`;

let settings: { programs: { helm: string }; encryptionKeys: string[] };
beforeAll(async () => {
  const helm = join(await installProgram('kubernetes-helm'), 'helm');
  settings = { programs: { helm }, encryptionKeys: ['k'.repeat(32)] };
});

async function appWith(
  repo: TestApp['repo'],
  source: object = { files: ['../k8s'] },
  { pipelines = {}, more = {}, files = {} } = {},
) {
  const app = await TestApp.create(pipelines, { manifests: settings, ...more });
  app.repo = repo;
  await app.push({ 'app.yaml': manifests(source), ...files });
  return app;
}

async function commit(app: TestApp, repo: TestApp['repo']) {
  Object.assign(app.repo, repo);
  await app.push({});
}

const newest = async (app: TestApp) =>
  (await app.store.releases.newest('shop'))!;

/** From the database alone: by `WORKLOAD/CONTAINER`, the newest release's images. */
async function rendered(app: TestApp, name = 'dev') {
  const [{ id }] = await app.store.rollouts.list({ app: 'shop' }, 1);
  const { target } = await app.store.rollouts.get('shop', id);
  const { snapshot } = await newest(app);
  const all = await new ManifestRenderer(
    app.store,
    settingsOf({ manifests: settings }).manifests,
  ).render({ app: 'shop', stage: name, target, snapshot });
  return Object.fromEntries(
    all
      .flatMap(({ workloads }) => workloads)
      .flatMap(({ name: workload, object }: any) =>
        object.spec.template.spec.containers.map((each: any) => [
          `${workload}/${each.name}`,
          each.image,
        ]),
      ),
  );
}

const rejectIn = (app: TestApp, release: number) =>
  app.decide(promotion =>
    reject(promotion, release, { by: 'user:default/ann' }),
  );

it('gives a git stage no test to run, and refuses a hook that only an upgrade has', async () => {
  const hook = (event: string) =>
    `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: ${event}, annotations: { helm.sh/hook: ${event} } }\n`;
  const app = await appWith(
    {
      'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0',
      'chart/templates/api.yaml': deployment('api', { api: 'api:1' }),
      'chart/templates/test.yaml': hook('test'),
      'chart/templates/up.yaml': `{{ if .Release.IsUpgrade }}\n${hook('pre-upgrade')}{{ end }}`,
    },
    { helm: { chart: '../chart' } },
  );
  const [{ id }] = await app.store.rollouts.list({ app: 'shop' }, 1);
  const { target } = await app.store.rollouts.get('shop', id);
  const { snapshot } = await newest(app);
  const traits = { ...target.traits, ownsObjects: false };
  const render = (isUpgrade: boolean) =>
    new ManifestRenderer(
      app.store,
      settingsOf({ manifests: settings }).manifests,
    ).render(
      { app: 'shop', stage: 'dev', target: { ...target, traits }, snapshot },
      { factsFor: () => ({ isUpgrade }) },
    );
  expect(await render(false)).toMatchObject([{ hooks: [] }]);
  await expect(render(true)).rejects.toThrow('is a pre-upgrade hook');
});

it.each([
  ['{{ .Release.Revision }}', '3'],
  ['{{ with .Release }}{{ .IsUpgrade }}{{ end }}', 'true'],
  ['{{ index . (title "release") (title "revision") }}', '3'],
  ['{{ list . | toJson | lower }}', '"revision":3'],
])(
  "uses a rehearsal's rendering for an install, and runs Helm again for an upgrade: %s",
  async (action, shown) => {
    const app = await appWith(
      {
        'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0',
        'chart/templates/api.yaml': deployment('api', { api: 'api:1' }),
        'chart/templates/map.yaml': `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: map }\ndata:\n  value: |-\n    ${action}\n`,
      },
      { helm: { chart: '../chart' } },
    );
    const [{ id }] = await app.store.rollouts.list({ app: 'shop' }, 1);
    const { target } = await app.store.rollouts.get('shop', id);
    const { snapshot } = await newest(app);
    const folder = mkdtempSync(join(tmpdir(), 'throughline-counted-'));
    const [helm, log] = [join(folder, 'helm'), join(folder, 'log')];
    writeFileSync(
      helm,
      `#!/bin/sh\nprintf x >> '${log}'\nexec '${settings.programs.helm}' "$@"\n`,
      { mode: 0o700 },
    );
    const renderer = new ManifestRenderer(app.store, {
      ...settingsOf({ manifests: settings }).manifests,
      programs: { helm },
    });
    const render = (facts: object) =>
      renderer.render(
        { app: 'shop', stage: 'dev', target, snapshot },
        { factsFor: () => facts },
      );
    try {
      await render({});
      await render({ revision: 1, isUpgrade: false });
      expect(readFileSync(log)).toHaveLength(1);
      const [{ others }] = await render({ revision: 3, isUpgrade: true });
      expect(others).toMatchObject([
        { data: { value: expect.stringContaining(shown) } },
      ]);
      expect(readFileSync(log)).toHaveLength(2);
    } finally {
      rmSync(folder, { recursive: true });
    }
  },
);

describe('a source with Manifests', () => {
  it('is released when an input changes, and only then', async () => {
    const app = await appWith({
      'k8s/api.yaml': deployment('api', { api: 'api:1' }),
      'k8s/settings.yaml': configMap('one'),
    });
    expect(await app.problems()).toEqual([]);
    expect(await app.images()).toEqual({ api: 'api:1' });

    await commit(app, { 'src/main.go': 'package main' });
    expect((await newest(app)).id).toBe(1);
    await commit(app, { 'k8s/settings.yaml': configMap('two') });
    expect((await newest(app)).id).toBe(2);

    app.repo = {};
    expect(await rendered(app)).toEqual({ 'api/api': 'api:1' });
  });

  it.each(['chart/templates/settings.yaml', 'chart/values.yaml', 'prod.yaml'])(
    'cuts no release when %s is emptied, unless a comment says so',
    async file => {
      const app = await appWith(
        {
          'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0',
          'chart/values.yaml': 'colour: red',
          'chart/templates/api.yaml': deployment('api', { api: 'api:1' }),
          'chart/templates/settings.yaml': configMap('{{ .Values.colour }}'),
          'chart/templates/placeholder.yaml': '',
          'prod.yaml': 'colour: blue',
        },
        { helm: { chart: '../chart', valueFiles: ['../prod.yaml'] } },
      );
      await commit(app, {
        [file]: '\n',
        'chart/templates/placeholder.yaml': '\n',
      });
      expect((await newest(app)).id).toBe(1);
      expect(JSON.stringify(await app.problems())).toContain('is empty');
      expect(await app.problems()).toHaveLength(1);

      await commit(app, { [file]: '# Nothing, on purpose.\n' });
      expect((await newest(app)).id).toBe(2);
    },
  );

  it('keeps each input for as long as a release has it', async () => {
    const app = await appWith({
      'k8s/api.yaml': deployment('api', { api: 'api:1' }),
      'k8s/settings.yaml': configMap('one'),
    });
    const digests = new Set<string>();
    const note = async () =>
      (await newest(app)).snapshot.definition
        .manifests!.flatMap(inputDigestsOf)
        .forEach(each => digests.add(each));
    const stored = async () =>
      (await app.store.inputs.get('shop', digests)).size;
    await note();
    await commit(app, { 'k8s/settings.yaml': configMap('two') });
    await note();
    expect(await stored()).toBe(3);

    const retention = { count: 1, ageMs: 1, intervalMs: 1 };
    await trimHistory(app as any, retention, Date.UTC(2030, 0));
    expect(await stored()).toBe(2);
    expect(await rendered(app)).toEqual({ 'api/api': 'api:1' });

    await app.decide(async ({ store, app: locked }) => {
      const { knex } = store as any;
      await knex('stages').delete();
      await knex('rollouts').delete();
      await retire(store, locked);
    });
    expect(await stored()).toBe(0);
  });

  it('cuts no release if only prod does not render, and names the file and line', async () => {
    const app = await appWith(
      {
        'k8s/dev/api.yaml': deployment('api', { api: 'api:1' }),
        'k8s/prod/api.yaml': 'kind: Service\nmetadata:\n  name: a: b\n',
      },
      { files: ['../k8s/{{ stage }}'] },
    );
    expect((await app.status()).source.problems).toEqual([
      expect.objectContaining({
        file: 'k8s/prod/api.yaml',
        line: 3,
        message: expect.stringMatching(/^in stage prod: /),
      }),
    ]);
    expect(await newest(app)).toBeUndefined();
  });

  it('holds the images that it would deploy against the allowed ones', async () => {
    const app = await appWith(
      { 'k8s/api.yaml': deployment('api', { api: 'placeholder' }) },
      undefined,
      { more: { platform: { allowed: { images: ['ghcr.io/acme/*'] } } } },
    );
    expect((await app.problems()).join()).toMatch(
      /in stage dev: .*placeholder/,
    );
    await expect(app.release({ images: { api: 'other:1' } })).rejects.toThrow(
      /k8s\/api.yaml:1.*library\/other/,
    );
    await app.release({ images: { api: 'ghcr.io/acme/api:1' } });
    expect(await rendered(app)).toEqual({ 'api/api': 'ghcr.io/acme/api:1' });
  });

  it('claims the hosts of its Ingresses', async () => {
    const backend = { service: { name: 'web', port: { number: 80 } } };
    const paths = [{ path: '/', pathType: 'Prefix', backend }];
    const app = await appWith(
      {
        'k8s/dev/web.yaml': stringify({
          apiVersion: 'networking.k8s.io/v1',
          kind: 'Ingress',
          metadata: { name: 'web' },
          spec: { rules: [{ host: 'shop.example.com', http: { paths } }] },
        }),
      },
      { files: [], stages: { dev: { files: ['../k8s/dev'] } } },
    );
    expect(await app.problems()).toEqual([]);
    const claims = await (app.store as any).knex('host_claims');
    expect(claims).toMatchObject([{ stage: 'dev', host: 'shop.example.com' }]);

    await app.push({ 'app.yaml': manifests({ files: ['../k8s/dev'] }) });
    expect((await app.problems()).join()).toContain(
      'served by the stages prod, dev at once, because the Manifests are the same',
    );
  });

  it('is refused by a stage that only sets versions', async () => {
    const argocd = { application: '{{ app }}' };
    const app = await appWith({}, undefined, {
      pipelines: {
        default: { stages: [stage('dev', { driver: 'argocd', argocd })] },
      },
    });
    expect(await app.problems()).toEqual([
      expect.stringMatching(
        /^Stage dev cannot deploy the Manifests shop.*apply driver/,
      ),
    ]);
  });

  it('gives each stage its own workloads and images', async () => {
    const app = await appWith(
      {
        'k8s/dev/api.yaml': deployment('api', { api: 'dev/api:1' }),
        'k8s/dev/mock.yaml': deployment('mock', { mock: 'mock:1' }),
        'k8s/prod/api.yaml': deployment('api', { api: 'prod/api:1' }),
      },
      { files: ['../k8s/{{ stage }}'] },
      {
        pipelines: {
          default: {
            stages: [stage('dev'), stage('prod', { after: ['dev'] })],
          },
        },
      },
    );
    await app.release({ images: { mock: 'mock:2' } });
    await app.finish('dev');
    const { id } = (await app.stage('prod')).rollout!;
    const { root } = await app.store.rollouts.get('shop', id);
    expect(JSON.stringify(root)).not.toContain('mock');
    expect(await rendered(app, 'prod')).toEqual({ 'api/api': 'prod/api:1' });
    expect(await rendered(app)).toEqual({
      'api/api': 'dev/api:1',
      'mock/mock': 'mock:2',
    });
  });

  it('removes a workload or a Manifests only when told to', async () => {
    const app = await appWith(
      {
        'k8s/api.yaml': deployment('api', { api: 'api:1' }),
        'k8s/web.yaml': deployment('web', { web: 'web:1' }),
        'more/settings.yaml': configMap('one'),
      },
      undefined,
      { files: { 'more.yaml': manifests({ files: ['../more'] }, 'more') } },
    );
    await app.finish('dev');
    delete app.repo['k8s/web.yaml'];
    await app.push({ 'more.yaml': undefined });
    expect(await app.in('dev')).toBe(1);
    expect(JSON.stringify(await app.stage('dev'))).toContain(
      'removes the workload web and the Manifests more',
    );
    expect(JSON.stringify(await app.stage('dev'))).toContain(
      'each of its objects that no other Manifests has',
    );
    await app.push({
      'context.yaml': context({ removed: ['web', 'Manifests/more'] }),
    });
    expect(await app.in('dev')).toBe(3);
  });

  it('removes a custom resource only when told to, unless it is kept anyway', async () => {
    const object = (apiVersion: string, kind: string, annotations = {}) =>
      stringify({ apiVersion, kind, metadata: { name: 'db', annotations } });
    const keep = { 'helm.sh/resource-policy': 'keep' };
    const api = { 'k8s/api.yaml': deployment('db', { db: 'db:1' }) };
    const app = await appWith(
      {
        ...api,
        'k8s/a.yaml': object('postgresql.example.com/v1', 'Cluster'),
        'k8s/b.yaml': object('postgresql.example.com/v1', 'Backup', keep),
        'k8s/c.yaml': object('snapshot.storage.k8s.io/v1', 'VolumeSnapshot'),
        'k8s/d.yaml': object('networking.k8s.io/v1', 'NetworkPolicy'),
      },
      undefined,
      { more: { platform: { manifests: { kinds: ['*'] } } } },
    );
    expect(await app.problems()).toEqual([]);
    await app.finish('dev');
    app.repo = api;
    await app.push({});
    expect(await app.in('dev')).toBe(1);
    expect(JSON.stringify(await app.stage('dev'))).toContain(
      'removed: [Cluster/db, VolumeSnapshot/db]',
    );
    const removed = ['Cluster/db', 'VolumeSnapshot/db'];
    await app.push({ 'context.yaml': context({ removed }) });
    expect(await app.in('dev')).toBe(3);
  });
});

describe('a supplied image', () => {
  const withProxy = (api: string, proxy: string) => ({
    'k8s/api.yaml': deployment('api', { proxy, server: api }),
  });

  it('stays until the manifests name another for its container', async () => {
    const app = await appWith({
      'k8s/api.yaml': deployment('api', { server: 'api:1' }),
    });
    await app.release({ images: { api: 'api:2' } });
    await commit(app, withProxy('api:1', 'proxy:1'));
    await app.release({ images: { 'api/proxy': 'proxy:2' } });
    expect(await rendered(app)).toEqual({
      'api/server': 'api:2',
      'api/proxy': 'proxy:2',
    });
    await commit(app, withProxy('api:3', 'proxy:1'));
    expect(await rendered(app)).toEqual({
      'api/server': 'api:3',
      'api/proxy': 'proxy:2',
    });
  });

  it('must name one of several containers', async () => {
    const app = await appWith(withProxy('api:1', 'proxy:1'));
    expect((await app.status()).release!.workloads[0].containers).toEqual([
      { name: 'proxy', key: 'api/proxy', image: 'proxy:1' },
      { name: 'server', key: 'api/server', image: 'api:1' },
    ]);
    await expect(app.release({ images: { api: 'api:2' } })).rejects.toThrow(
      '--image api/CONTAINER=IMAGE',
    );
    await expect(
      app.release({ images: { 'api/sever': 'api:2' } }),
    ).rejects.toThrow('Use one of api/proxy, api/server.');
  });

  it('is not lost among requests that come at once', async () => {
    const app = await appWith(withProxy('api:1', 'proxy:1'));
    await Promise.all([
      app.release({ images: { 'api/server': 'api:2' } }),
      app.release({ images: { 'api/proxy': 'proxy:2' } }),
    ]);
    expect(Object.values(await rendered(app))).toEqual(['proxy:2', 'api:2']);
    const repeat = await app.release({ images: { 'api/server': 'api:2' } });
    expect(repeat.created).toBe(false);
  });

  it.each(['proxy', 'server'])(
    'does not come back for %s after a rejection',
    async container => {
      const app = await appWith(withProxy('api:1', 'proxy:1'));
      await app.finish('dev');
      await app.release({ images: { [`api/${container}`]: 'bad:1' } });
      await rejectIn(app, 2);
      await commit(app, { 'k8s/settings.yaml': configMap('one') });
      expect((await newest(app)).id).toBe(3);
      expect(Object.values(await rendered(app))).toEqual(['proxy:1', 'api:1']);
      expect((await app.problems()).join()).toContain('bad:1 was rejected');
    },
  );

  it("goes through a chart's values, and the chart may require it", async () => {
    const app = await appWith(
      {
        'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
        'chart/templates/api.yaml': deployment('api', { api: 'IMAGE' }).replace(
          'IMAGE',
          '{{ required "image is required" .Values.image }}',
        ),
      },
      { helm: { chart: '../chart', values: { password: 'open sesame' } } },
      {
        files: {
          'api.yaml': document('Workload', 'api', {
            set: { helm: { image: 'image' } },
          }),
        },
      },
    );
    expect((await app.app()).source).toMatchObject({
      problems: [],
      awaited: { workloads: ['api'] },
    });
    await app.release({ images: { api: 'api:7' } });
    expect(await rendered(app)).toEqual({ 'api/api': 'api:7' });
    expect(JSON.stringify(await newest(app))).not.toContain('sesame');
  });
});

describe('a remote chart', () => {
  const chartYaml = (name: string, version: string, more = {}) =>
    stringify({ apiVersion: 'v2', name, version, ...more });

  const stops: Array<() => void> = [];
  afterEach(() => stops.splice(0).forEach(stop => stop()));

  /** A stand-in for a Helm repository, with the chart `api`, whose image says what was published. */
  async function repository() {
    const archives = new Map<string, Buffer>();
    const server = createServer((request, response) => {
      const api = [...archives.keys()].map(version => ({
        version,
        urls: [version],
      }));
      response.end(
        archives.get(request.url!.slice(1)) ?? stringify({ entries: { api } }),
      );
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const stop = () => server.close().closeAllConnections();
    stops.push(stop);
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return {
      url,
      stop,
      more: { manifests: { ...settings, remotes: [{ url }] } },
      publish: (version: string, image: string) =>
        archives.set(
          version,
          archiveOf({
            'Chart.yaml': chartYaml('api', version),
            'templates/api.yaml': deployment('api', { api: image }),
          }),
        ),
    };
  }

  it('stays as it was fetched, and its host is needed only for another version', async () => {
    const { url, more, publish, stop } = await repository();
    const source = (version: string, values = {}) => ({
      helm: { repo: url, chart: 'api', version, values },
    });
    publish('1.0.0', 'api:first');
    const app = await appWith({}, source('1.0.0'), { more });
    publish('1.0.0', 'api:moved');
    await app.push({ 'app.yaml': manifests(source('1.0.0', { a: 1 })) });
    expect((await newest(app)).id).toBe(2);
    stop();
    expect(await rendered(app)).toEqual({ 'api/api': 'api:first' });
    await app.release({ images: { api: 'api:2' } });
    expect(await rendered(app)).toEqual({ 'api/api': 'api:2' });

    app.files['app.yaml'] = manifests(source('1.1.0'));
    await expect(app.release()).rejects.toMatchObject({
      name: 'ServiceUnavailableError',
    });
  });

  it("follows a dependency's range only when the chart's own files change", async () => {
    const { url, more, publish } = await repository();
    const dependencies = [{ name: 'api', version: '^1.0.0', repository: url }];
    publish('1.0.0', 'api:first');
    const app = await appWith(
      { 'chart/Chart.yaml': chartYaml('shop', '0.1.0', { dependencies }) },
      { helm: { chart: '../chart' } },
      { more },
    );
    publish('1.1.0', 'api:second');
    publish('2.0.0', 'api:third');
    expect((await app.release()).created).toBe(false);
    await commit(app, { 'chart/values.yaml': 'a: 1' });
    expect(await app.images()).toEqual({ api: 'api:second' });
  });

  it('is refused from a place that is not listed', async () => {
    const { url } = await repository();
    const app = await appWith(
      {},
      { helm: { repo: url, chart: 'api', version: '1.0.0' } },
    );
    expect(await app.problems()).toEqual([
      expect.stringContaining('add it to throughline.manifests.remotes'),
    ]);
  });
});
