import { spec, stage } from '../../__testUtils__/TestApp';
import { retry } from '../../engine/promotion/retry';
import { approve } from '../../engine/promotion/verdicts';
import { withdraw } from '../../engine/promotion/withdraw';
import {
  by,
  onGitHub,
  onGitHubAsStranger,
  onGitLab,
  PORTAL,
} from './__testUtils__/ReportedShop';
import { writeStatus } from './writers/writeStatus';

const ON = { statuses: true };
const PROD = 'throughline/shop/prod';
const APPROVED = [stage('prod', { approvals: { groups: ['payments'] } })];
const MINUTE = 60_000;

it('writes and stores nothing unless the operator turns it on', async () => {
  const { host, shop, store, push, pass } = await onGitHub({});
  await push(1);
  await shop.finish('prod');
  await pass(MINUTE);
  expect(host.requests).toEqual([]);
  expect(await store.outbox.backlogs()).toEqual([]);
  expect(await store.hostReports.of({ app: 'shop', stage: 'prod' })).toEqual(
    [],
  );
});

describe.each([
  ['GitHub', onGitHub, 'pending', 'failure', 'error'],
  ['GitLab', onGitLab, 'running', 'failed', 'canceled'],
])('on %s', (_, start, running, failed, stopped) => {
  it('follows a rollout through a failure and a retry, with a link to it', async () => {
    const { host, shop, store, push, send } = await start(ON);
    const sha = await push();
    const seen = async () => {
      await send();
      return host.statusOf(sha, PROD);
    };
    expect(await seen()).toBe(`${running}: Release 1 is being deployed`);
    await shop.finish('prod', 'Failed');
    expect(await seen()).toBe(`${failed}: Release 1 failed`);
    const { rollout } = await shop.decide(d => retry(d, 'prod', { by }));
    await shop.finish('prod');
    expect(await seen()).toBe('success: Release 1 was deployed');
    expect(host.reported.statuses.at(-1).target_url).toBe(
      `${PORTAL}/catalog/default/component/shop/deployments?rollout=${rollout.id}`,
    );
    expect(await store.outbox.backlogs()).toEqual([]);
  });

  it('ends the status of what is superseded or aborted', async () => {
    const { host, shop, push, send } = await start(ON);
    const first = await push();
    await send();
    const second = await push();
    await send();
    await shop.finish('prod', 'Aborted');
    await send();
    expect([first, second].map(sha => host.statusOf(sha, PROD))).toEqual([
      `${stopped}: Release 1 was superseded before it finished`,
      `${stopped}: Release 2 was aborted`,
    ]);
  });

  it('marks each commit that a rollback takes away, and the one that it brings back', async () => {
    const { host, shop, push, send, rollBack } = await start(ON);
    const commits: string[] = [];
    for (let count = 0; count < 4; count++) {
      commits.push(await push());
      await shop.finish('prod');
    }
    await rollBack('prod', 2);
    await send();
    expect(host.statusOf(commits[3], PROD)).toMatch(/^success/);
    await shop.finish('prod');
    await send();
    expect(commits.map(sha => host.statusOf(sha, PROD))).toEqual([
      'success: Release 1 was deployed',
      'success: The rollback to release 2 succeeded',
      `${failed}: Release 3 was rolled back, to release 2`,
      `${failed}: Release 4 was rolled back, to release 2`,
    ]);
  });

  it('shows a wait for approval until the release is withdrawn, overtaken or approved', async () => {
    const { host, shop, push, send } = await start(ON, APPROVED);
    const commits = [await push(), await push(), await push()];
    const seen = async () => {
      await send();
      return commits.map(sha => host.statusOf(sha, PROD));
    };
    expect(await seen()).toEqual(
      [1, 2, 3].map(id => `pending: Release ${id} waits for approval`),
    );
    await shop.decide(d => withdraw(d, 'prod', { by, release: 1 }));
    expect((await seen())[0]).toBe(
      `${stopped}: Release 1 stopped waiting. A later release may bring this commit`,
    );
    const memberOf = ['group:default/payments'];
    await shop.decide(d => approve(d, 'prod', { by, memberOf, release: 3 }));
    expect((await seen()).slice(1)).toEqual([
      `${stopped}: Release 2 stopped waiting. A later release may bring this commit`,
      `${running}: Release 3 is being deployed`,
    ]);
  });
});

