import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { settingsOf } from '../__testUtils__/pipelinesOf';
import { ImageRegistries } from './ImageRegistries';
import { Listings } from './Listings';
import { pushedPathsOf } from './pushHints';

const DIGEST = `sha256:${'1'.repeat(64)}`;
const LOGIN = { username: 'ci', password: 'open sesame', apps: ['*'] };
const appOf = (name: string, owner?: string): any => ({
  name,
  entity: { owner },
});
const SHOP = appOf('shop');
const registriesOf = (remotes: object[], send?: any) =>
  new ImageRegistries(
    settingsOf({ registries: { remotes, requestsPerSecond: 1000 } }).registries,
    send,
  );

const stops: Array<() => void> = [];
afterEach(() => {
  stops.splice(0).forEach(stop => stop());
  jest.restoreAllMocks();
});

/** A stand-in for a registry, or for a host that one leads to. */
async function standIn(
  answer: (
    url: URL,
    response: ServerResponse,
    authorization?: string,
  ) => unknown,
) {
  const seen: string[] = [];
  const server = createServer(({ method, url, headers }, response) => {
    seen.push([method, url, headers.authorization].join(' ').trim());
    answer(new URL(url!, 'http://stand-in'), response, headers.authorization);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  stops.push(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const entry = { url: `oci://${host}`, plainHttp: true };
  const open = (more = {}) =>
    registriesOf([{ ...entry, ...more }]).open(SHOP, `${host}/api`);
  return { host, entry, seen, open };
}

function pass(ms: number) {
  const now = Date.now() + ms;
  jest.spyOn(Date, 'now').mockReturnValue(now);
}

it('asks only a listed token service, once for as long as the token lasts', async () => {
  const tokens = await standIn((_, response) =>
    response.end('{"token":"t","expires_in":300}'),
  );
  const registry = await standIn((_, response, authorization) =>
    authorization === 'Bearer t'
      ? response.writeHead(200, { 'docker-content-digest': DIGEST }).end()
      : response
          .writeHead(401, {
            'www-authenticate': `Bearer realm="http://${tokens.host}/token"`,
          })
          .end(),
  );
  await expect(registry.open(LOGIN).digest('1')).rejects.toMatchObject({
    fix: expect.stringMatching(/tokenService.*throughline.registries.remotes/),
  });
  expect(tokens.seen).toEqual([]);

  const api = registry.open({
    ...LOGIN,
    tokenService: `http://${tokens.host}/token`,
  });
  expect(await Promise.all([api.digest('1'), api.digest('2')])).toEqual([
    DIGEST,
    DIGEST,
  ]);
  pass(200_000);
  await api.digest('3');
  expect(tokens.seen).toEqual([
    expect.stringMatching(/scope=repository%3Aapi%3Apull Basic /),
  ]);
  registry.seen.length = 0;
  pass(200_000);
  await api.digest('4');
  expect(tokens.seen).toHaveLength(2);
  expect(registry.seen).toEqual(['HEAD /v2/api/manifests/4 Bearer t']);
});

it.each([
  ['links, even after a short page', 70, true],
  ['no links', 100, false],
])('reads every page of a registry that gives %s', async (_, size, links) => {
  const all = Array.from({ length: 200 }, (__, at) => `1.${at}.0`);
  const elsewhere = await standIn((__, response) => response.end());
  const registry = await standIn(({ searchParams }, response) => {
    const from = all.indexOf(searchParams.get('last') ?? '') + 1;
    const tags = all.slice(from, from + size);
    if (links && from + size < all.length)
      response.setHeader(
        'link',
        `<http://${elsewhere.host}/v2/?last=${tags.at(-1)}>; rel="next"`,
      );
    response.end(JSON.stringify({ tags: tags.length > 0 ? tags : null }));
  });
  expect(await registry.open().tags()).toEqual(all);
  expect(elsewhere.seen).toEqual([]);
});

it('follows a redirect only to a listed store, which gets no credentials', async () => {
  const store = await standIn((_, response) => response.end('{"tags":["1"]}'));
  const registry = await standIn((_, response) =>
    response.writeHead(307, { location: `http://${store.host}/tags` }).end(),
  );
  const login = { token: 'secret', apps: ['*'] };
  await expect(registry.open(login).tags()).rejects.toThrow('does not allow');
  await registry
    .open({ ...login, downloadsFrom: [`http://${store.host}`] })
    .tags();
  expect(store.seen).toEqual(['GET /tags']);
});

it("does not let a wide entry with a longer url get round a narrow one's apps", () => {
  const registries = registriesOf([
    { url: 'oci://registry.example.com/platform', ...LOGIN },
    { url: 'oci://registry.example.com/*/pay', ...LOGIN, apps: ['pay'] },
  ]);
  expect(
    ['platform/pay', 'platform/shop'].map(path =>
      registries.standingOf(SHOP, `registry.example.com/${path}:1`),
    ),
  ).toEqual(['forbidden', 'listed']);
});

it('downloads a manifest for its digest only if the registry names none', async () => {
  const registry = await standIn((_, response) => response.end('{}'));
  expect(await registry.open().digest('1')).toMatch(/^sha256:44136fa3/);
  expect(registry.seen.map(line => line.split(' ')[0])).toEqual([
    'HEAD',
    'GET',
  ]);
});

it.each([
  [429, { 'retry-after': '120' }],
  [200, { 'ratelimit-remaining': '0', 'ratelimit-reset': '120' }],
])(
  'keeps quiet after a %d with %j, towards that registry alone',
  async (status, headers) => {
    const limited = await standIn((_, response) =>
      response.writeHead(status, headers).end('{}'),
    );
    const other = await standIn((_, response) =>
      response.end('{"tags":["1"]}'),
    );
    const registries = registriesOf([limited.entry, other.entry]);
    const tags = (image: string) =>
      registries
        .open(SHOP, image)
        .tags()
        .catch(error => error.name);
    await tags(`${limited.host}/api`);
    pass(100_000);
    expect(await tags(`${limited.host}/web`)).toBe('RemoteOutage');
    expect(await tags(`${other.host}/web`)).toEqual(['1']);
    expect(limited.seen).toHaveLength(1);
    pass(30_000);
    await tags(`${limited.host}/web`);
    expect(limited.seen).toHaveLength(2);
  },
);

it("leaves the last of Docker Hub's pulls to the clusters, and still pins", async () => {
  const send = jest.fn(async (_: URL, __: RequestInit) => {
    const headers = {
      'docker-content-digest': DIGEST,
      'ratelimit-limit': '100;w=21600',
      'ratelimit-remaining': '0;w=21600',
    };
    return new Response(null, { headers });
  });
  const nginx = registriesOf([{ url: 'oci://docker.io/library' }], send).open(
    SHOP,
    'nginx:1',
  );
  await nginx.digest('1');
  await expect(nginx.provenance(DIGEST)).rejects.toThrow('nearly used up');
  expect(await nginx.digest('2')).toBe(DIGEST);
  expect(
    send.mock.calls.map(([url, { method }]) => `${method} ${url}`),
  ).toEqual(
    ['1', '2'].map(
      tag =>
        `HEAD https://registry-1.docker.io/v2/library/nginx/manifests/${tag}`,
    ),
  );
});

it('lists a repository once for all the apps that follow it', async () => {
  const registry = await standIn((_, response) =>
    response.end('{"tags":["1.0.0","2.0.0"]}'),
  );
  const listings = new Listings(registriesOf([registry.entry]), [], 20);
  const latest = (app: string, semver: string, since: number) =>
    listings.latest(
      appOf(app),
      {
        kind: 'image',
        name: 'api',
        address: `${registry.host}/api`,
        rule: { semver },
      },
      since,
    );
  const since = performance.now();
  for (let app = 0; app < 10_000; app++) await latest(`app${app}`, '1', since);
  expect(await latest('other', '2', since)).toEqual(['2.0.0']);
  expect(registry.seen).toHaveLength(1);
  await latest('other', '2', performance.now());
  expect(registry.seen).toHaveLength(2);
});

it.each([
  ['r.example.com/open/api:1', appOf('any'), 'listed'],
  ['r.example.com/pay/api:1', appOf('pay-api'), 'listed'],
  ['r.example.com/pay/api:1', appOf('any', 'group:default/payments'), 'listed'],
  ['r.example.com/pay/api:1', appOf('any', 'group:default/other'), 'forbidden'],
  ['r.example.com.other.example/pay/api:1', appOf('pay-api'), 'unlisted'],
  ['r.example.com:5000/open/api:1', appOf('any'), 'unlisted'],
  ['nginx', appOf('any'), 'unlisted'],
])('takes %s for %j as %s', (image, app, standing) => {
  const registries = registriesOf([
    { url: 'oci://r.example.com' },
    {
      url: 'oci://r.example.com/pay',
      token: 't',
      apps: ['pay-*'],
      owners: ['payments'],
    },
  ]);
  expect(registries.standingOf(app, image)).toBe(standing);
});

it('refuses credentials that do not say whose they are', () => {
  expect(() =>
    registriesOf([{ url: 'oci://r.example.com', token: 't' }]),
  ).toThrow('say which apps may use the credentials');
});

const target = { repository: 'acme/api', tag: '1' };
const package_version = { package_url: 'ghcr.io/Acme/api:1' };
it.each([
  [
    'Distribution',
    {
      events: [
        { action: 'push', target },
        { action: 'push', target },
      ],
    },
  ],
  [
    'Docker Hub',
    { push_data: { tag: '1' }, repository: { repo_name: 'acme/api' } },
  ],
  [
    'Harbor',
    {
      type: 'PUSH_ARTIFACT',
      event_data: { repository: { repo_full_name: 'acme/api' } },
    },
  ],
  [
    'Quay',
    {
      repository: 'acme/api',
      docker_url: 'quay.io/acme/api',
      updated_tags: ['1'],
    },
  ],
  ['GHCR', { action: 'published', package: { package_version } }],
  ['GHCR, by its older event', { registry_package: { package_version } }],
  [
    'Gitea',
    { action: 'created', package: { name: 'api', owner: { login: 'acme' } } },
  ],
  ['anything else', { repository: 'oci://r.example.com:5000/acme/api' }],
])('finds the repository in a webhook of %s', (_, payload) => {
  expect(pushedPathsOf(payload)).toEqual(['acme/api']);
});

it.each([
  [
    {
      events: [
        { action: 'pull', target },
        { action: 'push', target: { repository: 'a' } },
      ],
    },
  ],
  [
    {
      ref: 'refs/heads/main',
      repository: { html_url: 'https://git.example.com/a/b' },
    },
  ],
  [null],
])('finds no push in %j', payload => {
  expect(pushedPathsOf(payload)).toEqual([]);
});
