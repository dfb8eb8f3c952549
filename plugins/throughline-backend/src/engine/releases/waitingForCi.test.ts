import { pipelinesOf } from '../../__testUtils__/pipelinesOf';
import { context, spec, TestApp } from '../../__testUtils__/TestApp';
import { statesOf } from '../../api/fleet/__testUtils__/statesOf';
import { summarize } from '../../api/fleet/summarize';

const unbuilt = spec('', { image: undefined });

async function fleetStates(shop: TestApp) {
  const [summary] = await summarize(shop.store, pipelinesOf({}), [
    await shop.app(),
  ]);
  return statesOf(summary);
}

describe('an app with no image yet', () => {
  it('waits, and has no problem, until CI releases one', async () => {
    const shop = await TestApp.create();
    await shop.push({ 'api.yaml': unbuilt, 'web.yaml': spec('web:1') });
    expect((await shop.status()).waitsForCi).toEqual({
      workloads: ['api'],
      artifacts: [],
      reason: 'Waiting for CI to release the first image of api.',
      command: 'throughline release shop --image api=IMAGE',
    });
    expect(await shop.problems()).toEqual([]);
    expect(await fleetStates(shop)).toEqual(['waiting']);

    await expect(shop.release()).rejects.toThrow(/api has no image yet/);
    await shop.release({ images: { api: 'api:1' } });
    expect((await shop.status()).waitsForCi).toBeUndefined();
    expect(await fleetStates(shop)).toEqual(['rolling']);
  });

  it('has failed if its files also have an error', async () => {
    const shop = await TestApp.create();
    await shop.push({ 'api.yaml': unbuilt });
    await shop.push({ 'web.yaml': spec('web:1', { replicas: 'many' }) });
    expect((await shop.status()).waitsForCi).toBeUndefined();
    expect(await fleetStates(shop)).toEqual(['failed']);
  });
});

it('waits for the first request, where only requests cut releases', async () => {
  const shop = await TestApp.create();
  const files = {
    'context.yaml': context({ releaseOn: 'request' }),
    'api.yaml': spec('api:1'),
  };
  await shop.push(files);
  expect((await shop.status()).waitsForCi?.reason).toBe(
    'Waiting for CI to ask for the first release.',
  );
  await shop.release();
  await shop.push(files);
  expect((await shop.status()).waitsForCi).toBeUndefined();
});
