import { waitFor } from '@throughline/local-stack';
import { stringify } from 'yaml';
import { context, spec, task } from './harness/documents';
import { TestGitea } from './harness/gitea';
import { TestPortal } from './harness/portal';

const gitea = new TestGitea();
const portal = new TestPortal({
  config: self => ({
    integrations: gitea.integrations,
    throughline: {
      allowedSources: [`${gitea.url}/acme/*`, `file:${self.appsDir}`],
      git: { pollInterval: { milliseconds: 300 } },
      telemetry: { traceUrl: 'https://traces.example.com/{{ traceId }}' },
      gitReports: {
        statuses: true,
        deployments: true,
        comments: true,
        allowedOrigins: [{ apps: ['shop'], repos: [`${gitea.url}/acme/api`] }],
      },
      pipelines: {
        reported: {
          stages: [
            self.stage('dev'),
            self.stage('live', {
              after: ['dev'],
              approvals: { groups: ['{{ owner }}'] },
            }),
          ],
        },
        single: {
          stages: [
            self.stage('dev', {
              releasePullRequest: {
                wait: true,
                allowedOrigins: [`${gitea.url}/acme/*`],
              },
            }),
          ],
        },
        unhurried: {
          stages: [
            self.stage('dev', {
              releasePullRequest: { allowedOrigins: [`${gitea.url}/acme/*`] },
            }),
          ],
        },
      },
    },
  }),
});

beforeAll(async () => {
  await gitea.start();
  await Promise.all([
    portal.start(),
    (async () => {
      for (const name of ['api', 'web', 'docs', 'blog'])
        await gitea.api.createRepo(`acme/${name}`);
    })(),
  ]);
}, 400_000);
afterAll(async () => {
  await portal.stop();
  await gitea.destroy();
});

let changes = 0;
const develop = (repo: string) =>
  gitea.api.commit(
    `acme/${repo}`,
    { [`change-${++changes}`]: 'x' },
    { branch: 'develop' },
  );
const pulls = (repo: string) => gitea.api.pullRequests(`acme/${repo}`);
const release = (tag: string, originCommits: Record<string, string>) =>
  portal.api.createRelease('shop', {
    originCommits,
    images: Object.fromEntries(
      Object.keys(originCommits).map(name => [
        name,
        `registry.example.com/${name}:${tag}`,
      ]),
    ),
  });
const waitingFor = (n: number, ...pages: string[]) =>
  portal.nth('shop', 'dev', n, ({ reason }) =>
    pages.every(page => reason.includes(`/acme/${page} to be merged`)),
  );
const deliveries = async (app: string, id: string) =>
  (await portal.api.getRollout(app, id)).deliveries ?? [];

const statuses = async (repo: string, commit: string) =>
  (
    (
      await gitea.api.request<any>(
        'GET',
        `/repos/acme/${repo}/commits/${commit}/status`,
      )
    ).statuses ?? []
  )
    .map((each: any) => `${each.context} ${each.status}: ${each.description}`)
    .sort();
const shows = (repo: string, commit: string, ...wanted: string[]) =>
  waitFor(`the statuses of ${repo}`, async () => {
    expect(await statuses(repo, commit)).toEqual(wanted);
    return true;
  });

