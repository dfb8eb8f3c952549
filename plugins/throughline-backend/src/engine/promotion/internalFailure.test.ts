import { mockServices } from '@backstage/backend-test-utils';
import { StepFailure } from '@throughline/backstage-plugin-node';
import { registriesOf } from '../../__testUtils__/pipelinesOf';
import { spec, stage, TestApp } from '../../__testUtils__/TestApp';
import { withRoot } from '../../model/rollouts/withRoot';
import { RolloutTurn } from '../loop/RolloutTurn';
import { runStep } from '../loop/runStep';
import { Promoter } from './Promoter';

jest.setTimeout(60_000);

const written: any = {
  id: 'b'.repeat(16),
  kind: 'apply',
  role: 'deploy',
  name: 'apply',
  wave: 0,
  state: 'Running',
  reason: '',
  startedAt: 1,
  writtenAt: 2,
};

const evaluation = {
  ...written,
  kind: 'evaluation',
  role: 'check',
  phase: 'post-evaluations',
};

/** A check that has met this error. */
async function failedBy(error: Error) {
  const context: any = {
    rollout: { app: 'shop', stage: 'dev', target: {} },

    now: 3,
  };
  const registries = registriesOf();
  jest
    .spyOn(registries.checkKindOf(evaluation), 'run')
    .mockRejectedValue(error);
  const services = { registries, logger: mockServices.logger.mock() };
  return (await runStep(services, context, evaluation)).step;
}

/** Release 1 has succeeded in dev, and release 2 has these steps there. */
async function secondRelease(...children: any[]) {
  const shop = await TestApp.create({
    default: { stages: [stage('dev', { autoRollback: true })] },
  });
  await shop.push({ 'api.yaml': spec('api:1') });
  await shop.finish('dev');
  await shop.push({ 'api.yaml': spec('api:2') });
  const { rollouts } = shop.store;
  const newest = await rollouts.newest({ app: 'shop', stage: 'dev' });
  const before = await rollouts.get('shop', newest!.id);
  await rollouts.update(
    before,
    withRoot(before, {
      ...before.root,
      state: 'Running',
      startedAt: 1,
      children,
    }),
  );
  return shop;
}

it.each([
  ['a failed check', [new StepFailure('missed')], 1],
  ['an internal error', [new TypeError('oops')], 2],
  ['both', [new TypeError('oops'), new StepFailure('missed')], 1],
])(
  'leaves dev, after %s, with the right release',
  async (_, errors, release) => {
    const failed = await Promise.all(errors.map(failedBy));
    const shop = await secondRelease(
      written,
      ...failed.map((step, index) => ({
        ...step,
        id: `${index + 1}`.repeat(16),
      })),
    );
    await shop.finish('dev', 'Failed');
    expect(await shop.in('dev')).toBe(release);
    expect(await shop.store.marks.of('shop')).toHaveLength(
      release === 1 ? 1 : 0,
    );
  },
);

it('does not roll back when the loop itself fails the rollout', async () => {
  const shop = await secondRelease(written);
  const { pipelines, registries, clock } = await shop.decide(
    async promotion => promotion,
  );
  const [record] = await shop.store.stages.ofApp('shop');
  const services = {
    store: shop.store,
    clock,
    registries,
    promoter: new Promoter({ pipelines, registries, clock }),
    logger: mockServices.logger.mock(),
    wake() {},
  };
  await RolloutTurn.fail(
    { record, services, save() {} } as any,
    'internal error',
  );
  expect((await shop.stage('dev')).rollout).toMatchObject({
    release: 2,
    state: 'Failed',
  });
});
