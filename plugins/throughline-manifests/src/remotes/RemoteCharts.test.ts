import {
  findExecutable,
  installProgram,
  startRegistry,
  type Registry,
} from '@throughline/local-stack';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import {
  createServer,
  type IncomingMessage,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { sha256Of } from './download';
import { OciClient } from './OciClient';
import type { RemotePlace } from './places';
import { RemoteCharts, type RemoteChartsOptions } from './RemoteCharts';

jest.setTimeout(180_000);

const LOGIN = { username: 'ci', password: 'open sesame' };
const HTPASSWD =
  'ci:$2b$04$aVrJ9lFblaX2Tc/roUtj3O4hIAwbPl.jCRTFmG9baZZdV/TIZcziG\n';
const BASIC = `Basic ${btoa('ci:open sesame')}`;
const VERSIONS = ['1.0.0', '1.1.0+build.7', '2.0.0'];

const dir = mkdtempSync(join(tmpdir(), 'throughline-remotes-'));
const archive = (version: string) =>
  readFileSync(join(dir, `shop-${version}.tgz`));
const fetching = (places: RemotePlace[], more?: Partial<RemoteChartsOptions>) =>
  new RemoteCharts({ places, ...more });

async function helm(...args: string[]) {
  const program = join(await installProgram('kubernetes-helm'), 'helm');
  await promisify(execFile)(program, args, {
    cwd: dir,
    env: { HOME: dir } as any,
  });
}

const stops: Array<() => void> = [];
async function serve(
  answer: (request: IncomingMessage, response: ServerResponse) => unknown,
) {
  const seen: Array<[path?: string, authorization?: string]> = [];
  const server = createServer((request, response) => {
    seen.push([request.url, request.headers.authorization]);
    answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  stops.push(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, url: `http://${host}`, seen };
}

function sendFile({ url, headers }: IncomingMessage, response: ServerResponse) {
  const file = join(dir, decodeURIComponent(url!.split('/').at(-1)!));
  if (!existsSync(file)) return response.writeHead(404).end();
  const etag = `"${sha256Of(readFileSync(file))}"`;
  return headers['if-none-match'] === etag
    ? response.writeHead(304).end()
    : response.writeHead(200, { etag }).end(readFileSync(file));
}

beforeAll(async () => {
  await mkdir(join(dir, 'shop'));
  await writeFile(
    join(dir, 'shop/Chart.yaml'),
    'apiVersion: v2\nname: shop\nversion: 0.0.1\n',
  );
  for (const version of VERSIONS)
    await helm('package', 'shop', '--version', version);
  await helm('repo', 'index', '.');
});
afterEach(() => stops.splice(0).forEach(stop => stop()));
afterAll(() => rm(dir, { recursive: true }));

describe('a repository that Helm has indexed', () => {
  it('gives the newest chart in a range, and downloads nothing twice', async () => {
    const { url, seen } = await serve(sendFile);
    const repo = `${url}/charts`;
    const charts = fetching([{ url: repo, ...LOGIN }], { cache: new Map() });
    const address = { repo, chart: 'shop', version: '^1.0.0' };
    for (let count = 0; count < 2; count++)
      expect((await charts.chart(address)).archive).toEqual(
        archive(VERSIONS[1]),
      );
    expect(seen).toEqual([
      ['/charts/index.yaml', BASIC],
      ['/charts/shop-1.1.0+build.7.tgz', BASIC],
      ['/charts/index.yaml', BASIC],
    ]);
    await expect(
      charts.chart({ ...address, version: '3.0.0' }),
    ).rejects.toMatchObject({ fix: 'Name another. Its newest is 2.0.0.' });
    await expect(charts.chart({ ...address, chart: 'shoq' })).rejects.toThrow(
      'has no chart "shoq"',
    );
  });

  it.each([
    '/other',
    '/charts-old',
    '/charts/../other',
    '/charts/..;/other',
    '/charts/%2e%2E;a/other',
  ])('is not asked at %s, which is not listed', async path => {
    const { url, seen } = await serve(sendFile);
    await expect(
      fetching([{ url: `${url}/charts` }]).chart({
        repo: url + path,
        chart: 'shop',
      }),
    ).rejects.toThrow('is not among the places');
    expect(seen).toEqual([]);
  });

  it.each(['a redirect', 'its index'])(
    'leads by %s only to a listed host, which gets no credentials',
    async how => {
      const store = await serve(sendFile);
      const index = readFileSync(join(dir, 'index.yaml'), 'utf8');
      const { url } = await serve((request, response) => {
        if (request.url !== '/index.yaml')
          return response
            .writeHead(302, { location: store.url + request.url })
            .end();
        return response.end(
          how === 'its index'
            ? index.replaceAll('- shop-', `- ${store.url}/shop-`)
            : index,
        );
      });
      const address = { repo: url, chart: 'shop', version: '1.0.0' };
      await expect(
        fetching([{ url, ...LOGIN }]).chart(address),
      ).rejects.toMatchObject({ fix: expect.stringContaining(store.url) });
      await fetching([{ url, ...LOGIN, downloadsFrom: [store.url] }]).chart(
        address,
      );
      expect(store.seen).toEqual([['/shop-1.0.0.tgz', undefined]]);
    },
  );

  it.each<[string, (response: ServerResponse) => unknown, object]>([
    [
      'was replaced',
      response => response.end('another'),
      { name: 'InputError', message: expect.stringContaining('announced') },
    ],
    [
      'is too large',
      response => response.end(Buffer.alloc(2000)),
      { name: 'InputError', message: expect.stringContaining('larger than') },
    ],
    [
      'never ends',
      response => response.write('a'),
      {
        name: 'RemoteOutage',
        message: expect.stringContaining('more than 1 s'),
      },
    ],
    [
      'is over a rate limit',
      response => response.writeHead(429, { 'retry-after': '30' }).end(),
      { name: 'RemoteOutage', notBefore: expect.any(Number) },
    ],
  ])('gives no archive that %s', async (_, answer, error) => {
    const { url } = await serve((request, response) =>
      request.url === '/index.yaml'
        ? sendFile(request, response)
        : answer(response),
    );
    await expect(
      fetching([{ url }], { maxBytes: 1000, deadlineMs: 1000 }).chart({
        repo: url,
        chart: 'shop',
      }),
    ).rejects.toMatchObject(error);
  });
});

const onDebian = findExecutable('dpkg-deb', process.env.PATH)
  ? describe
  : describe.skip;

onDebian('a registry that Helm has pushed to', () => {
  let registry: Registry;
  beforeAll(async () => {
    registry = await startRegistry({ dir, htpasswd: HTPASSWD });
    for (const version of VERSIONS)
      await helm(
        ...['push', `shop-${version}.tgz`, `oci://${registry.host}/acme`],
        ...['--plain-http', '--username', 'ci', '--password', LOGIN.password],
      );
  });
  afterAll(() => registry?.stop());

  it('gives a chart by its version, a range or its digest', async () => {
    const url = `oci://${registry.host}/acme`;
    const places = [{ url, plainHttp: true, ...LOGIN }];
    const chart = `${url}/shop`;
    const { digest } = await new OciClient(places).manifest(chart, '2.0.0');
    const charts = fetching(places);
    for (const [address, version] of [
      [{ chart, version: VERSIONS[1] }, VERSIONS[1]],
      [{ chart: `${chart}:1.0.0` }, '1.0.0'],
      [{ chart: `${chart}@${digest}` }, '2.0.0'],
      [{ repo: url, chart: 'shop', version: '1.x' }, VERSIONS[1]],
    ] as const)
      expect((await charts.chart(address)).archive).toEqual(archive(version));
    await expect(charts.chart({ chart, version: '9.0.0' })).rejects.toThrow(
      `${chart}:9.0.0 was not found`,
    );
  });

  it('says that it needs credentials', async () => {
    const url = `oci://${registry.host}`;
    await expect(
      fetching([{ url, plainHttp: true }]).chart({ chart: `${url}/acme/shop` }),
    ).rejects.toMatchObject({ fix: expect.stringContaining('credentials') });
  });

  // Stand-ins, as public registries have them: a token service, a front that pages tags, and a store for blobs.
  it('takes a token from a listed service, and keeps it from the store', async () => {
    const forward = async (
      path: string,
      response: ServerResponse,
      accept = '*/*',
    ) => {
      const answer = await fetch(`http://${registry.host}${path}`, {
        headers: { authorization: BASIC, accept },
      });
      response
        .writeHead(answer.status)
        .end(Buffer.from(await answer.arrayBuffer()));
    };
    const tokens = await serve((_, response) =>
      response.end('{"access_token":"t"}'),
    );
    const store = await serve(({ url }, response) => forward(url!, response));
    const front = await serve(({ url: path = '', headers }, response) => {
      if (headers.authorization !== 'Bearer t')
        return response
          .writeHead(401, {
            'www-authenticate': `Bearer realm="${tokens.url}/token",service="front"`,
          })
          .end();
      if (path.includes('/blobs/'))
        return response.writeHead(307, { location: store.url + path }).end();
      if (path.endsWith('/tags/list?n=1000'))
        return response
          .writeHead(200, { link: `<${path}&last=1.0.0>; rel="next"` })
          .end('{"tags":["1.0.0"]}');
      return path.includes('last=')
        ? response.end('{"tags":["2.0.0"]}')
        : forward(path, response, headers.accept);
    });
    const url = `oci://${front.host}`;
    const place = {
      url,
      plainHttp: true,
      downloadsFrom: [store.url],
      ...LOGIN,
    };
    const address = { chart: `${url}/acme/shop` };
    await expect(fetching([place]).chart(address)).rejects.toMatchObject({
      fix: expect.stringContaining('tokenService'),
    });
    const charts = fetching([{ ...place, tokenService: tokens.url }]);
    expect((await charts.chart(address)).archive).toEqual(archive('2.0.0'));
    expect(tokens.seen).toEqual([
      ['/token?service=front&scope=repository%3Aacme%2Fshop%3Apull', BASIC],
    ]);
    expect(store.seen).toEqual([[expect.any(String), undefined]]);
  });
});
