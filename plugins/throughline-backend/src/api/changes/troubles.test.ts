import {
  standIn,
  WRITTEN_FROM,
} from '../../gitHosts/history/__testUtils__/worlds';
import { HostedApp } from './__testUtils__/HostedApp';

const NO_AUTHORS = {
  approvals: { groups: ['payments'], excludeAuthors: true },
};

describe.each(['github', 'gitlab'] as const)(
  'with a stand-in for %s',
  product => {
    let world: Awaited<ReturnType<typeof standIn>>;

    beforeEach(async () => {
      world = await standIn(product);
    });
    afterEach(async () => {
      jest.restoreAllMocks();
      await world.stop();
    });

    const waitOf = async (app: HostedApp) =>
      JSON.stringify(await app.test.stage('prod'));

    it('lists the newest of too many commits, says so, and still finds an older one', async () => {
      const app = await HostedApp.create(world);
      await app.release(await world.commit('main', 'First', 'ana'));
      const shas: string[] = [];
      for (let count = 1; count <= 1_250; count++)
        shas.push(await world.commit('main', `Commit ${count}`, 'ana'));
      await app.release(shas.at(-1)!);

      await app.readInBackground();

      expect(world.host.requests.length).toBeLessThan(125);
      const { commits, total, notes } = await app.list({});
      expect([commits.length, commits[0].subject, total]).toEqual([
        250,
        'Commit 1250',
        1_000,
      ]);
      expect(notes).toEqual([
        expect.stringMatching(/^More than 1,000 commits/),
      ]);
      expect((await app.where(shas[0])).release).toBe(2);
    });

    it('rolls out while the host is down, and lists the commits once it is back', async () => {
      const app = await HostedApp.create(world);
      app.isCutOff = true;
      await app.promote(
        await app.release(await world.commit('main', 'First', 'ana')),
      );
      await app.release(await world.commit('main', 'Second', 'ana'));
      await app.readInBackground();

      expect(await app.list({ stage: 'prod' })).toMatchObject({
        commits: [],
        pending: true,
        notes: [expect.any(String), 'The host is down.'],
      });

      app.isCutOff = false;
      await app.readInBackground();
      app.isCutOff = true;
      expect(await app.list({ stage: 'prod' })).toMatchObject({
        commits: [{ subject: 'Second' }],
        notes: [],
      });
    });

    it("keeps an approval until the authors are known, and then counts only a stranger's", async () => {
      const app = await HostedApp.create(world, NO_AUTHORS);
      app.isCutOff = true;
      await app.ask(
        await app.release(await world.commit('main', 'First', 'ana')),
      );

      await app.approve('ana', 1);
      expect(await waitOf(app)).toContain(
        'counts only once all of its authors are known',
      );
      app.isCutOff = false;
      await app.readInBackground();
      expect(await waitOf(app)).toContain(
        'The approval of user:default/ana does not count',
      );
      expect(await app.test.in('prod')).toBeUndefined();

      await app.approve('bo', 1);
      expect(await app.test.in('prod')).toBe(1);
    });

    it('starts by itself when the host is back, if the approver wrote nothing', async () => {
      const app = await HostedApp.create(world, NO_AUTHORS);
      app.isCutOff = true;
      await app.ask(
        await app.release(await world.commit('main', 'First', 'ana')),
      );
      await app.approve('bo', 1);
      await app.readInBackground();
      expect(await app.test.in('prod')).toBeUndefined();

      app.isCutOff = false;
      await app.readInBackground();

      expect(await app.test.in('prod')).toBe(1);
    });

    it("stops counting an approval when a rollback makes the release bring the approver's commit again", async () => {
      const app = await HostedApp.create(world, NO_AUTHORS);
      for (const [id, by] of [
        [1, 'ana'],
        [2, 'bo'],
      ] as const) {
        await app.ask(
          await app.release(await world.commit('main', 'Work', by)),
        );
        await app.approve('cy', id);
        await app.test.finish('prod');
      }
      await app.release(await world.commit('main', 'More', 'ana'));
      await app.approve('bo', 3);
      await app.readInBackground();

      await app.rollBack();
      await app.ask(3);

      expect(await app.test.in('prod')).toBe(1);
      expect(await waitOf(app)).toContain(
        'The approval of user:default/bo does not count',
      );
    });

    it('lists commits without the right to read pull requests, names it, and makes up for it later', async () => {
      const app = await HostedApp.create(world);
      world.host.hidesPullRequests = true;
      await world.commit('cart', 'Add a cart', 'ana');
      await app.release(
        await world.merge(await world.open('cart', 'Cart', 'ana'), 'squash'),
      );
      await app.readInBackground();

      expect(await app.list({})).toMatchObject({
        commits: [{ subject: 'Cart (#1)', pullRequest: undefined }],
        notes: [expect.stringMatching(/Pull requests: read|read_api/)],
      });

      world.host.hidesPullRequests = false;
      await app.readInBackground();
      expect(await app.list({})).toMatchObject({
        commits: [{ pullRequest: { number: 1 } }],
        notes: [],
      });
      expect((await app.whereInFleet('#1')).items).toHaveLength(1);
    });

    it('lists both sides of a release that is not on the same line', async () => {
      const app = await HostedApp.create(world);
      const head = await world.commit('main', 'First', 'ana');
      const fix = await world.commit('fix', 'Hotfix', 'bo');
      const more = await world.commit('main', 'More', 'ana');
      await app.release(head, { originCommits: { shop: fix.slice(0, 8) } });
      await app.release(head, { originCommits: { shop: more } });

      expect(await app.list({})).toMatchObject({
        commits: [{ subject: 'More', workloads: ['shop'] }],
        removed: [{ subject: 'Hotfix', workloads: ['shop'] }],
      });
      expect(await app.where(fix)).toMatchObject({
        release: 1,
        stages: [{ running: false }, { running: false }],
      });
    });

    it("says which workload's image is older than a commit that its source has", async () => {
      const app = await HostedApp.create(world);
      const built = await world.commit('main', 'First', 'ana');
      const head = await world.commit('main', 'Second', 'ana');
      await app.release(head, { originCommits: { shop: built } });

      expect((await app.where(head)).stages[0]).toMatchObject({
        running: true,
        lacking: ['shop'],
      });
    });

    it('reads no origin that the operator has not allowed, and no approval counts then', async () => {
      const app = await HostedApp.create(world, NO_AUTHORS);
      const origin = `${world.host.url}/acme/secret`;
      app.test.files['shop.yaml'] = {
        version: 3,
        image: 'shop:0',
        ingress: [],
        origin,
      };
      await app.release(await world.commit('main', 'First', 'ana'), {
        originCommits: { shop: 'b'.repeat(40) },
      });
      await app.ask(1);
      await app.approve('bo', 1);
      await app.readInBackground();

      expect((await app.list({})).notes).toEqual([
        `The commits of ${origin} are not read, because it is not in throughline.allowedSources.`,
      ]);
      await expect(app.where(`${origin}/pull/1`)).rejects.toThrow(
        /is not made from/,
      );
      expect(world.host.requests.join()).not.toContain('secret');
      expect(await app.test.in('prod')).toBeUndefined();
    });

    it('counts no approval while a limit hides the authors of pull requests', async () => {
      const app = await HostedApp.create(world, NO_AUTHORS);
      await app.release(await world.commit('main', 'First', 'cy'));
      await world.commit('cart', 'Add a cart', 'cy');
      let head = await world.merge(
        await world.open('cart', 'Cart', 'ana'),
        'merge',
      );
      for (let count = 0; count < 100; count++)
        head = await world.commit('main', `Commit ${count}`, 'cy');
      await app.ask(await app.release(head));

      await app.approve('ana', 2);

      expect(await app.test.in('prod')).toBeUndefined();
      expect(await waitOf(app)).toContain('looked up for 100 commits');
    });

    it('says when a squash has more commits than are read', async () => {
      const app = await HostedApp.create(world);
      for (let count = 0; count < 251; count++)
        await world.commit('cart', `Commit ${count}`, 'cy');
      await app.release(
        await world.merge(await world.open('cart', 'Cart', 'ana'), 'squash'),
      );

      expect((await app.list({})).notes).toEqual([
        expect.stringMatching(/^Only 250 commits of /),
      ]);
    });

    it("takes no approval from a squashed commit's co-author, in a repo that was renamed", async () => {
      const app = await HostedApp.create(world, NO_AUTHORS);
      world.host.fullName = 'acme/store';
      const message = 'Add a cart\n\nCo-authored-by: B <bo@example.com>';
      await world.commit('cart', message, 'ana');
      await app.release(
        await world.merge(await world.open('cart', 'Cart', 'ana'), 'squash'),
      );

      await expect(app.approve('bo', 1)).rejects.toThrow(/had a hand in/);
    });

    it('counts an approval of a commit that was just pushed once its pull request has been asked for again', async () => {
      const app = await HostedApp.create(world, NO_AUTHORS);
      const date = new Date(app.services.clock.now()).toISOString();
      const facts = { message: 'First', by: 'ana', date };
      await app.ask(await app.release(world.host.write('main', facts)));

      await app.approve('bo', 1);
      expect(await waitOf(app)).toContain('has only just been pushed');
      expect(await app.test.in('prod')).toBeUndefined();

      await app.readInBackground();
      expect(await app.test.in('prod')).toBe(1);
    });

    it('does not take a commit that was released before its merge for a squashed one', async () => {
      const app = await HostedApp.create(world);
      const early = await world.commit('cart', 'Add a cart', 'ana');
      await app.release(await world.commit('cart', 'Test the cart', 'ana'));
      await app.release(
        await world.merge(await world.open('cart', 'Cart', 'ana'), 'merge'),
      );
      await app.readInBackground();

      const { release, mergedAs } = await app.where(early);

      expect([release, mergedAs]).toEqual([1, undefined]);
    });

    it('times each piece of work once, though it is squashed and merged, or comes back', async () => {
      const app = await HostedApp.create(world);
      const first = await world.commit('main', 'First', 'ana');
      await world.commit('cart', 'Add a cart', 'ana');
      const number = await world.open('cart', 'Cart', 'ana');
      const merged =
        product === 'gitlab'
          ? world.host.squashAndMerge(number)
          : await world.merge(number, 'squash');
      for (const commit of [first, merged, first, merged])
        await app.release(commit);
      await app.readInBackground();

      expect(await app.test.store.releaseCommits.timesOf(['shop'])).toEqual([
        { app: 'shop', release: 1, authoredAt: WRITTEN_FROM },
        { app: 'shop', release: 2, authoredAt: WRITTEN_FROM + 3_600_000 },
      ]);
    });

    it('asks about few of many releases whose commits were never read', async () => {
      const app = await HostedApp.create(world);
      const first = await world.commit('main', 'First', 'ana');
      for (let count = 0; count < 25; count++)
        await app.release(await world.commit('main', `No. ${count}`, 'ana'));

      const { release, stages } = await app.where(first);

      expect(release).toBe(1);
      expect(stages[0]).toMatchObject({ running: true, since: undefined });
      expect(world.host.requests.length).toBeLessThan(30);
    });

    it('says that a source in a folder has no commits to list', async () => {
      const app = await HostedApp.create({
        ...world,
        folderUrl: 'https://elsewhere.example/shop',
      });
      await app.release('a'.repeat(40));

      expect(await app.list({})).toMatchObject({
        commits: [],
        untracked: true,
      });
      await expect(app.where('#1')).rejects.toThrow(
        /its history cannot be searched/,
      );
    });

    it("keeps a committer's text short and on one line", async () => {
      const app = await HostedApp.create(world);
      const message = `\u001b[2Jhi\r${'🙂'.repeat(5_000)}`;
      await app.release(await world.commit('main', message, 'ana'));

      const [{ subject }] = (await app.list({})).commits;

      expect(subject).toBe(`[2Jhi ${'🙂'.repeat(193)}…`);
    });
  },
);
