import { mockServices } from '@backstage/backend-test-utils';
import { PassThrough } from 'node:stream';
import { Cluster } from './Cluster';

it("a listener's fault over one object is logged, and the watch brings the next", async () => {
  const events = new PassThrough({ objectMode: true });
  const client = {
    json: async () => ({ items: [], metadata: { resourceVersion: '1' } }),
    stream: async () => events,
    close: async () => events.destroy(),
  };
  const logger = mockServices.logger.mock();
  const cluster = new Cluster(
    'local',
    client as any,
    {} as any,
    () => {},
    logger,
    60_000,
  );
  const heard = Promise.withResolvers<unknown>();
  cluster.watchOthers('/api/v1/pods', {
    changed({ metadata }) {
      if (metadata.name === 'odd') throw new TypeError('a slip');
      heard.resolve(metadata.name);
    },
    reset: error => error && heard.resolve(error),
  });
  for (const name of ['odd', 'next'])
    events.write(
      JSON.stringify({
        type: 'ADDED',
        object: { metadata: { namespace: 'dev', name, resourceVersion: '2' } },
      }),
    );

  const outcome = await heard.promise;
  await cluster.close();
  expect(outcome).toBe('next');
  expect(logger.error).toHaveBeenCalledWith(
    expect.stringContaining('dev/odd'),
    { stack: expect.stringContaining('TypeError') },
  );
});
