import { context, spec, stage, TestApp } from '../../__testUtils__/TestApp';
import { confirmRemoval } from '../promotion/confirmRemoval';
import { requestPromotion } from '../promotion/promote';
import { rollBack } from '../promotion/rollBack';
import { reject } from '../promotion/verdicts';

const by = 'user:default/ada';
let edits = 0;
const editEnv = (app: TestApp, image = 'api:1') =>
  app.push({ 'api.yaml': spec(image, { env: { EDIT: `${++edits}` } }) });
const promote = (app: TestApp, release?: number) =>
  app.decide(d => requestPromotion(d, 'prod', { by, release }));
const toProd = async (app: TestApp) => {
  await app.finish('dev');
  await promote(app);
  await app.finish('prod');
};
const goBack = async (app: TestApp) => {
  await app.decide(d => rollBack(d, 'prod', { by }));
  await app.finish('prod');
};
const refuse = (app: TestApp, release: number) =>
  app.decide(d => reject(d, release, { by, reason: 'leaks' }));
const imageOf = async (app: TestApp) => (await app.images()).api;

/** Release 1 runs in both stages, and release 2 of `api:2-bad` has started in dev. */
async function withBadRelease(pipelines?: object) {
  const app = await TestApp.create(pipelines);
  await app.push({ 'api.yaml': spec('api:1') });
  await toProd(app);
  await app.release({ images: { api: 'api:2-bad' } });
  return app;
}

describe('the next release', () => {
  it.each([
    ['a rollback', goBack],
    ['a rejection', (app: TestApp) => refuse(app, 2)],
  ])('takes the last good image after %s, and says so', async (_, setBack) => {
    const app = await withBadRelease();
    await toProd(app);
    await setBack(app);
    await editEnv(app);
    expect(await imageOf(app)).toBe('api:1');
    expect(await app.problems()).toEqual([
      expect.stringMatching(
        /^Workload api goes back to the image api:1, because api:2-bad was (rolled back|rejected) with release 2\..*--image api=api:2-bad$/,
      ),
    ]);
    await editEnv(app);
    expect(await imageOf(app)).toBe('api:1');
  });

  it('does so too if the file still names the bad one', async () => {
    const app = await withBadRelease();
    await editEnv(app, 'api:3-bad');
    await toProd(app);
    await goBack(app);
    await editEnv(app, 'api:3-bad');
    expect(await imageOf(app)).toBe('api:1');
    await editEnv(app, 'api:4');
    expect(await imageOf(app)).toBe('api:4');
  });

  it('takes the bad one when asked by name, and keeps it', async () => {
    const app = await withBadRelease();
    await refuse(app, 2);
    const again = () => app.release({ images: { api: 'api:2-bad' } });
    expect([(await again()).created, (await again()).created]).toEqual([
      true,
      false,
    ]);
    await editEnv(app);
    expect([await app.in('dev'), await imageOf(app)]).toEqual([4, 'api:2-bad']);
  });

  it('keeps an image that the rejected release did not bring', async () => {
    const app = await withBadRelease();
    await app.finish('dev');
    await editEnv(app);
    await refuse(app, 3);
    await editEnv(app);
    expect(await imageOf(app)).toBe('api:2-bad');
  });

  it('keeps an image that every stage has moved on with', async () => {
    const app = await withBadRelease();
    await app.finish('dev', 'Failed');
    await editEnv(app);
    await toProd(app);
    await refuse(app, 2);
    await editEnv(app);
    expect(await imageOf(app)).toBe('api:2-bad');
  });

  it('passes over an image that never succeeded', async () => {
    const app = await withBadRelease();
    await app.finish('dev', 'Failed');
    await app.release({ images: { api: 'api:3-bad' } });
    await refuse(app, 3);
    await editEnv(app);
    expect(await imageOf(app)).toBe('api:1');
  });

  it('does not take an image for good because a failed release had it too', async () => {
    const app = await withBadRelease();
    await app.finish('dev', 'Failed');
    await editEnv(app);
    await refuse(app, 3);
    await editEnv(app);
    expect(await imageOf(app)).toBe('api:1');
  });

  it('is refused if only dev was rolled back, and prod runs the image', async () => {
    const app = await withBadRelease();
    await toProd(app);
    await app.decide(d => rollBack(d, 'dev', { by }));
    await editEnv(app);
    expect(await app.problems()).toEqual([
      expect.stringContaining('but prod still runs it'),
    ]);
    await goBack(app);
    await app.push({});
    expect([await app.in('dev'), await imageOf(app)]).toEqual([3, 'api:1']);
  });

  it('is refused if there is no good image', async () => {
    const app = await TestApp.create();
    await app.push({ 'api.yaml': spec('api:1') });
    await refuse(app, 1);
    await editEnv(app);
    expect(await app.problems()).toEqual([
      expect.stringContaining('has no good image: api:1 was rejected'),
    ]);
    await app.release({ images: { api: 'api:1' } });
    expect(await app.in('dev')).toBe(2);
  });
});

