import { ConfigReader } from '@backstage/config';
import { ScmIntegrations } from '@backstage/integration';
import { StandInGitHub } from '../gitHosts/__testUtils__/StandInGitHub';
import { GitHosts } from '../gitHosts/GitHosts';
import type { AppEntity } from '../model/apps';
import type { Snapshot, WorkloadVersion } from '../model/releases/types';
import type { RolloutContext } from '../workloads/RolloutContext';
import {
  planReleasePullRequests,
  releasePullRequestSteps,
} from './planReleasePullRequests';
import { propose } from './propose';
import { runReleasePullRequest } from './runReleasePullRequest';
import type { ReleasePullRequestStep } from './types';

const hostsOf = (integrations: object) =>
  new GitHosts(
    ScmIntegrations.fromConfig(new ConfigReader({ integrations } as never)),
  );

describe('which release pull requests a rollout has', () => {
  const ACME = 'https://github.com/acme';
  type Workload = Partial<WorkloadVersion> & { name: string; origin?: string };
  const release = (commit: string, ...workloads: Workload[]) =>
    ({
      commit,
      definition: { workloads },
      workloads: workloads.map(workload => ({ image: 'i:1', ...workload })),
    }) as unknown as Snapshot;
  const plan = (
    snapshot: Snapshot,
    {
      running = undefined as Snapshot | undefined,
      source = `url:${ACME}/shop/tree/main/.throughline`,
      allowedSources = [`${ACME}/*`],
      target = { allowedOrigins: [`${ACME}/*`] } as object,
      accepted = undefined as Snapshot | undefined,
    } = {},
  ) =>
    releasePullRequestSteps(
      {
        entity: { source } as AppEntity,
        snapshot,
        running,
        accepted,
        target: { base: 'main', wait: false, ...target },
        newSpanId: () => 'id',
      },
      { gitHosts: hostsOf({}), settings: { allowedSources } },
    ).map(({ repo, workloads }) => [
      repo.replace(`${ACME}/`, ''),
      ...workloads.map(({ name, commit }) => `${name}@${commit}`),
    ]);
  const api = { name: 'api', origin: `${ACME}/api`, commit: 'a1' };
  const cron = { name: 'cron', origin: `${ACME}/API.git`, commit: 'a0' };
  const web = { name: 'web' };

  it("has one for each repo at first, the app's own being the default", () => {
    const own = { name: 'own', origin: `${ACME}/shop.git` };
    expect(plan(release('s1', api, cron, web, own))).toEqual([
      ['api', 'api@a1', 'cron@a0'],
      ['shop', 'web@s1', 'own@s1'],
    ]);
  });

  it('has them only for workloads whose image or commit differs', () => {
    const running = release('s1', api, cron, web);
    const next = (...workloads: Workload[]) =>
      plan(release('s2', ...workloads), { running });
    expect(next(api, cron, web)).toEqual([]);
    expect(next({ ...api, commit: 'a2' }, cron, web)).toEqual([
      ['api', 'api@a2'],
    ]);
    expect(next(api, { ...web, image: 'i:2' })).toEqual([['shop', 'web@s2']]);
  });

  it('needs a commit or a head branch', () => {
    const unknown = release('s1', { ...api, commit: undefined });
    expect(() => plan(unknown)).toThrow('--origin-commit api=SHA');
    expect(
      plan(unknown, { target: { head: 'develop' }, accepted: unknown }),
    ).toEqual([['api', 'api@undefined']]);
  });

  it('writes only where the operator allows', () => {
    for (const origin of ['https://github.com/x/api', `${ACME}/../x/api`])
      expect(() => plan(release('s1', { ...api, origin }))).toThrow(
        'The origin https://github.com/x/api of workload api is not allowed',
      );
    const target = { allowedOrigins: [`${ACME}/api`] };
    expect(plan(release('s1', api), { target })).toHaveLength(1);
    expect(() => plan(release('s1', web), { target })).toThrow(
      'allowedOrigins',
    );
    const allowedSources = [`${ACME}/shop/tree/main`];
    expect(plan(release('s1', web), { allowedSources })).toHaveLength(1);
    const source = 'url:https://github.com/x/y/tree/main/.throughline';
    expect(() => plan(release('s1', web), { source })).toThrow('no origin');
  });

  it("writes by default only to the app's own repo, and to origins that it has had", () => {
    const target = {};
    const refusal = `The origin ${ACME}/api of workload api is not allowed`;
    const other = release('s1', api);
    expect(plan(release('s1', web), { target })).toHaveLength(1);
    expect(() => plan(other, { target })).toThrow(refusal);
    expect(() => plan(other, { target, running: other })).toThrow(refusal);
    expect(() => plan(other, { target, accepted: release('s0', web) })).toThrow(
      refusal,
    );
    expect(plan(other, { target, accepted: other })).toHaveLength(1);
    expect(() =>
      plan(other, { target: { allowedOrigins: [] }, accepted: other }),
    ).toThrow(refusal);
  });

  it.each([
    ['a rollback', 'apply', 'rollback'],
    ['an observed stage', 'observe', undefined],
  ])('has none in %s', async (_, driver, kind) => {
    const target = { driver, releasePullRequest: { base: 'main' } };
    const context = { rollout: { target, decision: { kind } } };
    expect(await planReleasePullRequests(context as RolloutContext)).toEqual(
      [],
    );
  });
});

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
    const context = {
      rollout: { ...key, release: 1, target: { releasePullRequest: target } },
      services: { gitHosts, clock: Date, traceUrl: () => undefined },
      paused,
      confirm: async () => {},
      inBackground(_: string, work: () => Promise<unknown>) {
        pending ??= work().then(value => (result = { value }));
        return result;
      },
    } as unknown as RolloutContext;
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

  it('is not opened in a paused stage, nor from a branch that someone has moved', async () => {
    const { proposal } = await proposeFor(host.commit('develop'));
    expect(await openFrom(proposal, 'paused by Ada')).toBe('paused by Ada');
    expect(host.branches.has(proposal.branch)).toBe(false);
    host.commit(proposal.branch);
    await expect(openFrom(proposal)).rejects.toThrow('Delete it, and retry');
    expect(host.pulls).toEqual([]);
  });
});
