import { mockServices } from '@backstage/backend-test-utils';
import { waitFor } from '@throughline/local-stack';
import { SourcePoller } from './SourcePoller';

function pollerThatMeets(error: Error) {
  const app = { name: 'shop', life: 'active', source: { problems: [] } };
  const update = jest.fn();
  const logger = mockServices.logger.mock();
  const poller = new SourcePoller({
    store: { apps: { find: async () => app, update } },
    reader: { readIfChanged: () => Promise.reject(error) },
    logger,
  } as any);
  return { poller, update, logger };
}

it('logs the stack of a fault in reading a source, and tells the team', async () => {
  const error = new TypeError('a slip');
  const { poller, update, logger } = pollerThatMeets(error);
  await poller.readNow('shop');
  expect(update.mock.calls[0][1].source.problems).toMatchObject([
    { message: 'The source cannot be read: a slip' },
  ]);
  expect(logger.error).toHaveBeenCalledWith(expect.stringContaining('shop'), {
    stack: error.stack,
  });
});

it("does not store an outage of the database as the source's problem", async () => {
  const error = new Error('Connection terminated unexpectedly');
  const { poller, update } = pollerThatMeets(error);
  await expect(poller.readNow('shop')).rejects.toBe(error);
  expect(update).not.toHaveBeenCalled();
});

it("reads a branch's other apps while one app's chart renders, and that app only afterwards", async () => {
  const apps = ['loops', 'quick'].map(name => ({
    name,
    life: 'active',
    entity: {},
    source: { problems: [] },
  })) as any[];
  const taken: string[] = [];
  let end!: (stored: boolean) => void;
  const rendering = new Promise<boolean>(resolve => (end = resolve));
  const poller = new SourcePoller({
    store: {
      apps: {
        find: async (name: string) => apps.find(app => app.name === name),
      },
    },
    reader: {
      expect: () => 'one branch',
      readIfChanged: async ({ name }: any) =>
        name === 'loops' ? { withRepo() {} } : {},
    },
    releases: {
      mayBeSlow: ({ withRepo }: any) => withRepo !== undefined,
      async cutFromSource({ name }: any) {
        taken.push(name);
        return name === 'quick' || rendering;
      },
    },
  } as any);
  for (const count of [2, 3]) {
    poller.poll(apps);
    await waitFor('a poll', () => taken.length === count);
  }
  end(true);
  await waitFor('the poll that was missed', () => taken.length === 4);
  poller.stop();
  expect(taken).toEqual(['loops', 'quick', 'quick', 'loops']);
});