it('sends only the present state after an outage', async () => {
  const { host, shop, push, send, pass, warnings } = await onGitHub(ON);
  host.next.push({ status: 503 });
  await push();
  await pass(0);
  await shop.finish('prod', 'Failed');
  await shop.decide(d => retry(d, 'prod', { by }));
  await shop.finish('prod');
  await send();
  expect(host.reported.statuses).toMatchObject([{ state: 'success' }]);
  expect(warnings()).toEqual([expect.stringContaining('answered 503')]);
});

it('names the missing right, and gives up', async () => {
  const { host, store, push, pass, warnings, dropped } = await onGitHub(ON);
  host.lacks.add('statuses');
  await push();
  for (let round = 0; round < 8; round++) await pass(60 * MINUTE);
  expect(host.requests.filter(line => line.startsWith('POST'))).toHaveLength(4);
  // Each replica has a log of its own.
  expect(warnings().length).toBeLessThanOrEqual(2);
  expect(warnings()[0]).toContain('need the permission Commit statuses: write');
  expect([dropped.length, await store.outbox.backlogs()]).toEqual([1, []]);
});

it('ends a pending status once a right that was lost for a day is back', async () => {
  const { host, shop, push, send, pass } = await onGitHub(ON);
  const sha = await push();
  await send();
  host.lacks.add('statuses');
  await shop.finish('prod');
  for (let hour = 0; hour < 24; hour++) await pass(60 * MINUTE);
  host.lacks.clear();
  await pass(60 * MINUTE);
  expect(host.statusOf(sha, PROD)).toBe('success: Release 1 was deployed');
});

it('ends a pending status whose letter the outbox has dropped', async () => {
  const { host, shop, store, push, send, pass } = await onGitHub(ON);
  const sha = await push();
  await send();
  await shop.finish('prod');
  const [{ channel }] = await store.outbox.backlogs();
  await store.outbox.trim(channel, { count: 0, since: 0 });
  await pass(61 * MINUTE);
  expect(host.statusOf(sha, PROD)).toMatch(/^pending/);
  await send();
  expect(host.statusOf(sha, PROD)).toMatch(/^success/);
});

it('names the version of the API in every request to GitHub', async () => {
  const { host, push, send, services, repo } = await onGitHub(ON);
  await push();
  await send();
  await services.gitHosts.repo(repo).lookUp('main');
  expect(host.headers.map(each => each['x-github-api-version'])).toEqual(
    Array(3).fill('2022-11-28'),
  );
});

it('asks nothing of a host for which it has no credentials', async () => {
  const { host, push, send, warnings } = await onGitHubAsStranger(ON);
  await push();
  await send();
  expect(host.requests).toEqual([]);
  expect(warnings()).toEqual([expect.stringContaining('has no credentials')]);
});

it('leaves the last fifth of the quota alone when its writes are refused, too', async () => {
  const { host, push, send, services, repo } = await onGitHub(ON);
  const sha = await push();
  const headers = {
    'x-ratelimit-limit': '5000',
    'x-ratelimit-remaining': '900',
    'x-ratelimit-reset': String(host.now() / 1000 + 3_600),
  };
  host.next.push({ status: 200, body: { sha } }, { status: 403, headers });
  await send();
  const reports = services.gitHosts.repo(repo).reports(jest.fn());
  await expect(reports.editComment(1, 1, '')).rejects.toThrow('rate limit');
  expect(host.requests).toHaveLength(2);
});

it("keeps two replicas together within GitHub's limits on creating content", async () => {
  const stages = Array.from({ length: 90 }, (_, n) => stage(`eu-${n}`));
  const { host, push, pass } = await onGitHub(ON, stages);
  await push();
  await pass(0);
  expect(host.reported.statuses).toHaveLength(50);
  await pass(MINUTE);
  expect(host.reported.statuses).toHaveLength(55);
  await pass(10 * MINUTE);
  expect(host.reported.statuses).toHaveLength(90);
});

