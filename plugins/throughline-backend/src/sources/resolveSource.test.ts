import { ConfigReader } from '@backstage/config';
import { ScmIntegrations } from '@backstage/integration';
import { assertAllowed } from './allowedSources';
import { urlAtCommit } from './repoUrls';
import { resolveSource } from './resolveSource';

const integrations = ScmIntegrations.fromConfig(new ConfigReader({}));
const REPO = 'https://github.com/acme/shop';
const resolve = (
  source: string,
  location = `url:${REPO}/tree/main/apps/shop/`,
) => resolveSource({ source, location }, integrations);

describe('the source annotation', () => {
  it.each([
    [
      'dir:.throughline',
      { folder: `${REPO}/tree/main/apps/shop/.throughline` },
    ],
    [' dir: ./deploy/ ', { folder: `${REPO}/tree/main/apps/shop/deploy` }],
    ['dir:.', { folder: `${REPO}/tree/main/apps/shop` }],
    [
      'dir:fiaas.yml',
      { folder: `${REPO}/tree/main/apps/shop`, files: ['fiaas.yml'] },
    ],
    [
      'dir:a/api.yaml,\n./a/b/web.yaml',
      {
        folder: `${REPO}/tree/main/apps/shop/a`,
        files: ['api.yaml', 'b/web.yaml'],
      },
    ],
    [
      `url:${REPO}/blob/main/x/api.yaml`,
      { folder: `${REPO}/blob/main/x`, files: ['api.yaml'] },
    ],
  ])('reads %j', (source, place) => {
    expect(resolve(source)).toEqual({ type: 'url', ...place });
  });

  it('is relative to the folder of an entity on disk', () => {
    expect(
      resolve('dir:.throughline', 'file:/srv/shop/catalog-info.yaml'),
    ).toEqual({
      type: 'file',
      folder: '/srv/shop/.throughline',
      base: '/srv/shop',
    });
  });

  it.each([
    ['.throughline', 'must use either'],
    [`dir:a.yaml,url:${REPO}/blob/main/b.yaml`, 'must use either'],
    ['dir:a,dir:b', 'one folder'],
    ['dir:a/../../b', 'leaves its folder'],
    ['dir:/etc', 'leaves its folder'],
    [`url:${REPO}/%2e%2e/other`, 'leaves its folder'],
    ['url:file:///etc', 'not a URL'],
    [`url:${REPO}/blob/main/a.yaml,url:https://gitlab.com/b.yaml`, 'not a URL'],
  ])('refuses %j', (source, message) => {
    expect(() => resolve(source)).toThrow(message);
  });
});

describe('allowedSources', () => {
  const patterns = [
    'https://github.com/acme/*',
    'https://*.example.com/team',
    'file:///srv/apps/',
  ];

  it.each([
    `${REPO}/tree/main/.throughline`,
    'https://git.example.com/team/shop',
    'file:/srv/apps/shop',
  ])('allows %s', source => {
    expect(() => assertAllowed(source, patterns)).not.toThrow();
  });

  it.each([
    'https://github.com/acme-rival/shop',
    'https://github.com.example.org/acme/shop',
    'https://example.org/.example.com/team',
    'https://git.example.com/team-b/shop',
    'https://github.com/acme/..%2frival/shop',
    'file:/srv/apps-private/shop',
  ])('refuses %s', source => {
    expect(() => assertAllowed(source, patterns)).toThrow('is not allowed');
  });
});

it.each([
  ['github', REPO, `${REPO}/tree/abc1234`],
  [
    'gitlab',
    'https://gitlab.com/a/b/shop/-/tree/main/x',
    'https://gitlab.com/a/b/shop/-/tree/abc1234/x',
  ],
  [
    'gitlab',
    'https://gitlab.com/a/shop/blob/main/x',
    'https://gitlab.com/a/shop/-/tree/abc1234/x',
  ],
  [
    'bitbucketCloud',
    'https://bitbucket.org/a/shop/src/main/x',
    'https://bitbucket.org/a/shop/src/abc1234/x',
  ],
  ['azure', 'https://dev.azure.com/a/b/_git/shop?path=/x', undefined],
])('names a commit in a %s URL', (integration, url, pinned) => {
  expect(urlAtCommit(integration, url, 'abc1234')).toBe(pinned);
});
