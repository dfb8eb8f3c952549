import { spec, stage, TestApp } from '../../__testUtils__/TestApp';
import { rollBack } from './rollBack';

jest.setTimeout(60_000);

it('offers no release after a rollback that had failed in the stage before it', async () => {
  const shop = await TestApp.create({ default: { stages: [stage('dev')] } });
  await shop.push({ 'api.yaml': spec('api:1') });
  await shop.finish('dev');
  await shop.push({ 'api.yaml': spec('api:2') });
  await shop.finish('dev', 'Failed', ['api']);
  await shop.push({ 'api.yaml': spec('api:3') });
  await shop.finish('dev', 'Failed');
  await shop.decide(promotion => rollBack(promotion, 'dev', { by: 'ada' }));
  await shop.finish('dev');

  const { rollout, next } = await shop.stage('dev');
  expect([rollout?.release, next.release]).toEqual([1, undefined]);
  expect(next.reason).toContain('Release 3 failed here before the rollback');
});
