import { waitFor } from '@throughline/local-stack';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from './harness/cli';
import { context, spec, task } from './harness/documents';
import { TestPortal } from './harness/portal';

const SOAK_MS = 4000;
const tomorrow = new Date(Date.now() + 36 * 3_600_000)
  .toLocaleDateString('en', { weekday: 'short', timeZone: 'Asia/Tokyo' })
  .toLowerCase();
const frozen = (until: number) => [
  {
    from: '2020-01-01',
    until: new Date(until).toISOString(),
    timeZone: 'UTC',
    reason: 'Stocktaking',
  },
];
/** What the operator has added to the settings since the start. */
let apps = {};

// The test backend's permission policy lets users promote only to stages named dev and hardening.
const portal: TestPortal = new TestPortal({
  postgres: true,
  config: () => {
    // They share their namespaces with the default pipeline, so they cannot be open to all.
    const owners = ['payments'];
    const two = (policy: object) => ({
      owners,
      stages: [
        portal.stage('dev'),
        portal.stage('hardening', { after: ['dev'], ...policy }),
      ],
    });
    const approvals = { groups: ['reliability'], count: 2 };
    return {
      throughline: {
        apps,
        pipelines: {
          graph: {
            stages: [
              portal.stage('eu'),
              portal.stage('us', { promotion: 'manual' }),
              portal.stage('either', { after: { any: ['eu', 'us'] } }),
              portal.stage('both', { after: { all: ['eu', 'us'] } }),
            ],
          },
          private: { owners: ['search'], stages: [portal.stage('dev')] },
          soaked: two({ soak: { milliseconds: SOAK_MS } }),
          approved: two({ promotion: 'manual', approvals }),
          reviewed: two({ approvals: { groups: ['{{ owner }}'] } }),
          manual: two({ promotion: 'manual' }),
          shut: two({
            soak: '1h',
            approvals,
            windows: [{ days: [tomorrow], timeZone: 'Asia/Tokyo' }],
          }),
          guarded: {
            owners,
            stages: [portal.stage('dev', { autoRollback: true })],
          },
        },
      },
    };
  },
});
const { api } = portal;
const users: Record<string, typeof api> = {};
const ref = (user: string) => `user:default/${user}`;

const addApp = (
  app: string,
  pipeline: string,
  lists = {},
  tasks: object[] = [],
) =>
  portal.addApp(app, {
    'context.yaml': [context(app, { pipeline, ...lists }), ...tasks],
    'api.yaml': spec('1', { replicas: { minimum: 1, maximum: 1 } }),
  });
async function release(app: string, tag: string, client = api) {
  const { id } = (
    await client.createRelease(app, {
      images: { api: `registry.example.com/app:${tag}` },
    })
  ).release;
  await portal.rollout(app, 'dev', id);
  return id;
}
const outlook = async (app: string, id: number, stage: string) =>
  (await api.getRelease(app, id)).stages.find(({ name }) => name === stage)!;
const waitKinds = async (app: string, id: number, stage: string) =>
  (await outlook(app, id, stage)).waitingFor?.map(({ kind }) => kind);
const stageOf = async (app: string, stage: string) =>
  (await api.getStatus(app)).stages.find(({ name }) => name === stage)!;
const history = async (app: string, stage: string) =>
  (await api.listRollouts(app, { stage })).items
    .reverse()
    .map(rollout => `${rollout.release} ${rollout.decision?.kind}`);
const rootSpan = async (app: string, rollout: string) =>
  (await api.getTrace(app, rollout)).rollouts[0].spans[0];
const refused = (call: Promise<unknown>) =>
  call.then(
    () => 'not refused',
    error => `${error.statusCode} ${error.cause.message}`,
  );
const audited = (...parts: string[]) =>
  waitFor(`an audit event with ${parts.join(', ')}`, async () =>
    portal
      .log()
      .split('\n')
      .find(line =>
        [...parts, 'isAuditEvent'].every(part => line.includes(part)),
      ),
  );

beforeAll(async () => {
  portal.writeOrg(
    {
      asker: ['payments', 'sre'],
      first: ['payments', 'sre'],
      second: ['payments', 'reliability'],
      outsider: ['payments'],
    },
    { reliability: undefined, sre: 'reliability' },
  );
  await portal.start();
  for (const user of ['asker', 'first', 'second', 'outsider'])
    users[user] = portal.clientWith(await portal.signIn(user));
}, 200_000);
afterAll(() => portal.stop());

