import { mockServices } from '@backstage/backend-test-utils';
import { ChangeProcessor } from './ChangeProcessor';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

function setUp() {
  const publish = jest.fn();
  const processor = new ChangeProcessor(
    { publish },
    mockServices.logger.mock(),
  );
  const cache = new Map();
  /** Gives the apps of each event that follows. */
  const process = async (annotations: Record<string, string>, owner = 'a') => {
    publish.mockClear();
    const metadata = { name: 'shop', annotations };
    await processor.postProcessEntity(
      { apiVersion: 'v1', kind: 'Component', metadata, spec: { owner } },
      undefined,
      undefined,
      cache as never,
    );
    await jest.advanceTimersByTimeAsync(1000);
    return publish.mock.calls.map(([{ eventPayload }]) => eventPayload.apps);
  };
  return { publish, process };
}

const SOURCE = { 'throughline.dev/source': 'dir:.' };

it('tells of a new app, a new owner, a new name and a removed annotation, and otherwise speaks once a minute', async () => {
  const { process } = setUp();
  expect(await process(SOURCE)).toEqual([['shop']]);
  expect(await process(SOURCE)).toEqual([]);
  expect(await process(SOURCE, 'b')).toEqual([['shop']]);
  expect(await process({ 'throughline.dev/app': 'store' })).toEqual([
    ['shop', 'store'],
  ]);
  expect(await process({})).toEqual([['store']]);
  expect(await process({})).toEqual([]);
  await jest.advanceTimersByTimeAsync(60_000);
  expect(await process({})).toEqual([[]]);
});

it('tells again what it could not publish', async () => {
  const { publish, process } = setUp();
  publish.mockRejectedValueOnce(new Error('down'));
  await process(SOURCE);
  expect(await process(SOURCE)).toEqual([['shop']]);
});
