import { pushAppImage, REGISTRY, waitFor } from '@throughline/local-stack';
import { join } from 'node:path';
import { context } from '../harness/documents';
import { TestGitea } from '../harness/gitea';
import { putFile, yamlOf } from '../rig/putFile';
import { LIGHT, NodePortal } from './harness/NodePortal';

const REPO = 'acme/line';
const gitea = new TestGitea();
const portal = new NodePortal({
  config: self => ({
    integrations: gitea.integrations,
    throughline: {
      allowedSources: [`${gitea.url}/acme/*`],
      registries: {
        pollInterval: { seconds: 2 },
        settleTime: { seconds: 0 },
        remotes: [{ url: `oci://${REGISTRY}/${self.id}`, plainHttp: true }],
      },
      gitReports: { statuses: true, comments: true },
      pipelines: {
        default: {
          stages: [
            self.stage('dev'),
            self.stage('prod', {
              after: ['dev'],
              approvals: { groups: ['payments'], excludeAuthors: true },
            }),
          ],
        },
      },
    },
  }),
});

beforeAll(async () => {
  await gitea.start();
  await Promise.all([portal.start(), gitea.api.createRepo(REPO)]);
  putFile(join(portal.appsDir, 'people/catalog-info.yaml'), {
    apiVersion: 'backstage.io/v1alpha1',
    kind: 'User',
    metadata: { name: 'ana' },
    spec: { memberOf: ['payments'], profile: { email: 'ana@example.com' } },
  });
});
afterAll(async () => {
  await portal.stop();
  await gitea.destroy();
});

/** Merges two commits as a squash, and pushes their image, as CI would. */
async function ship(version: string, title: string, files = {}) {
  const { api } = gitea;
  const branch = `work-${version}`;
  const earlier = await api.commit(
    REPO,
    { [`${version}-a`]: 'a', ...files },
    { branch },
  );
  await api.commit(REPO, { [`${version}-b`]: 'b' }, { branch });
  const { number } = await api.request<{ number: number }>(
    'POST',
    `/repos/${REPO}/pulls`,
    { head: branch, base: 'main', title },
  );
  const merged = await api.merge(REPO, number, 'squash');
  const image = await pushAppImage(`${portal.id}/app:${version}`, {
    labels: {
      'org.opencontainers.image.source': `${gitea.url}/${REPO}`,
      'org.opencontainers.image.revision': merged,
    },
  });
  return { earlier, number, merged, image };
}

it('a merge and a pushed image reach prod, and the line from commit to pod is whole', async () => {
  await ship('1.0.0', 'Start', {
    '.throughline/context.yaml': yamlOf(
      context('line', { pipeline: 'default' }),
    ),
    '.throughline/web.yaml': yamlOf({
      version: 3,
      follow: { image: `${REGISTRY}/${portal.id}/app`, semver: '^1.0.0' },
      replicas: { minimum: 1, maximum: 1, singleton: false },
      resources: LIGHT,
      ingress: [],
    }),
  });
  const source = `url:${gitea.url}/${REPO}/src/branch/main/.throughline`;
  await portal.addApp(
    'line',
    {},
    { annotations: { 'throughline.dev/source': source } },
  );
  const ana = portal.clientWith(await portal.signIn('ana'));
  await portal.succeeded('line', 'dev', 1);
  await ana.approve('line', 'prod');
  await portal.succeeded('line', 'prod', 1);

  const { earlier, number, merged, image } = await ship('1.1.0', 'Add a cart');

  const inDev = await portal.succeeded('line', 'dev', 2);
  const [awaited] = (await ana.listApprovals({ mine: true })).items;
  expect(awaited).toMatchObject({
    app: 'line',
    stage: 'prod',
    pending: { release: 2 },
  });
  const changes = await portal.cli('changes', 'line', 'prod', '--json');
  expect(JSON.parse(changes.stdout).commits).toMatchObject([
    {
      sha: merged,
      workloads: ['web'],
      pullRequest: { number, title: 'Add a cart' },
    },
  ]);
  const where = async () =>
    JSON.parse(
      (await portal.cli('where', 'line', earlier.slice(0, 8), '--json')).stdout,
    );
  expect(await where()).toMatchObject({
    release: 2,
    stages: [
      { name: 'dev', running: true },
      { name: 'prod', running: false },
    ],
  });

  await ana.approve('line', 'prod');
  await portal.succeeded('line', 'prod', 2);
  expect((await where()).stages[1]).toMatchObject({
    running: true,
    since: expect.any(String),
  });

  const imageIn = async (stage: string) =>
    (await portal.kubectl('line', stage).get('deployment', 'web')).spec.template
      .spec.containers[0].image;
  expect(await imageIn('prod')).toMatch(`${image}@sha256:`);
  expect(await imageIn('prod')).toBe(await imageIn('dev'));

  const read = (path: string) =>
    gitea.api.request<any>('GET', `/repos/${REPO}${path}`);
  const statuses = await waitFor('both stages on the commit', async () => {
    const combined = await read(`/commits/${merged}/status`);
    return (
      combined.state === 'success' &&
      combined.total_count === 2 &&
      combined.statuses
    );
  });
  expect(statuses.map((status: any) => status.context).sort()).toEqual([
    'throughline/line/dev',
    'throughline/line/prod',
  ]);
  const comments = await waitFor('a comment on the pull request', async () => {
    const all = await read(`/issues/${number}/comments`);
    return all.length > 0 && all;
  });
  expect(comments).toMatchObject([
    { body: expect.stringContaining('release 2') },
  ]);

  const pull = await waitFor('the pull in the trace', async () =>
    (await portal.api.getTrace('line', inDev.id)).rollouts[0].spans.find(
      ({ name }) => name.startsWith(`pull ${image}`),
    ),
  );
  expect(pull.status).toBe('ok');
});