describe('side by side', () => {
  it.concurrent(
    'a release enters after any of some stages, or after all',
    async () => {
      await addApp('graph', 'graph');
      await portal.rollout('graph', 'either', 1);
      expect(await outlook('graph', 1, 'both')).toMatchObject({
        outlook: 'waiting',
        reason: 'Waiting for us',
        waitingFor: [{ kind: 'upstream' }],
      });
      expect(await waitKinds('graph', 1, 'us')).toEqual(['request']);

      await api.requestPromotion('graph', 'us');
      const both = await portal.rollout('graph', 'both', 1);
      expect((await rootSpan('graph', both.id)).links).toHaveLength(2);
      expect(await history('graph', 'either')).toEqual(['1 automatic']);
    },
  );

  it.concurrent("a pipeline refuses another owner's app", async () => {
    await addApp('intruder', 'private');
    expect(await refused(api.createRelease('intruder', {}))).toMatch(
      /^400 .*only for apps of group:default\/search, and this one belongs to group:default\/payments/s,
    );
  });

  it.concurrent(
    'a release soaks for the whole time, and one that is replaced before that never goes on',
    async () => {
      await addApp('soaker', 'soaked');
      const dev = await portal.rollout('soaker', 'dev', 1);
      const hardening = await portal.rollout('soaker', 'hardening', 1);
      expect(
        Date.parse(hardening.createdAt) - Date.parse(dev.finishedAt!),
      ).toBeGreaterThanOrEqual(SOAK_MS);
      expect(hardening.decision).toMatchObject({
        kind: 'automatic',
        waits: [{ kind: 'soak' }],
      });

      await addApp('hasty', 'shut');
      const passed = await portal.rollout('hasty', 'dev', 1);
      expect((await outlook('hasty', 1, 'hardening')).waitingFor).toMatchObject(
        [
          {
            kind: 'soak',
            until: new Date(
              Date.parse(passed.finishedAt!) + 3_600_000,
            ).toISOString(),
          },
          { kind: 'approval' },
          {
            kind: 'window',
            message: expect.stringMatching(/00:00 Asia\/Tokyo$/),
          },
        ],
      );
      await release('hasty', '2');
      expect(await outlook('hasty', 1, 'hardening')).toMatchObject({
        outlook: 'stopped',
        reason: 'Release 1 left dev before it had soaked for 1 hour',
      });
      await portal.events('hasty', /Release 1 no longer waits/);
      expect((await stageOf('hasty', 'hardening')).waiting).toMatchObject([
        { release: 2 },
      ]);
    },
  );

  it.concurrent(
    'a promotion waits for two of the group, and never for the one who asked',
    async () => {
      await addApp('signed', 'approved');
      await portal.rollout('signed', 'dev', 1);
      const { next, waiting } = await stageOf('signed', 'hardening');
      expect(next.waitingFor).toMatchObject([
        {
          kind: 'approval',
          message: expect.stringMatching(
            /approval by group:default\/reliability: 0 of 2/,
          ),
        },
      ]);
      expect(waiting).toBeUndefined();

      // Given before asking, it must stop counting.
      await users.asker.approve('signed', 'hardening', { release: 1 });
      expect(
        await users.asker.requestPromotion('signed', 'hardening', {
          reason: 'Ticket 12',
        }),
      ).toMatchObject({
        pending: { requestedBy: ref('asker'), approvals: [] },
      });
      expect(await refused(users.asker.approve('signed', 'hardening'))).toMatch(
        /^403 You asked for release 1/,
      );
      expect(
        await refused(users.outsider.approve('signed', 'hardening')),
      ).toMatch(/^403 Only a user in group:default\/reliability/);
      expect(await refused(api.approve('signed', 'hardening'))).toMatch(
        /^403 Only a user/,
      );
      await users.first.approve('signed', 'hardening', {
        reason: 'Read the diff',
      });
      expect(
        (await users.first.approve('signed', 'hardening')).pending?.approvals,
      ).toHaveLength(1);
      expect((await users.second.approve('signed', 'hardening')).created).toBe(
        true,
      );

      const rollout = await portal.rollout('signed', 'hardening', 1);
      expect((await rootSpan('signed', rollout.id)).attributes).toMatchObject({
        'throughline.promoted_by': ref('asker'),
        'throughline.promotion.reason': 'Ticket 12',
        'throughline.promotion.requested_at': rollout.decision!.requestedAt,
        'throughline.promotion.approved_by': `${ref('first')},${ref('second')}`,
        'throughline.promotion.approvals':
          expect.stringContaining('Read the diff'),
      });
      await audited('rollout-start', rollout.id, 'Ticket 12', ref('second'));
      await audited('"approve"', ref('outsider'), 'failed');
    },
  );

  it.concurrent(
    'an older release that is approved late does not overtake a newer one',
    async () => {
      await addApp('queue', 'reviewed');
      await portal.rollout('queue', 'dev', 1);
      await release('queue', '2', users.asker);
      await release('queue', '3');
      expect(await refused(users.first.approve('queue', 'hardening'))).toMatch(
        /^409 Releases 3, 2, 1 wait/,
      );
      expect(
        await refused(
          users.asker.approve('queue', 'hardening', { release: 2 }),
        ),
      ).toMatch(/^403 You asked/);

      await users.first.approve('queue', 'hardening', { release: 2 });
      expect(
        await refused(
          users.first.approve('queue', 'hardening', { release: 1 }),
        ),
      ).toMatch(/^409 hardening has had release 2 since/);
      expect(await outlook('queue', 1, 'hardening')).toMatchObject({
        outlook: 'stopped',
        reason: 'Release 2 reached hardening first',
      });

      await api.withdrawPromotion('queue', 'hardening');
      expect(await waitKinds('queue', 3, 'hardening')).toEqual([
        'request',
        'approval',
      ]);
      expect(await history('queue', 'hardening')).toEqual(['2 automatic']);
    },
  );

  it.concurrent(
    'simultaneous promotions give one rollout, and one from a stale page is refused',
    async () => {
      await addApp('race', 'manual');
      await portal.rollout('race', 'dev', 1);
      const replies = await Promise.all(
        Array.from({ length: 8 }, () =>
          api.requestPromotion('race', 'hardening'),
        ),
      );
      expect(replies.filter(({ created }) => created)).toHaveLength(1);
      expect(new Set(replies.map(({ rollout }) => rollout!.id)).size).toBe(1);

      await release('race', '2');
      await release('race', '3');
      await api.requestPromotion('race', 'hardening');
      expect(
        await refused(
          api.requestPromotion('race', 'hardening', {
            release: 2,
            rollout: replies[0].rollout!.id,
          }),
        ),
      ).toMatch(/^409 hardening has had release 3 since you looked/);
      expect(await history('race', 'hardening')).toEqual([
        '1 manual',
        '3 manual',
      ]);
    },
  );

  it.concurrent(
    'a rejected release goes nowhere, until it is reinstated',
    async () => {
      await addApp('veto', 'approved');
      await portal.rollout('veto', 'dev', 1);
      await release('veto', '2');
      await api.requestPromotion('veto', 'hardening');
      const { release: rejected, stages } = await users.first.reject(
        'veto',
        2,
        { reason: 'Leaks' },
      );
      expect(rejected.rejected).toMatchObject({
        by: ref('first'),
        reason: 'Leaks',
      });
      expect(stages[1]).toMatchObject({
        outlook: 'stopped',
        reason: `Release 2 was rejected by ${ref('first')} (Leaks)`,
      });

      const { next, waiting } = await stageOf('veto', 'hardening');
      expect([next.release, waiting]).toEqual([1, undefined]);
      expect(
        await refused(
          api.requestPromotion('veto', 'hardening', { release: 2 }),
        ),
      ).toMatch(/^409 Release 2 was rejected/);
      expect(
        await refused(api.bypass('veto', 'hardening', { reason: 'Now' })),
      ).toMatch(/^409 Release 2 was rejected/);
      expect(await refused(api.redeploy('veto', 'dev'))).toMatch(
        /^409 Release 2 was rejected/,
      );

      await api.reinstate('veto', 2);
      expect((await stageOf('veto', 'hardening')).next.release).toBe(2);
    },
  );

  it.concurrent(
    'a hotfix passes every wait for a reason, and a rollback passes them and the pre-tasks',
    async () => {
      const runs = join(portal.dir, 'migrations');
      await addApp('urgent', 'shut', { preDeploymentTasks: ['migrate'] }, [
        task('migrate', `echo run >> ${runs}`, { stages: ['hardening'] }),
      ]);
      await portal.rollout('urgent', 'dev', 1);
      expect(
        await refused(api.bypass('urgent', 'hardening', { reason: ' ' })),
      ).toMatch(/^400 A bypass needs a reason/);
      await api.bypass('urgent', 'hardening', { reason: 'Checkout is down' });
      const hotfix = await portal.rollout('urgent', 'hardening', 1);
      expect((await rootSpan('urgent', hotfix.id)).attributes).toMatchObject({
        'throughline.promotion.kind': 'bypass',
        'throughline.promotion.bypassed': 'soak,approval,window',
        'throughline.promotion.reason': 'Checkout is down',
      });
      await audited('"bypass"', 'high', 'Checkout is down', 'succeeded');
      expect(await refused(api.redeploy('urgent', 'hardening'))).toMatch(
        /^409 .*Outside the promotion windows/,
      );
      expect(await refused(api.rollBack('urgent', 'hardening'))).toMatch(
        /^409 There is nothing to go back to/,
      );

      await release('urgent', '2');
      await api.bypass('urgent', 'hardening', { reason: 'Still down' });
      await portal.rollout('urgent', 'hardening', 2);
      const twice = await Promise.all([
        api.rollBack('urgent', 'hardening', { reason: 'Worse' }),
        api.rollBack('urgent', 'hardening'),
      ]);
      expect(twice.filter(({ created }) => created)).toHaveLength(1);
      const back = await portal.nth('urgent', 'hardening', 3);
      expect(back).toMatchObject({
        release: 1,
        state: 'Succeeded',
        decision: { kind: 'rollback', rolledBack: 2 },
      });
      expect(readFileSync(runs, 'utf8')).toBe('run\nrun\n');
      expect((await portal.checks('urgent', back.id))[0]).toMatchObject({
        state: 'Skipped',
        reason: 'not run: this is a rollback',
      });
      expect(
        await (
          await portal.enter('urgent', 'hardening')
        ).get('deployment', 'api'),
      ).toMatchObject({
        spec: {
          template: {
            spec: { containers: [{ image: 'registry.example.com/app:1' }] },
          },
        },
      });
    },
  );

  it.concurrent(
    'a release that was rolled back comes back by no rule, and goes on to no later stage',
    async () => {
      await addApp('undone', 'default');
      await portal.rollout('undone', 'hardening', 1);
      await release('undone', '2');
      await portal.rollout('undone', 'hardening', 2);
      await api.rollBack('undone', 'hardening');
      await portal.nth('undone', 'hardening', 3);
      await api.redeploy('undone', 'dev');
      await portal.nth('undone', 'dev', 3);

      expect((await api.requestPromotion('undone', 'hardening')).created).toBe(
        false,
      );
      expect((await stageOf('undone', 'prod')).next.release).toBe(1);
      expect(
        await refused(api.requestPromotion('undone', 'prod', { release: 2 })),
      ).toMatch(/^409 Release 2 was rolled back in hardening/);
      await release('undone', '3');
      await portal.rollout('undone', 'hardening', 3);
      expect(await history('undone', 'hardening')).toEqual([
        '1 automatic',
        '2 automatic',
        '1 rollback',
        '3 automatic',
      ]);
      expect((await stageOf('undone', 'hardening')).rollback?.release).toBe(1);
    },
  );

  it.concurrent(
    'a stage rolls back on its own after a failed post-check, but not after a failed pre-check',
    async () => {
      const failsOn = (name: string) =>
        task(
          name,
          `case "$THROUGHLINE_CONTEXT" in *fail-${name}*) exit 1;; esac`,
          { retries: 0 },
        );
      await addApp(
        'careful',
        'guarded',
        { preDeploymentTasks: ['before'], postDeploymentTasks: ['after'] },
        [failsOn('before'), failsOn('after')],
      );
      await portal.rollout('careful', 'dev', 1);
      await api.createRelease('careful', { metadata: { mode: 'fail-before' } });
      expect((await portal.rollout('careful', 'dev', 2)).state).toBe('Failed');
      await api.createRelease('careful', {
        images: { api: 'registry.example.com/app:3' },
        metadata: { mode: 'fail-after' },
      });

      const back = await portal.nth('careful', 'dev', 4);
      expect(back).toMatchObject({
        state: 'Succeeded',
        decision: {
          reason: expect.stringMatching(
            /^Release 3 failed. Post-task after failed/,
          ),
        },
      });
      expect(back.promotedBy).toBeUndefined();
      await release('careful', '4');
      expect(await history('careful', 'dev')).toEqual([
        '1 automatic',
        '2 automatic',
        '3 automatic',
        '1 rollback',
        '4 automatic',
      ]);
    },
  );
});

