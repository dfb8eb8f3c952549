import { mockServices } from '@backstage/backend-test-utils';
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
