import { explainOverlap } from './explainOverlap';
import { gitDestinationOf } from './gitDestinationOf';
import { gitSettings } from './settings';

const repo = 'https://git.example.com/acme/shop';
const target = (settings: object) =>
  gitDestinationOf(gitSettings.parse({ repo, ...settings }), {
    app: 'shop',
    stage: 'dev',
    cluster: 'local',
  });

it('fills in the templates and the defaults', () => {
  expect(
    target({ path: './apps/{{ app }}/', branch: 'env/{{stage}}' }),
  ).toMatchObject({
    path: 'apps/shop',
    branch: 'env/dev',
    pullRequest: false,
    timeoutMs: 900_000,
  });
});

const edit = { values: 'values.yaml' };
const appliedBy = {
  kind: 'HelmRelease',
  namespace: 'flux',
  name: '{{ app }}-{{ stage }}',
};

it('fills in the name of what applies the repo', () => {
  expect(target({ edit, appliedBy }).appliedBy).toEqual({
    ...appliedBy,
    name: 'shop-dev',
  });
});

it.each([
  [{ path: 'a', appliedBy }, /only for/],
  [
    { edit, appliedBy: { ...appliedBy, namespace: '../a' } },
    /a name in Kubernetes/,
  ],
  [{ path: 'a/../b' }, /must not hold/],
  [{ path: '/a' }, /from the root/],
  [{ path: '.' }, /from the root/],
  [{ file: '.GIT/config' }, /into .git/],
  [{ path: '{{ team }}' }, /is not known/],
  [{ path: '{{ app }' }, /no placeholder/],
  [{ path: '{{ system }}' }, /has no system/],
  [{ path: 'a', file: 'a/all.yaml' }, /inside its Kustomize folder/],
  [{ path: 'a', branch: 'a b' }, /no branch of that name/],
  [{ path: 'a', repo: 'git@example.com:a/b' }, /SSH is not supported/],
  [{ path: 'a', repo: 'https://u:p@example.com/a/b' }, /no user or password/],
  [{ path: 'a', author: { name: 'a\nb', email: 'c' } }, /one line/],
  [{}, /give either/],
  [{ edit: {} }, /give either/],
  [{ path: 'a', edit: { values: 'b' } }, /give either/],
])('refuses %j', (settings, message) => {
  expect(() => target(settings)).toThrow(message);
});

it.each([
  ['/tree/main/.throughline', { path: '.throughline/out' }, true],
  ['/-/tree/main/deploy', { path: 'deploy' }, true],
  ['/src/branch/main/apps/shop', { path: 'apps' }, true],
  ['/tree/main/deploy', { edit: { values: 'deploy/values.yaml' } }, true],
  ['/blob/main/deploy/api.yaml', { file: 'deploy/api.yaml' }, true],
  ['', { file: 'all.yaml' }, true],
  ['/blob/main/deploy/api.yaml', { file: 'deploy/all.yaml' }, false],
  ['/tree/main/deploy', { path: 'deployed' }, false],
  ['/tree/main/deploy', { path: 'deploy', branch: 'live' }, false],
  ['/tree/main', { path: 'deploy' }, false],
  ['-web/tree/main/deploy', { path: 'deploy' }, false],
])('a source at "%s" and %j overlap: %s', (at, settings, overlap) => {
  const entity = { source: `url:${repo}${at}` };
  expect(explainOverlap(target(settings), entity) !== undefined).toBe(overlap);
});
