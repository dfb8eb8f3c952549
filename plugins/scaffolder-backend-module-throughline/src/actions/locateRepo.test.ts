import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { mockServices } from '@backstage/backend-test-utils';
import { ScmIntegrations } from '@backstage/integration';
import { runAction } from '../__testUtils__/runAction';
import { createLocateRepoAction } from './locateRepo';

const gitea = [
  { host: 'git.example.com:3000', baseUrl: 'http://git.example.com:3000' },
];
const action = createLocateRepoAction(
  ScmIntegrations.fromConfig(
    mockServices.rootConfig({ data: { integrations: { gitea } } }),
  ),
);

describe('throughline:repo:locate', () => {
  it.each([
    [
      'git.example.com:3000?owner=acme',
      'gitea',
      'http://git.example.com:3000/acme/shop/src/branch/main/',
    ],
    [
      'github.com?owner=acme',
      'github',
      'https://github.com/acme/shop/tree/main/',
    ],
    [
      'gitlab.com?owner=acme%2Fweb',
      'gitlab',
      'https://gitlab.com/acme/web/shop/-/tree/main/',
    ],
  ])('finds %s', async (start, type, contentsUrl) => {
    expect(
      await runAction(action, { repoUrl: `${start}&repo=shop` }),
    ).toMatchObject({
      type,
      contentsUrl,
      catalogInfoUrl: `${contentsUrl.replace('/tree/', '/blob/')}catalog-info.yaml`,
    });
  });

  it.each([
    [{ repoUrl: 'dev.azure.com?project=a&repo=b' }, /of the type azure/],
    [{ repoUrl: 'github.com?owner=acme&repo=..' }, /names no repo/],
    [
      { repoUrl: 'github.com?owner=a&repo=b', branch: 'a/b' },
      /cannot read the branch/,
    ],
  ])('refuses %j', async (input, message) => {
    await expect(runAction(action, input)).rejects.toThrow(message);
  });
});

// A stand-in for these two hosts. test/templates.cluster.test.ts asks a real Gitea.
describe.each([
  ['github', '/users/acme', '/repos/acme/shop', 'branches'],
  [
    'gitlab',
    '/namespaces/acme',
    '/projects/acme%2Fshop',
    'repository/branches',
  ],
])('what %s has', (type, owner, repo, branches) => {
  let replies: Record<string, object | number>;
  const server = createServer(({ url = '', headers }, response) => {
    const isKnown = JSON.stringify(headers).includes('the-token');
    const reply = (isKnown && replies[url]) || 404;
    if (typeof reply === 'number') response.writeHead(reply).end();
    else response.end(JSON.stringify(reply));
  });
  beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  afterAll(() => void server.close());
  const locate = (expect: string, given: typeof replies) => {
    replies = given;
    const host = {
      host: 'git.example.com',
      apiBaseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      token: 'the-token',
    };
    const data = { integrations: { [type]: [host] } };
    return runAction(
      createLocateRepoAction(
        ScmIntegrations.fromConfig(mockServices.rootConfig({ data })),
      ),
      { repoUrl: 'git.example.com?owner=acme&repo=shop', expect },
    );
  };

  it.each([
    [
      'new',
      { [repo]: {} },
      /already has a repo acme\/shop. Enter another name under Repository/,
    ],
    ['new', {}, /acme that the portal can see. Correct the repo's Owner/],
    ['existing', {}, /no repo acme\/shop .* Correct Owner and Repository/],
    ['existing', { [repo]: { archived: true } }, /is archived/],
    [
      'existing',
      { [repo]: { default_branch: 'trunk' } },
      /Correct Branch: the repo's default is trunk/,
    ],
  ])('is explained by the form: %s, %j', async (expected, given, message) => {
    await expect(locate(expected, given)).rejects.toThrow(message);
  });

  it.each([
    ['new', { [owner]: {} }],
    ['new', { [repo]: 503 }],
    ['existing', { [repo]: {}, [`${repo}/${branches}/main`]: {} }],
  ])('does not stop the template: %s, %j', async (expected, given) => {
    expect(await locate(expected, given)).toMatchObject({ type });
  });
});
