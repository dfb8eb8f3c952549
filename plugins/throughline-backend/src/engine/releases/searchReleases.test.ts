import { spec, stage, TestApp } from '../../__testUtils__/TestApp';
import { searchReleases } from './searchReleases';

const CI_TRACE = '4bf92f3577b34da6a3ce929d0e0e4736';
const TRACEPARENT = `00-${CI_TRACE}-00f067aa0ba902b7-01`;

it('finds a release by commit, image, metadata and trace id, but not by its spec', async () => {
  const app = await TestApp.create({
    default: { stages: [stage('dev', { offBranchCommits: true })] },
  });
  await app.push({ 'api.yaml': spec('api:1', { replicas: { minimum: 2 } }) });
  await app.release({
    commit: 'c0ffee1234',
    images: { api: 'app:Winter' },
    metadata: { note: 'Blå "100%"' },
    traceparent: TRACEPARENT,
  });
  const { traceId } = (await app.stage('dev')).rollout!;
  await app.release({ images: { api: 'app:spring' } });
  const found = async (text: string) =>
    (await searchReleases(app.store, 'shop', text, 10)).map(({ id }) => id);

  for (const text of [
    'c0ffee',
    'app:winter',
    'note=BLÅ "100%"',
    '%',
    traceId,
    traceId.slice(0, 8),
    CI_TRACE,
    TRACEPARENT,
  ])
    expect([text, await found(text)]).toEqual([text, [2]]);
  expect(await found('replicas')).toEqual([]);
});
