import { stage } from '../../__testUtils__/TestApp';
import { retry } from '../../engine/promotion/retry';
import { by, onGitHub, onGitLab } from './__testUtils__/ReportedShop';
import { postReports } from './postReports';

const ON = { comments: true };
const MANUAL = { after: ['dev'], promotion: 'manual' };
const REGIONS = [stage('dev'), stage('eu', MANUAL), stage('us', MANUAL)];

/** Without the links' addresses. */
const linesOf = ({ body }: { body: string }) =>
  body
    .split('\n')
    .filter(line => line.startsWith('- '))
    .map(line => line.replace(/\(https\S{1,200}\)/g, ''));

describe.each([
  ['GitHub', onGitHub],
  ['GitLab', onGitLab],
])('on %s', (_, start) => {
  it('comments once through a failure, a lost reply, a rollback and a return', async () => {
    const { host, shop, push, send, rollBack } = await start(ON);
    const seen = async () => {
      await send();
      return host.reported.comments.map(linesOf);
    };
    await push();
    await shop.finish('prod');
    await push(7);
    await shop.finish('prod', 'Failed');
    expect(await seen()).toEqual([]);

    host.reported.losesReplyTo = /^POST .*(comments|notes)$/;
    await shop.decide(d => retry(d, 'prod', { by }));
    await shop.finish('prod');
    await send();
    expect(await seen()).toEqual([['- `shop`: reached `prod` in [release 2]']]);
    expect(host.reported.comments[0].pull).toBe(7);

    await rollBack('prod');
    await shop.finish('prod');
    expect(await seen()).toEqual([
      ['- `shop`: left `prod` again, which went to [release 1]'],
    ]);
    await push();
    await shop.finish('prod');
    expect(await seen()).toEqual([['- `shop`: reached `prod` in [release 3]']]);
  });
});

it('waits for all last stages, which different releases may reach', async () => {
  const { host, shop, push, send, promote } = await onGitHub(ON, REGIONS);
  await push(1);
  await shop.finish('dev');
  await promote('eu');
  await shop.finish('eu');
  await push(2);
  await shop.finish('dev');
  await send();
  expect(host.reported.comments).toEqual([]);
  await promote('us');
  await shop.finish('us');
  await send();
  expect(host.reported.comments).toMatchObject([{ pull: 1 }]);
  expect(linesOf(host.reported.comments[0])).toEqual([
    '- `shop`: reached `eu` in [release 1]; reached `us` in [release 2]',
  ]);
});

it('goes by the last stages that the operator names', async () => {
  const settings = { ...ON, lastStages: ['eu'] };
  const { host, shop, push, send, promote } = await onGitHub(settings, REGIONS);
  await push(1);
  await shop.finish('dev');
  await promote('eu');
  await shop.finish('eu');
  await send();
  expect(host.reported.comments).toMatchObject([{ pull: 1 }]);
});

it("adds a repo's other apps to the comment, and does not bring a deleted one back", async () => {
  const { host, shop, store, repo, push, send } = await onGitHub(ON);
  const arrive = async (app: string) => {
    await store.transaction(async transaction => {
      const known = await transaction.hostReports.lockComment(
        { kind: 'comment', repo, pullRequest: 1, passages: [] },
        host.now(),
      );
      const passage = {
        app,
        stage: 'prod',
        lastStages: ['prod'],
        sequence: 1,
        release: 9,
      };
      const report = { ...known, passages: [...known.passages, passage] };
      await postReports(
        transaction,
        [{ report, phase: 'comment' }],
        host.now(),
      );
    });
    await send();
  };
  await arrive('billing');
  await push(1);
  await shop.finish('prod');
  await send();
  expect(host.reported.comments.map(linesOf)).toEqual([
    [
      '- `billing`: reached `prod` in release 9',
      '- `shop`: reached `prod` in [release 1]',
    ],
  ]);
  host.reported.comments.length = 0;
  await arrive('search');
  expect(host.reported.comments).toEqual([]);
  expect(await store.outbox.backlogs()).toEqual([]);
});