describe('the CLI', () => {
  const said = async (...args: string[]) => {
    const { code, stdout, stderr } = await portal.cli(...args);
    return `${code} ${stdout}${stderr}`;
  };

  it.concurrent(
    'stops following a release that is withdrawn',
    async () => {
      await addApp('followed', 'approved');
      await portal.rollout('followed', 'dev', 1);
      const inLine = () =>
        waitFor(
          'it to wait',
          async () => (await stageOf('followed', 'hardening')).waiting,
        );

      const withdrawn = said('promote', 'followed', 'hardening', '--wait');
      await inLine();
      expect(await said('approve', 'followed', 'hardening')).toMatch(
        /^1 .*user/,
      );
      expect(
        await said(
          'promote',
          'followed',
          'hardening',
          '--withdraw',
          '--reason',
          'not today',
        ),
      ).toMatch(/^0 Withdrew/);
      expect(await withdrawn).toMatch(
        /^1 Release 1 waits[^]*0 of 2[^]*will not reach hardening.*not today/,
      );
    },
    120_000,
  );

  it.concurrent(
    'approves as a user, and follows the rollout',
    async () => {
      await addApp('nodded', 'reviewed');
      await portal.rollout('nodded', 'dev', 1);
      expect(
        await runCli(
          ['approve', 'nodded', 'hardening', '--reason', 'fine', '--wait'],
          {
            THROUGHLINE_URL: portal.url,
            THROUGHLINE_TOKEN: await portal.signIn('first'),
          },
        ),
      ).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(
          /^Approved release 1.*\nIts rollout has started/,
        ),
        stderr: expect.stringContaining('hardening: Succeeded'),
      });
      expect(
        (await portal.rollout('nodded', 'hardening', 1)).decision?.approvals,
      ).toMatchObject([{ by: ref('first'), reason: 'fine' }]);
    },
    120_000,
  );

  it.concurrent(
    'bypasses, rolls back, rejects, and tells the history',
    async () => {
      const where = ['typed', 'hardening'];
      await addApp('typed', 'shut');
      await portal.rollout('typed', 'dev', 1);
      await api.bypass('typed', 'hardening', { reason: 'first' });
      await portal.rollout('typed', 'hardening', 1);
      await release('typed', '2');
      expect(
        await said(
          'promote',
          ...where,
          '--bypass',
          '--reason',
          'fire\u001b[2J',
          '--wait',
        ),
      ).toMatch(/^0 Promoted release 2 .* by a bypass/);
      expect(
        await said('rollback', ...where, '--reason', 'worse', '--wait'),
      ).toMatch(/^0 Rolling typed back to release 1/);
      expect(await said('reject', 'typed', '2', '--reason', 'leaks')).toMatch(
        /^0 Rejected/,
      );
      expect(await said('status', 'typed')).toMatch(
        /Release 2 was rejected by .*: leaks\nhardening, by .*: rollback from release 2: worse/,
      );
      expect(await said('history', ...where)).toMatch(
        /rollback from release 2: worse +Succeeded.*\n.*bypass of .*: fire\\u001b\[2J +Succeeded/,
      );
      expect(await said('diff', ...where)).toMatch(
        /^1 Nothing can be promoted.*--release 2/,
      );
    },
    120_000,
  );

  it.concurrent(
    'waits out a soak',
    async () => {
      await addApp('patient', 'soaked');
      await portal.rollout('patient', 'dev', 1);
      expect(await said('promote', 'patient', 'hardening', '--wait')).toMatch(
        /^0 [^]*hardening: Succeeded/,
      );
    },
    120_000,
  );
});

it('keeps the line through a kill, and lets a release in when a freeze ends', async () => {
  await addApp('icy', 'reviewed');
  await portal.rollout('icy', 'dev', 1);
  await portal.kill();
  const thaw = Date.now() + 15_000;
  apps = {
    icy: {
      stages: {
        hardening: {
          approvals: { groups: ['sre'], count: 0 },
          freezes: frozen(thaw),
        },
      },
    },
  };
  await portal.start();

  const rollout = await portal.rollout('icy', 'hardening', 1);
  expect(Date.parse(rollout.createdAt)).toBeGreaterThanOrEqual(thaw);
  expect(rollout.decision?.waits?.[0].kind).toBe('approval');
});
