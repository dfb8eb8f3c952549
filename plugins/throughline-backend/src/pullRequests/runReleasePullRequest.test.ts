import { ConfigReader } from '@backstage/config';
import { ScmIntegrations } from '@backstage/integration';
import { StandInGitHub } from '../gitHosts/__testUtils__/StandInGitHub';
import { GitHosts } from '../gitHosts/GitHosts';
import { propose } from './propose';
import { runReleasePullRequest } from './runReleasePullRequest';
import type { ReleasePullRequestStep } from './types';

const hostsOf = (integrations: object) =>
  new GitHosts(
    ScmIntegrations.fromConfig(new ConfigReader({ integrations } as never)),
  );

describe('a release pull request, at a stand-in for GitHub', () => {
  const key = { app: 'shop', stage: 'prod' };
  const target = { base: 'main', head: 'develop', wait: false };
  let host: StandInGitHub;
  let gitHosts: GitHosts;
  let url: string;
  beforeEach(async () => {
    host = await new StandInGitHub().start();
    gitHosts = hostsOf(host.integrations());
    url = `${host.url}/${host.path}`;
  });
  afterEach(() => host.stop());
  const proposeFor = (...commits: Array<string | undefined>) =>
    propose(
      gitHosts.repo(url),
      key,
      commits.map((commit, n) => ({ name: `w${n}`, image: 'i', commit })),
      target,
    );

  it("holds the newest of its workloads' commits, or the head's where none is known", async () => {
    const [a, b, c] = [1, 2, 3].map(() => host.commit('develop'));
    expect((await proposeFor(a, b.slice(0, 7), a)).proposal.commit).toBe(b);
    expect((await proposeFor(undefined)).proposal.commit).toBe(c);
  });

  it('is refused for commits that have diverged, or that the repo lacks', async () => {
    await expect(
      proposeFor(host.commit('develop'), host.commit('hotfix')),
    ).rejects.toThrow(/no one commit of .* holds both w0 at \w+ and w1 at/);
    await expect(proposeFor('0000000')).rejects.toThrow('has no commit 0000');
  });

  it('is not needed for a commit that the base has, also through a squash', async () => {
    expect((await proposeFor(host.branches.get('main'))).needed).toBe(false);
    const commit = host.commit('develop');
    const { proposal, needed } = await proposeFor(commit);
    host.addPull({ head: proposal.branch, base: 'main', state: 'merged' });
    expect([needed, (await proposeFor(commit)).needed]).toEqual([true, false]);
  });

  /** Runs the step from what was stored before it opened anything, as after a crash. */
  async function openFrom(
    proposal: ReleasePullRequestStep['proposal'],
    paused?: string,
  ) {
    let pending: Promise<unknown> | undefined;
    let result: { value: unknown } | undefined;
    const context: any = {
      rollout: { ...key, release: 1, target: { releasePullRequest: target } },
      gitHosts,
      links: { traceUrl: () => undefined },
      store: {
        rollouts: { list: async () => [] },
        releases: { get: async () => ({}), oldest: async () => undefined },
      },
      changes: {
        read: async () => ({
          added: [
            {
              repo: url,
              url,
              sha: 'abcdef12',
              subject: 'Hi @all',
              author: { name: 'Ana' },
            },
          ],
          removed: [],
        }),
      },
      now: Date.now(),
      paused,
      confirm: async () => {},
      inBackground(_: string, work: () => Promise<unknown>) {
        pending ??= work().then(value => (result = { value }));
        return result;
      },
    };
    const step = { repo: url, workloads: [], proposal } as never;
    await runReleasePullRequest(context, step);
    await pending;
    return (await runReleasePullRequest(context, step)).step.reason;
  }

  it('is adopted after a crash, even if it was closed meanwhile', async () => {
    const { proposal } = await proposeFor(host.commit('develop'));
    expect(await openFrom(proposal)).toBe(`${url}/pull/1 is open`);
    expect(await openFrom(proposal)).toBe(`${url}/pull/1 is open`);
    host.pulls[0].state = 'closed';
    expect(await openFrom(proposal)).toBe(`${url}/pull/1 is closed`);
    expect(host.pulls).toHaveLength(1);
  });

  it("lists the commits, and keeps their authors' text from mentioning anyone", async () => {
    await openFrom((await proposeFor(host.commit('develop'))).proposal);
    expect(host.pulls[0].body).toContain(
      `It brings:\n\n- [abcdef1](${url}) \`Hi @all\` by \`Ana\``,
    );
  });

  it('is not opened in a paused stage, nor from a branch that someone has moved', async () => {
    const { proposal } = await proposeFor(host.commit('develop'));
    expect(await openFrom(proposal, 'paused by Ada')).toBe('paused by Ada');
    expect(host.branches.has(proposal.branch)).toBe(false);
    host.commit(proposal.branch);
    await expect(openFrom(proposal)).rejects.toThrow('Delete it, and retry');
    expect(host.pulls).toEqual([]);
  });
});
