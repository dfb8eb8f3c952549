import { waitFor } from '@throughline/local-stack';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { context, spec } from './harness/documents';
import { TestGitea } from './harness/gitea';
import { GiteaProxy } from './harness/giteaProxy';
import { GitHost } from './harness/gitHost';
import { TestPortal } from './harness/portal';

const repos = join(process.env.THROUGHLINE_TEST_DIR!, 'repos');
const github = new GitHost(repos);
const gitea = new TestGitea();
const proxy = new GiteaProxy(gitea);
let pollInterval: object = { milliseconds: 500 };
const portal = new TestPortal({
  // Its record of who polled last outlives a restart, which the tests below make.
  postgres: true,
  config: () => ({
    integrations: {
      github: [
        { host: new URL(github.url).host, apiBaseUrl: `${github.url}/api/v3` },
      ],
      gitea: gitea.integrations.gitea.flatMap(direct => [
        direct,
        { ...direct, host: new URL(proxy.url).host, baseUrl: proxy.url },
      ]),
    },
    throughline: {
      allowedSources: [github, gitea, proxy].map(({ url }) => `${url}/acme/*`),
      sources: { pollInterval },
    },
  }),
});

beforeAll(async () => {
  await Promise.all([github.start(), gitea.start(), proxy.start()]);
  await gitea.api.request('POST', '/orgs', { username: 'acme' });
  await portal.start();
}, 200_000);
afterAll(async () => {
  await portal.stop();
  github.stop();
  proxy.stop();
  await gitea.destroy();
});

const api = (tag: string) => ({
  '.throughline/api.yaml': stringify(spec(tag)),
});
const releaseOf = async (app: string, id: number) => {
  await portal.rollout(app, 'dev', id);
  const { release } = await portal.api.getRelease(app, id);
  return [release.commit, release.workloads[0].version];
};

describe.each([
  ['github', github, 'tree/main'],
  ['gitea', proxy, 'src/branch/main'],
])('a source on %s', (kind, host, branch) => {
  /** The entity is beside the source, as `dir:` expects. */
  async function add(name: string, more: object = {}) {
    const app = `${kind}-${name}`;
    const commit = await host.push(app, {
      '.throughline/context.yaml': stringify(context(app, more)),
      ...api('1'),
    });
    await portal.addApp(
      app,
      {},
      {
        annotations: {
          'backstage.io/source-location': `url:${host.url}/acme/${app}/${branch}/`,
        },
      },
    );
    return { app, commit };
  }
  const polled = async (app: string) => {
    const before = host.lookups[app];
    await waitFor('three more polls', () => host.lookups[app] >= before + 3);
  };

  it.concurrent(
    'is downloaded only when its ETag changes, and cuts a release only when the folder does',
    async () => {
      const { app, commit } = await add('polled');
      expect(await releaseOf(app, 1)).toEqual([commit, '1']);
      const downloads = host.downloads[app].length;
      await polled(app);
      expect(host.downloads[app]).toHaveLength(downloads);

      const unrelated = await host.push(app, {
        'src/main.go': 'package main\n',
      });
      await waitFor(
        'the commit to be read',
        async () =>
          (await portal.api.getStatus(app)).source.commit === unrelated,
      );
      const changed = await host.push(app, api('2'));
      expect(await releaseOf(app, 2)).toEqual([changed, '2']);
    },
  );

  it.concurrent(
    'is read at the commit that it names, though the branch moves during the read',
    async () => {
      const { app } = await add('raced');
      await portal.rollout(app, 'dev', 1);
      let later = '';
      host.beforeDownload[app] = async () => {
        later = await host.push(app, api('3'));
      };
      const earlier = await host.push(app, api('2'));

      expect(await releaseOf(app, 2)).toEqual([earlier, '2']);
      expect(await releaseOf(app, 3)).toEqual([later, '3']);
    },
  );

  it.concurrent(
    'is read at --commit, and a commit that was never pushed is refused',
    async () => {
      const { app, commit } = await add('pinned', { releaseOn: 'request' });
      await host.push(app, api('2'));
      expect(
        await portal.cli('release', app, '--commit', commit.slice(0, 10)),
      ).toMatchObject({ code: 0 });
      expect(await releaseOf(app, 1)).toEqual([commit, '1']);
      expect(
        await portal.cli('release', app, '--commit', 'deadbeef'),
      ).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('the commit is pushed'),
      });
    },
  );

  it.concurrent(
    'says that its host is down, and cuts nothing new when it is back',
    async () => {
      const { app } = await add('flaky');
      await portal.rollout(app, 'dev', 1);
      const problems = async () =>
        (await portal.api.getStatus(app)).source.problems;
      host.down.add(app);
      await waitFor('the problem', async () =>
        (await problems())[0]?.message.includes('503'),
      );
      await expect(portal.api.createRelease(app, {})).rejects.toMatchObject({
        statusCode: 503,
      });

      host.down.delete(app);
      await waitFor(
        'the problem to clear',
        async () => (await problems()).length === 0,
      );
      expect((await portal.api.getStatus(app)).release?.id).toBe(1);
    },
  );
});

