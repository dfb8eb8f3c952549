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
          soaked: two({ soak: { milliseconds: SOAK_MS } }),
          approved: two({ promotion: 'manual', approvals }),
          reviewed: two({ approvals: { groups: ['{{ owner }}'] } }),
          manual: two({ promotion: 'manual' }),
          shut: two({
            soak: '1h',
            approvals,
            windows: [{ days: [tomorrow], timeZone: 'Asia/Tokyo' }],
          }),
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
async function release(app: string, tag: string) {
  const { id } = (
    await api.createRelease(app, {
      images: { api: `registry.example.com/app:${tag}` },
    })
  ).release;
  await portal.rollout(app, 'dev', id);
  return id;
}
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
    'a promotion waits for two of the group, and never for the one who asked',
    async () => {
      await addApp('signed', 'approved');
      await portal.rollout('signed', 'dev', 1);
      const { next, waiting } = await stageOf('signed', 'hardening');
      expect(next.waitingFor).toMatchObject([
        {
          kind: 'approval',
          message: expect.stringMatching(
            /Needs 2 approvals from group:default\/reliability/,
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
      ).toMatch(/^403 Only members of group:default\/reliability/);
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

  it.concurrent('simultaneous promotions give one rollout', async () => {
    await addApp('race', 'manual');
    await portal.rollout('race', 'dev', 1);
    const replies = await Promise.all(
      Array.from({ length: 8 }, () =>
        api.requestPromotion('race', 'hardening'),
      ),
    );
    expect(replies.filter(({ created }) => created)).toHaveLength(1);
    expect(new Set(replies.map(({ rollout }) => rollout!.id)).size).toBe(1);
    expect(await history('race', 'hardening')).toEqual(['1 manual']);
  });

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
        /^1 Release 1 waits[^]*Needs 2 approvals from reliability[^]*will not reach hardening.*not today/,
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
        /\(all\) +2 +cli +leaks +Rejected\n.* 1 \(running\) .*rollback from release 2: worse +Succeeded.*\n.*bypass of .*: fire\\u001b\[2J +Succeeded/,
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
      const dev = await portal.rollout('patient', 'dev', 1);
      expect(await said('promote', 'patient', 'hardening', '--wait')).toMatch(
        /^0 [^]*hardening: Succeeded/,
      );
      const hardening = await portal.rollout('patient', 'hardening', 1);
      expect(
        Date.parse(hardening.createdAt) - Date.parse(dev.finishedAt!),
      ).toBeGreaterThanOrEqual(SOAK_MS);
      expect(hardening.decision).toMatchObject({ waits: [{ kind: 'soak' }] });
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
