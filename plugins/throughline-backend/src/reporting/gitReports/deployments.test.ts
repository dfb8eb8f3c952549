import { stage } from '../../__testUtils__/TestApp';
import { retry } from '../../engine/promotion/retry';
import { by, onGitHub, onGitLab } from './__testUtils__/ReportedShop';

const ON = { deployments: true };

describe.each([
  [
    'GitHub',
    onGitHub,
    {
      running: 'in_progress',
      failed: 'failure',
      replaced: 'inactive',
      stopped: 'error',
    },
  ],
  [
    'GitLab',
    onGitLab,
    {
      running: 'running',
      failed: 'failed',
      replaced: 'success',
      stopped: 'canceled',
    },
  ],
])('on %s', (_, open, { running, failed, replaced, stopped }) => {
  async function start() {
    const world = await open(ON);
    const seen = async () => {
      await world.send();
      return world.host.reported.deployments.map(({ ref, state, status }) => [
        ref,
        state ?? status,
      ]);
    };
    return { ...world, seen };
  }

  it('makes one for each rollout, and retires one only when another has succeeded', async () => {
    const { host, shop, push, seen, rollBack } = await start();
    const first = await push();
    expect(await seen()).toEqual([[first, running]]);
    await shop.finish('prod');
    const second = await push();
    await seen();
    await shop.finish('prod', 'Failed', ['api']);
    expect(await seen()).toEqual([
      [first, 'success'],
      [second, failed],
    ]);
    await rollBack('prod');
    await shop.finish('prod');
    expect(await seen()).toEqual([
      [first, replaced],
      [second, failed],
      [first, 'success'],
    ]);
    expect(host.reported.statuses).toEqual([]);
  });

  it('finds the one whose reply was lost, and tells it from an earlier one of its commit', async () => {
    const { host, shop, push, seen } = await start();
    const sha = await push();
    await shop.finish('prod', 'Failed');
    await seen();
    await shop.decide(d => retry(d, 'prod', { by }));
    host.reported.losesReplyTo = /^POST \/deployments$/;
    await seen();
    await shop.finish('prod');
    expect(await seen()).toEqual([
      [sha, failed],
      [sha, 'success'],
    ]);
    expect(host.reported.losesReplyTo).toBeUndefined();
  });

  it('replays none of the rollouts that the host has missed, and ends the one that it knew', async () => {
    const { shop, push, seen } = await start();
    const first = await push();
    await seen();
    let last = '';
    for (let count = 0; count < 11; count++) {
      last = await push();
      await shop.finish('prod');
    }
    expect(await seen()).toEqual([
      [first, stopped],
      [last, 'success'],
    ]);
  });
});

it('names the environments, marks the last as production, and links to the rollout', async () => {
  const stages = [stage('dev'), stage('prod', { after: ['dev'] })];
  const { host, shop, push, send } = await onGitHub(ON, stages);
  await push();
  await send();
  await shop.finish('dev');
  await send();
  const { id } = (await shop.stage('prod')).rollout!;
  expect(host.reported.deployments).toMatchObject([
    { environment: 'dev/shop', production_environment: false },
    {
      environment: 'prod/shop',
      production_environment: true,
      log_url: expect.stringContaining(`?rollout=${id}`),
    },
  ]);
});

it('retires the deployment of a stage that is decommissioned', async () => {
  const { host, shop, store, push, send } = await onGitHub(ON);
  await push();
  await shop.finish('prod');
  await send();
  await store.stages.remove(
    (await store.stages.find({ app: 'shop', stage: 'prod' }))!,
  );
  await send();
  expect(host.reported.deployments).toMatchObject([
    { state: 'inactive', description: 'The stage was decommissioned' },
  ]);
});