it("refuses the head of a branch that is not merged into the source's", async () => {
  const app = 'unmerged';
  await proxy.push(app, {
    '.throughline/context.yaml': stringify(context(app)),
    ...api('1'),
  });
  const location = `url:${gitea.url}/acme/${app}/src/branch/main/`;
  await portal.addApp(
    app,
    {},
    { annotations: { 'backstage.io/source-location': location } },
  );
  await portal.rollout(app, 'dev', 1);
  const head = await gitea.api.commit(`acme/${app}`, api('2'), {
    branch: 'feature',
  });
  expect(await portal.cli('release', app, '--commit', head)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${head} is not on the source's branch`),
  });
  expect((await portal.api.getStatus(app)).release?.id).toBe(1);
});

describe('with an hour between polls', () => {
  const commitOf = async (app: string) =>
    (await portal.api.getStatus(app)).source.commit;

  it("a webhook of Gitea's cuts a release, and has no other app's source read", async () => {
    const sources = [
      ['hooked', 'acme/hooked', 'main'],
      ['other-branch', 'acme/hooked', 'next'],
      ['other-repo', 'acme/hooked-not', 'main'],
    ];
    const first: Record<string, string> = {};
    for (const [app, repo, branch] of sources) {
      const url = await gitea.api.createRepo(repo);
      first[app] = await gitea.api.commit(
        repo,
        {
          [`${app}/context.yaml`]: stringify(context(app)),
          [`${app}/api.yaml`]: stringify(spec('1')),
        },
        { branch },
      );
      portal.writeEntity(app, app, {
        annotations: {
          'throughline.dev/source': `url:${url}/src/branch/${branch}/${app}`,
        },
      });
    }
    await Promise.all(sources.map(([app]) => portal.rollout(app, 'dev', 1)));

    await portal.stop();
    pollInterval = { hours: 1 };
    // The poll at the start must be over before anything else is pushed, and these commits show when it is.
    for (const [app, repo, branch] of sources)
      first[app] = await gitea.api.commit(
        repo,
        { 'notes.txt': app },
        { branch },
      );
    await portal.start();
    for (const [app] of sources)
      await waitFor(
        `the first poll of ${app}`,
        async () => (await commitOf(app)) === first[app],
      );

    const change = ([app, repo, branch]: string[], tag: string) =>
      gitea.api.commit(
        repo,
        { [`${app}/api.yaml`]: stringify(spec(tag)) },
        { branch },
      );
    await change(sources[2], '2');
    // Gitea sends its webhooks from a queue, so only its filter keeps this push from being told.
    await gitea.api.request('POST', '/repos/acme/hooked/hooks', {
      type: 'gitea',
      active: true,
      events: ['push'],
      branch_filter: 'main',
      config: {
        url: `${portal.url}/api/events/http/gitea`,
        content_type: 'json',
      },
    });
    await change(sources[1], '2');
    const pushed = await change(sources[0], '2');

    expect(await releaseOf('hooked', 2)).toEqual([pushed, '2']);
    expect(await commitOf('other-branch')).toBe(first['other-branch']);
    expect(await commitOf('other-repo')).toBe(first['other-repo']);
  }, 180_000);
});
