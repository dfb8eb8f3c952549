import { spec, TestApp } from '../../__testUtils__/TestApp';
import { mapSteps } from '../../model/rollouts/tree';
import { findClosure } from './closure';

const freezes = [{ from: 0, until: 2000, timeZone: 'UTC' }];
const pipelines: any = {
  stagesOf: () => [{ name: 'dev', policy: { windows: [], freezes } }],
};

it.each([
  ['holds a rollout that has not begun', undefined, 2000],
  ['lets one finish what the rollout before it had half written', 1, undefined],
])('a freeze %s', async (_, writtenAt, until) => {
  const app = await TestApp.create();
  const { store } = app;
  const newest = async () =>
    store.rollouts.get('shop', (await app.stage('dev')).rollout!.id);
  await app.push({ 'api.yaml': spec('api:1') });
  const first = await newest();
  const root = mapSteps(first.root, step =>
    step.kind === 'apply' ? { ...step, writtenAt } : step,
  );
  await store.rollouts.update(first, { ...first, root });
  await app.push({ 'api.yaml': spec('api:2') });

  const closure = await findClosure({ store, pipelines }, await newest(), 1000);
  expect(closure?.until).toBe(until);
});