describe('a release that already has the bad image', () => {
  it('goes on only by its number, and passes nothing on', async () => {
    const app = await withBadRelease();
    await toProd(app);
    await editEnv(app);
    await app.finish('dev');
    await goBack(app);
    expect((await app.stage('prod')).next).toEqual({
      reason: expect.stringContaining(
        'Release 3 has api:2-bad as the image of api, which was rolled back with release 2',
      ),
    });
    await editEnv(app);
    expect(await imageOf(app)).toBe('api:1');
    await promote(app, 3);
    expect(await app.in('prod')).toBe(3);
  });

  it('is not sent on by a rule', async () => {
    const app = await TestApp.create({
      default: { stages: [stage('dev'), stage('prod', { after: ['dev'] })] },
    });
    await app.push({ 'api.yaml': spec('api:1') });
    await app.finish('dev');
    await app.finish('prod');
    await app.release({ images: { api: 'api:2-bad' } });
    await app.finish('dev');
    await app.finish('prod');
    await editEnv(app);
    await app.decide(d => rollBack(d, 'prod', { by }));
    await app.finish('dev');
    expect(await app.in('prod')).toBe(1);
  });

  it('is stopped by the rejection if it has written nothing', async () => {
    const app = await withBadRelease();
    await editEnv(app);
    await refuse(app, 2);
    expect((await app.stage('dev')).rollout).toMatchObject({
      release: 3,
      state: 'Aborted',
      reason: expect.stringContaining('which was rejected with release 2'),
    });
  });

  it('is not what a rollback chooses', async () => {
    const app = await withBadRelease();
    await toProd(app);
    await editEnv(app);
    await toProd(app);
    await app.release({ images: { api: 'api:4' } });
    await toProd(app);
    await refuse(app, 2);
    await goBack(app);
    expect(await app.in('prod')).toBe(1);
  });
});

it('a rollback that was aborted is taken up again, and goes no further back', async () => {
  const app = await withBadRelease();
  await toProd(app);
  await app.release({ images: { api: 'api:3' } });
  await toProd(app);
  await app.decide(d => rollBack(d, 'prod', { by }));
  await app.finish('prod', 'Aborted');
  expect((await app.stage('prod')).rollback?.release).toBe(2);
  await goBack(app);
  expect((await app.stage('prod')).rollout).toMatchObject({
    release: 2,
    decision: { rolledBack: 3 },
  });
});

it('a rejection stops a rollout that has written nothing', async () => {
  const app = await withBadRelease();
  expect(await refuse(app, 2)).toHaveLength(1);
  expect((await app.stage('dev')).rollout).toMatchObject({
    state: 'Aborted',
    reason: `Rejected by ${by}: leaks`,
  });
});

describe("a commit that is not on the source's branch", () => {
  const unmerged = { commit: 'b'.repeat(40), images: { api: 'api:pr' } };

  it('is refused where no stage is open to it', async () => {
    const app = await withBadRelease();
    await expect(app.release(unmerged)).rejects.toThrow(
      "is not on the source's branch, and no stage of pipeline default takes such commits",
    );
    await app.release({ commit: TestApp.HEAD, images: { api: 'api:3' } });
    expect(await app.in('dev')).toBe(3);
  });

  it('enters only the open stages, and leaves nothing to the next release', async () => {
    const app = await TestApp.create({
      default: {
        stages: [
          stage('dev', { offBranchCommits: true }),
          stage('prod', { after: ['dev'] }),
        ],
      },
    });
    await app.push({ 'api.yaml': spec('api:1'), 'context.yaml': context() });
    app.files['trial.yaml'] = spec('trial:1');
    expect((await app.release(unmerged)).release.snapshot.offBranch).toBe(true);
    await app.finish('dev');
    expect([await app.in('dev'), await app.in('prod')]).toEqual([2, undefined]);
    await expect(promote(app, 2)).rejects.toThrow('prod takes no such commits');

    delete app.files['trial.yaml'];
    await editEnv(app);
    expect([await app.in('dev'), await imageOf(app)]).toEqual([3, 'api:1']);
  });

  describe('and has run in dev', () => {
    async function tried(files: object = {}) {
      const app = await TestApp.create({
        default: {
          stages: [
            stage('dev', { offBranchCommits: true }),
            stage('prod', { after: ['dev'], promotion: 'manual' }),
          ],
        },
      });
      await app.push({ 'api.yaml': spec('api:1'), 'web.yaml': spec('web:1') });
      await toProd(app);
      await app.release({ images: { api: 'api:2' } });
      await toProd(app);
      Object.assign(app.files, files);
      await app.release(unmerged);
      return app;
    }

    it("does not make the branch's image look bad when dev is rolled back to it", async () => {
      const app = await tried();
      await app.finish('dev');
      await app.release({ images: { web: 'web:4' } });
      await app.finish('dev');
      await app.decide(d => rollBack(d, 'dev', { by }));
      await editEnv(app);
      expect(await app.images()).toEqual({ api: 'api:2', web: 'web:1' });
    });

    it('confirms no removal for the branch', async () => {
      const app = await tried({ 'web.yaml': undefined });
      await app.decide(d => confirmRemoval(d, 3, { by }));
      await app.finish('dev');
      await editEnv(app);
      expect((await app.stage('dev')).waiting).toMatchObject([
        { release: 4, waitingFor: [{ kind: 'removal' }] },
      ]);
    });
  });
});