it('leaves the last fifth of the quota to polls and rollouts', async () => {
  const { host, shop, push, send, pass, services, repo } = await onGitHub(ON);
  host.quota.take(host.now());
  host.quota.used = 3_999;
  const sha = await push();
  await send();
  await shop.finish('prod');
  await send();
  expect(host.statusOf(sha, PROD)).toMatch(/^pending/);
  expect(await services.gitHosts.repo(repo).headOf('main')).toBe(sha);
  await pass(60 * MINUTE);
  expect(host.statusOf(sha, PROD)).toMatch(/^success/);
});

it('sends only ends once a commit nears its 1,000 statuses', async () => {
  const setStatus = jest.fn();
  const writing: any = {
    host: { setStatus },
    written: { count: 800 },
    remember() {},
  };
  for (const state of ['running', 'waiting', 'failed'])
    await writeStatus({ state } as any, writing);
  expect(setStatus.mock.calls).toMatchObject([
    [undefined, { state: 'failed' }],
  ]);
});

describe("GitLab's pipelines", () => {
  it('are not joined, and a conflict or a lost reply leaves one job', async () => {
    const { host, push, pass, dropped } = await onGitLab(ON);
    host.conflicts = 1;
    host.reported.losesReplyTo = /POST \/statuses/;
    await push();
    await pass(0);
    host.reported.losesReplyTo = /POST \/statuses/;
    for (let round = 0; round < 2; round++) await pass(15_000);
    expect(host.requests.filter(line => line.startsWith('POST'))).toHaveLength(
      3,
    );
    expect(host.reported.statuses).toMatchObject([
      { ref: 'throughline/shop', status: 'running' },
    ]);
    expect(dropped).toEqual([]);
  });

  it('show the next release of a commit, although a running job cannot be changed', async () => {
    const { host, shop, push, send } = await onGitLab(ON);
    const sha = await push();
    await send();
    await shop.release({ images: { api: 'api:other' } });
    await send();
    expect(host.statusOf(sha, PROD)).toBe(
      'running: Release 2 is being deployed',
    );
  });
});

describe("a workload's origin", () => {
  async function start(more: (url: string) => object) {
    const world = await onGitHub(url => ({ ...ON, ...more(url) }));
    const { host, shop, push } = world;
    host.repos.add('acme/web');
    const origin = `${host.url}/acme/web`;
    const source = await push(undefined, {
      'web.yaml': spec('web:0', { origin }),
    });
    await shop.finish('prod');
    const built = host.commit('web');
    await shop.release({
      images: { web: 'web:1' },
      originCommits: { web: built.slice(0, 8) },
    });
    return { ...world, source, built };
  }
  const open = (url: string, apps = ['sh*']) => ({
    allowedOrigins: [{ apps, repos: [`${url}/acme/*`] }],
  });

  it('gets the status, and its failure is not blamed on a commit that only comes along', async () => {
    const { host, shop, send, source, built } = await start(open);
    await send();
    await shop.finish('prod', 'Failed');
    await send();
    expect(host.statusOf(built, PROD)).toBe('failure: Release 2 failed');
    expect(host.reported.statuses.at(-1).repo).toBe('acme/web');
    expect(host.statusOf(source, PROD)).toBe('success: Release 1 was deployed');
  });

  it('hears nothing that was still waiting when the operator closed it', async () => {
    const { host, send, services } = await start(open);
    services.settings.gitReports.allowedOrigins.length = 0;
    await send();
    expect(host.requests.join()).toContain('acme/shop');
    expect(host.requests.join()).not.toContain('acme/web');
  });

  it.each([
    ['only allowed as a source', () => ({})],
    ['opened to another app', (url: string) => open(url, ['billing'])],
    [
      'skipped',
      (url: string) => ({ ...open(url), skipRepos: [`${url}/ACME/Web`] }),
    ],
  ])('hears nothing if it is %s', async (_, more) => {
    const { host, send } = await start(more);
    await send();
    expect(host.requests.join()).toContain('acme/shop');
    expect(host.requests.join()).not.toContain('acme/web');
  });
});

it('follows no redirect to another repo', async () => {
  const { host, push, send, warnings } = await onGitHub(ON);
  const sha = await push();
  const location = `${host.url}/api/v3/repos/other/shop/statuses/${sha}`;
  host.next.push(
    { status: 200, body: { sha } },
    { status: 307, headers: { location } },
  );
  await send();
  expect(host.requests.join()).not.toContain('other/shop');
  expect(warnings()).toEqual([
    expect.stringContaining('If the repo has moved'),
  ]);
});