describe('an app whose workloads come from two repos', () => {
  let firstWeb: string;

  it('opens a pull request of the released commit in each, and waits for both across a restart', async () => {
    const api = await develop('api');
    firstWeb = await develop('web');
    const unreleased = await develop('api');
    await portal.addApp('shop', {
      'context.yaml': [
        context('shop', { releaseOn: 'request', preDeploymentTasks: ['pre'] }),
        task('pre', 'true'),
      ],
      'api.yaml': spec('0', { origin: `${gitea.url}/acme/api` }),
      'web.yaml': spec('0', { origin: `${gitea.url}/acme/web.git` }),
    });
    await release('1', { api: api.slice(0, 8), web: firstWeb });
    const { id, traceId } = await waitingFor(1, 'api/pulls/1', 'web/pulls/1');

    const [pull] = await pulls('api');
    expect([pull.head.sha, pull.base.label]).toEqual([api, 'main']);
    expect(pull.head.sha).not.toBe(unreleased);
    expect(pull.body).toContain(`(https://traces.example.com/${traceId})`);
    expect(pull.body).toContain(`00-${traceId}-`);
    expect(pull.body).toContain(
      `/catalog/default/component/shop/deployments?rollout=${id})`,
    );

    await portal.kill();
    await gitea.api.merge('acme/api', 1);
    await portal.start();
    await portal.nth(
      'shop',
      'dev',
      1,
      ({ reason }) => reason.includes('web/') && !reason.includes('api/'),
    );
    expect(await portal.checks('shop', id)).toMatchObject([
      { state: 'Pending' },
    ]);
    await gitea.api.merge('acme/web', 1, 'squash');
    expect((await portal.nth('shop', 'dev', 1)).state).toBe('Succeeded');
    expect(await deliveries('shop', id)).toMatchObject(
      ['api', 'web'].map(name => ({
        kind: 'release-pull-request',
        awaitsPerson: true,
        url: `${gitea.url}/acme/${name}/pulls/1`,
        reason: `${gitea.url}/acme/${name}/pulls/1 is merged`,
      })),
    );
    expect([(await pulls('api')).length, (await pulls('web')).length]).toEqual([
      1, 1,
    ]);
    const trace = await portal.cli('trace', 'shop', 'dev', '--json');
    expect(JSON.parse(trace.stdout).rollouts[0].spans[1]).toMatchObject({
      name: 'release pull request acme/api',
      attributes: { 'vcs.change.id': '1', 'vcs.ref.head.revision': api },
    });
  }, 200_000);

  it("asks only the changed workload's repo, fails on a close, and opens a new one on a retry", async () => {
    await release('2', {
      api: (await gitea.api.headOf('acme/api', 'develop'))!,
    });
    const { id } = await waitingFor(2, 'api/pulls/2');
    expect(await deliveries('shop', id)).toHaveLength(1);
    await gitea.api.close('acme/api', 2);
    expect(await portal.nth('shop', 'dev', 2)).toMatchObject({
      state: 'Failed',
      reason: expect.stringContaining(
        'pulls/2 was closed without being merged',
      ),
    });

    await portal.api.retry('shop', 'dev');
    await waitingFor(3, 'api/pulls/3');
    await gitea.api.merge('acme/api', 3);
    expect((await portal.nth('shop', 'dev', 3)).state).toBe('Succeeded');
    expect(await pulls('web')).toHaveLength(1);
  });

  it('opens none for a new image of a commit that has been merged', async () => {
    await release('3', { web: firstWeb });
    const { id, state } = await portal.nth('shop', 'dev', 4);
    expect([state, await deliveries('shop', id)]).toMatchObject([
      'Succeeded',
      [{ reason: expect.stringMatching(/^nothing to merge: main of .*web/) }],
    ]);
    expect(await pulls('web')).toHaveLength(1);
  });

  it('has told only the origin that the operator has opened to it', async () => {
    const api = (await gitea.api.headOf('acme/api', 'develop'))!;
    await shows(
      'api',
      api,
      'throughline/shop/dev success: Release 2 was deployed',
    );
    expect(await statuses('web', firstWeb)).toEqual([]);
  });

  it('refuses a release whose origin the operator has not allowed', async () => {
    portal.write('shop', {
      'web.yaml': spec('0', { origin: `${gitea.url}/others/web` }),
    });
    const { code, stderr } = await portal.cli('release', 'shop');
    expect([code, stderr]).toEqual([
      1,
      expect.stringContaining('/others/web of workload web is not allowed'),
    ]);
  });
});

it("opens one in the app's own repo for a workload with no origin, and need not wait", async () => {
  const commit = await gitea.api.commit(
    'acme/docs',
    {
      '.throughline/context.yaml': stringify(
        context('docs', { pipeline: 'unhurried' }),
      ),
      '.throughline/site.yaml': stringify(spec()),
    },
    { branch: 'develop' },
  );
  const source = `url:${gitea.url}/acme/docs/src/branch/develop/.throughline`;
  await portal.addApp(
    'docs',
    {},
    { annotations: { 'throughline.dev/source': source } },
  );
  expect((await portal.nth('docs', 'dev', 1)).state).toBe('Succeeded');
  expect(await pulls('docs')).toMatchObject([
    { state: 'open', head: { sha: commit } },
  ]);
});

it('shows each stage on a merged commit, and comments once when it reaches the last', async () => {
  await gitea.api.commit(
    'acme/blog',
    {
      '.throughline/context.yaml': stringify(
        context('blog', { pipeline: 'reported' }),
      ),
      '.throughline/site.yaml': stringify(spec()),
    },
    { branch: 'first' },
  );
  const pull = { head: 'first', base: 'main', title: 'Deploy the blog' };
  await gitea.api.request('POST', '/repos/acme/blog/pulls', pull);
  const commit = await gitea.api.merge('acme/blog', 1, 'squash');
  const source = `url:${gitea.url}/acme/blog/src/branch/main/.throughline`;
  await portal.addApp(
    'blog',
    {},
    { annotations: { 'throughline.dev/source': source } },
  );
  const comments = () =>
    gitea.api.request<any[]>('GET', '/repos/acme/blog/issues/1/comments');
  const inDev = 'throughline/blog/dev success: Release 1 was deployed';
  await shows(
    'blog',
    commit,
    inDev,
    'throughline/blog/live pending: Release 1 waits for approval',
  );
  expect(await comments()).toEqual([]);

  await portal.api.bypass('blog', 'live', { reason: 'A test' });
  await shows(
    'blog',
    commit,
    inDev,
    'throughline/blog/live success: Release 1 was deployed',
  );
  const { id } = await portal.nth('blog', 'live', 1);
  await waitFor('the comment', async () => (await comments()).length > 0);
  expect((await comments()).map(({ body }) => body)).toEqual([
    expect.stringMatching(
      `- .blog.: reached .live. in .release 1.*rollout=${id}`,
    ),
  ]);
});
