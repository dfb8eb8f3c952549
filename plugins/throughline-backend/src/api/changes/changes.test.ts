import { sidesOfRollout } from '../../engine/changes/sides';
import {
  realGitea,
  standIn,
  WRITTEN_FROM,
  type World,
} from '../../gitHosts/history/__testUtils__/worlds';
import { listChanges } from '../../pullRequests/listChanges';
import { readDora } from '../../reporting/dora/readDora';
import { describeChanges } from '../../reporting/notifications/describeChanges';
import { firstHolder } from '../where/firstHolder';
import { HostedApp } from './__testUtils__/HostedApp';

const lines = (commits: any[]) =>
  commits
    .filter(({ isMerge }) => !isMerge)
    .map(
      ({ subject, author, pullRequest }) =>
        `${subject.replace(/ \(#\d+\)$/, '')} by ${author} in ${pullRequest?.number}`,
    )
    .sort();
const running = ({ release, stages }: any) => [
  release,
  ...stages.filter((stage: any) => stage.running).map(({ name }: any) => name),
];

describe.each([
  ['a real Gitea', realGitea],
  ['a stand-in for GitHub', () => standIn('github')],
  ['a stand-in for GitLab', () => standIn('gitlab')],
])('the commits on %s', (_, start) => {
  let world: World;
  const sha: Record<string, string> = {};

  beforeAll(async () => {
    world = await start();
    sha.ancient = await world.commit('main', 'Start', 'cy');
    sha.first = await world.commit('main', 'Add the spec', 'cy');
    sha.cart = await world.commit('cart', 'Add a cart\n\nRefs: SHOP-1', 'ana');
    await world.commit('cart', 'Test the cart', 'ana');
    sha.merged = await world.merge(
      await world.open('cart', 'Cart', 'ana'),
      'merge',
    );
    sha.draft = await world.commit('pay', 'Try to pay', 'bo');
    await world.commit('pay', 'Fix the sum', 'cy');
    sha.squashed = await world.merge(
      await world.open('pay', 'Pay by card for SHOP-2', 'bo'),
      'squash',
    );
    sha.unrebased = await world.commit('ship', 'Ship', 'bo');
    await world.commit('ship', 'Track', 'bo');
    sha.direct = await world.commit('main', 'Fix a typo', 'cy');
    sha.rebased = await world.merge(
      await world.open('ship', 'Shipping', 'bo'),
      'rebase',
    );
    sha.open = await world.commit('next', 'Not yet', 'ana');
    await world.open('next', 'Later', 'ana');
  });
  afterAll(() => world.stop());
  afterEach(() => jest.restoreAllMocks());

  /** Four releases in dev, of which prod runs the first. */
  async function shop(prod = {}) {
    const app = await HostedApp.create(world, prod);
    for (const name of ['first', 'merged', 'squashed', 'rebased'])
      await app.release(sha[name]);
    return app;
  }

  const BROUGHT = [
    'Add a cart by ana in 1',
    'Fix a typo by cy in undefined',
    'Pay by card for SHOP-2 by bo in 2',
    'Ship by bo in 3',
    'Test the cart by ana in 1',
    'Track by bo in 3',
  ];

  it('lists what a promotion brings and a rollback takes away, with the host down', async () => {
    const app = await shop();
    await app.promote(1);
    await app.readInBackground();
    app.isCutOff = true;

    const forward = await app.list({ stage: 'prod' });
    expect(forward).toMatchObject({ from: 1, to: 4, total: 7, notes: [] });
    expect(lines(forward.commits)).toEqual(BROUGHT);
    const commitOf = (id: string) =>
      forward.commits.find((commit: any) => commit.sha === id);
    expect(commitOf(sha.merged)).toMatchObject({
      isMerge: true,
      author: 'ana',
    });
    expect(commitOf(sha.cart).tickets).toEqual([
      { id: 'SHOP-1', url: 'https://t.example/SHOP-1' },
    ]);
    expect(commitOf(sha.squashed)).toMatchObject({
      repo: world.url,
      url: expect.stringMatching(`^${world.url}/.*commit/${sha.squashed}$`),
      coAuthors: ['cy'],
      tickets: [{ id: 'SHOP-2' }],
      pullRequest: { number: 2, title: 'Pay by card for SHOP-2', author: 'bo' },
    });
    expect(JSON.stringify(forward)).not.toContain('@example.com');

    await app.promote(4);
    const back = await app.list({ stage: 'prod', to: 1 });
    expect(back.commits).toEqual([]);
    expect(lines(back.removed)).toEqual(BROUGHT);
    await app.rollBack();
    const { rollout } = await app.test.stage('prod');
    expect(await app.list({ rollout: rollout!.id })).toEqual(back);
    expect(app.logger.error).not.toHaveBeenCalled();
  });

  it('asks the host for what was never read, and words it for notices and pull requests', async () => {
    const app = await shop();
    await app.promote(1);
    await app.promote(4);
    const { store } = app.test;
    const rollout = await store.rollouts.newest({ app: 'shop', stage: 'prod' });

    const list = await app.changes.read(
      await sidesOfRollout(store, rollout!),
      60_000,
    );

    expect(describeChanges(list).sort()).toEqual(
      [
        'It brings:',
        '• #3 Shipping (bo)',
        `• ${sha.direct.slice(0, 7)} Fix a typo (cy)`,
        '• #2 Pay by card for SHOP-2 (bo) https://t.example/SHOP-2',
        '• #1 Cart (ana) https://t.example/SHOP-1',
      ].sort(),
    );
    expect(listChanges(list, world.url)).toEqual([
      'Compared with release 1, it brings:',
      expect.stringMatching(
        /^- \[#1\]\(\S+\/1\) `Cart` by `ana`, \[`SHOP-1`\]\(https:\/\/t.example\/SHOP-1\)$/m,
      ),
    ]);
    expect(listChanges(list, `${world.url}-docs`)).toEqual([]);
  });

  it('finds a commit or a pull request, after squashes and rollbacks too', async () => {
    const app = await shop();
    await app.promote(2);
    await app.promote(3);
    await app.readInBackground();
    app.isCutOff = true;

    for (const [sought, expected] of [
      [sha.cart.slice(0, 7), [2, 'dev', 'prod']],
      ['#1', [2, 'dev', 'prod']],
      [sha.draft, [3, 'dev', 'prod']],
      [`${world.url}/pulls/2`, [3, 'dev', 'prod']],
      [sha.direct, [4, 'dev']],
      [sha.unrebased, [4, 'dev']],
    ] as const)
      expect([sought, running(await app.where(sought))]).toEqual([
        sought,
        expected,
      ]);
    const since = async (sought: string) =>
      (await app.where(sought)).stages[1].since;
    expect((await since('#1')) < (await since('#2'))).toBe(true);
    expect(await app.where(sha.draft)).toMatchObject({
      subject: 'Try to pay',
      mergedAs: sha.squashed,
      pullRequest: { number: 2 },
    });
    expect(
      await firstHolder(app.services, await app.test.app(), sha.draft),
    ).toBe(3);

    await app.rollBack();
    expect((await app.where(sha.draft)).stages[1]).toEqual({
      name: 'prod',
      release: 2,
      running: false,
      reason: 'Release 3 holds it, and was rolled back',
    });
    await expect(app.where(sha.ancient)).rejects.toMatchObject({
      name: 'ServiceUnavailableError',
    });

    app.isCutOff = false;
    expect(running(await app.where(sha.ancient))).toEqual([1, 'dev', 'prod']);
    expect(running(await app.where(sha.open))).toEqual([undefined]);
    expect((await app.where('#4')).pullRequest.state).toBe('open');
    for (const missing of ['#99', 'abcdef0'])
      await expect(app.where(missing)).rejects.toThrow(/^There is no /);
  });

  it('finds a commit among releases whose commits were never read', async () => {
    const app = await shop();
    await app.promote(2);

    expect(running(await app.where(sha.cart))).toEqual([2, 'dev', 'prod']);
    expect(running(await app.where('#2'))).toEqual([3, 'dev']);
  });

  it('searches all the apps that the caller may read', async () => {
    const app = await shop();
    await app.readInBackground();
    const releases = async (...args: [string, boolean?]) =>
      (await app.whereInFleet(...args)).items.map(
        ({ found }: any) => found.release,
      );

    expect(await releases(sha.draft.slice(0, 8))).toEqual([3]);
    expect(await releases('#1')).toEqual([2]);
    expect(await releases(`${world.url}/commit/${sha.ancient}`)).toEqual([1]);
    expect(await releases(sha.draft, false)).toEqual([]);
  });

  it('starts the lead time at the commits', async () => {
    const app = await shop();
    await app.promote(1);
    await app.promote(3);
    await app.readInBackground();
    const now = app.services.clock.now();
    const retention = { count: 100, ageMs: 1e12 };

    const { stages } = await readDora({ ...app.services, retention }, 'shop', {
      days: 1,
      now,
    });

    // Prod got the second to the sixth commit, two of them squashed, and the fourth is the median.
    const written = WRITTEN_FROM + 3 * 3_600_000;
    expect(stages[1].leadTimeSeconds).toBeCloseTo((now - written) / 1000, -1);
  });

  it('takes no approval from an author, even of a squashed commit', async () => {
    const app = await shop({
      approvals: { groups: ['payments'], excludeAuthors: true },
    });
    await app.ask(2);
    await expect(app.approve('cy', 2)).rejects.toThrow(/"Add the spec"/);
    await app.approve('bo', 2);
    await app.test.finish('prod');

    await app.ask(3);
    for (const author of ['bo', 'cy'])
      await expect(app.approve(author, 3)).rejects.toThrow(
        `You had a hand in commit ${sha.squashed.slice(0, 7)}`,
      );
    await app.approve('ana', 3);
    expect(await app.test.in('prod')).toBe(3);
  });
});
