import type { Manifest } from '@throughline/backstage-plugin-spec';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { run } from './run';
import { printable } from './Terminal';

const SHOP = resolve(__dirname, '../../../examples/shop');
const folder = mkdtempSync(join(tmpdir(), 'throughline-cli-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, text: string) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

async function cli(...args: string[]) {
  const out: string[] = [];
  const err: string[] = [];
  const code = await run(args, {
    env: {},
    out: line => out.push(line),
    err: line => err.push(line),
  });
  return { code, out: out.join('\n'), err: err.join('\n') };
}

describe('lint', () => {
  it.each([
    SHOP,
    join(SHOP, '.throughline'),
    join(SHOP, '.throughline/api.yaml'),
    join(SHOP, '.throughline/context.yaml'),
  ])('accepts %s', async path => {
    expect(await cli('lint', path)).toMatchObject({
      code: 0,
      out: expect.stringContaining('no errors, 0 warnings'),
    });
  });

  it('names the file as the shell knows it, with line and fix', async () => {
    const path = file('typo.yaml', 'version: 3\nreplicsa: {}\n');
    const { code, out } = await cli('lint', path);
    expect(code).toBe(1);
    expect(out).toMatch(
      new RegExp(`^${path}:2:1: error: .*\n {2}fix: .*replicas`),
    );
    expect(
      JSON.parse((await cli('lint', path, '--json')).out).problems,
    ).toMatchObject([{ file: path, line: 2 }]);
  });

  it('refuses a path that does not exist', async () => {
    expect(await cli('lint', join(folder, 'none'))).toMatchObject({
      code: 1,
      err: expect.stringContaining('does not exist'),
    });
  });
});

describe('render', () => {
  it("gives a List with the stage's overrides and the image asked for", async () => {
    const list = JSON.parse(
      (
        await cli(
          'render',
          SHOP,
          '--stage',
          'prod',
          '--image',
          'api=localhost:5000/api:2',
          '--output',
          'json',
        )
      ).out,
    );
    expect(list.kind).toBe('List');
    expect(list.items[0]).toMatchObject({
      kind: 'Deployment',
      metadata: { name: 'api', namespace: 'shop-prod' },
      spec: {
        replicas: 4,
        template: { spec: { containers: [{ image: 'localhost:5000/api:2' }] } },
      },
    });
  });

  it('only warns of a misspelled key in a fiaas.yml, which FIAAS deploys', async () => {
    const path = file('fiaas.yml', 'version: 3\nimage: a:1\nhealthchcks: {}\n');
    expect(await cli('render', path)).toMatchObject({
      code: 0,
      out: expect.stringContaining('kind: Deployment'),
      err: expect.stringContaining('warning: unknown key "healthchcks"'),
    });
    rmSync(path);
  });

  it('writes YAML that kubectl reads as the same objects', async () => {
    const path = file(
      'quoted.yaml',
      'version: 3\nimage: a:1\nenv: { A: "no", B: "0o7", C: "1e3", D: "0777" }\n',
    );
    const { items } = JSON.parse(
      (await cli('render', path, '--output', 'json')).out,
    );
    const { out } = await cli('render', path);
    for (const version of ['1.1', '1.2'] as const) {
      expect(
        parseAllDocuments(out, { version }).map(document => document.toJS()),
      ).toEqual(items);
    }
  });

  it.each([
    [[], 'Add --image bare=IMAGE'],
    [['--image', 'other=a:1'], 'no workload "other"'],
    [['--image', 'bare=A B'], 'is not valid'],
  ])('refuses %j', async (flags, message) => {
    expect(
      await cli('render', file('bare.yaml', 'version: 3\n'), ...flags),
    ).toMatchObject({
      code: 1,
      out: '',
      err: expect.stringContaining(message),
    });
  });
});

describe('moving from FIAAS', () => {
  const application = file(
    'application.yaml',
    `apiVersion: fiaas.schibsted.io/v1
kind: Application
metadata: { name: shop, namespace: team, labels: { fiaas/deployment_id: a1 } }
spec: { application: shop, image: 'shop:1', config: { version: 2, replicas: 3 } }`,
  );
  const config = file(
    'cluster_config.yaml',
    'ingress-suffix: [x.io]\nenvironment: qa\nenable-crd-support: true\n',
  );
  const items = async (...args: string[]): Promise<Manifest[]> =>
    JSON.parse((await cli('render', ...args, '-o', 'json')).out).items;

  it("renders an Application in its namespace, with the daemon's flags", async () => {
    expect(await items(application, '--fiaas-config', config)).toMatchObject([
      {
        metadata: {
          namespace: 'team',
          labels: { 'fiaas/deployment_id': 'a1', 'fiaas/version': '1' },
        },
        spec: { replicas: 3 },
      },
      { kind: 'Service' },
      { spec: { rules: [{ host: 'shop.x.io' }] } },
      { kind: 'PodDisruptionBudget' },
    ]);
  });

  it("lets an app-config override the daemon's flags", async () => {
    const appConfig = file(
      'app-config.yaml',
      'app: {}\nthroughline: { platform: { ingressSuffixes: [y.io] } }',
    );
    const [deployment, , ingress] = await items(
      application,
      '--fiaas-config',
      config,
      '--platform',
      appConfig,
    );
    expect(deployment.metadata.labels?.['fiaas/version']).toBe('1');
    expect(ingress.spec?.rules).toMatchObject([{ host: 'shop.y.io' }]);
  });

  it('lints against a platform', async () => {
    const spec = file(
      'scoped.yaml',
      'version: 3\ningress: [{ scope: office }]\n',
    );
    expect((await cli('lint', spec)).code).toBe(0);
    expect(await cli('lint', spec, '--fiaas-config', config)).toMatchObject({
      code: 1,
      out: expect.stringContaining('no scope "office"'),
    });
  });

  it.each([
    [
      ['render', application, '--fiaas-config', join(folder, 'none')],
      'cannot be read',
    ],
    [
      ['render', application, '--fiaas-config', application],
      'is a Kubernetes object',
    ],
    [['render', application, '--platform', config], 'not a platform key'],
  ])('refuses bad input: case %#', async (args, message) => {
    expect(await cli(...args)).toMatchObject({
      code: 1,
      out: '',
      err: expect.stringContaining(message),
    });
  });
});

describe('the command line', () => {
  it.each([
    [[], 'Usage'],
    [['deploy'], 'unknown command'],
    [['promote', 'shop'], 'stage'],
    [
      ['promote', 'shop', 'prod', '--release', 'latest'],
      'A release is a number',
    ],
    [['release', 'shop', '--image', 'api'], 'WORKLOAD=IMAGE'],
    [['release', 'shop', '--image', 'a=1', '--image', 'a=2'], 'given twice'],
    [['release', 'shop', '--timeout', 'soon'], '90s'],
    [['status', 'shop'], 'THROUGHLINE_URL is not set'],
  ])('exits with 2 for %j', async (args, message) => {
    expect(await cli(...args)).toMatchObject({
      code: 2,
      err: expect.stringContaining(message),
    });
  });

  it('refuses an invalid --traceparent by name, before it calls anything', async () => {
    const { code, err } = await cli(
      'release',
      'shop',
      '--traceparent',
      `00-${'0'.repeat(32)}-00f067aa0ba902b7-01`,
    );
    expect(code).toBe(1);
    expect(err).toMatch(/--traceparent .* trace id/);
  });

  it("prints users' control characters as text", () => {
    expect(printable('a\u001b[2Jb\n')).toBe('a\\u001b[2Jb\n');
    expect(printable('\u009b2J\r\u202e')).toBe('\\u009b2J\\u000d\\u202e');
  });
});
