import { once } from 'node:events';
import { createServer } from 'node:http';
import { ApiClient } from './ApiClient';
import { Watch } from './Watch';

const object = (name: string, resourceVersion: string) => ({
  metadata: { name, namespace: 'n', resourceVersion },
});

// A stand-in for the API server, which cannot be made to expire a watch on demand.
it('lists anew when its position has expired on a stream that stays open, and joins an event that arrives in pieces', async () => {
  let lists = 0;
  const server = createServer((request, response) => {
    if (!request.url!.includes('watch=true')) {
      lists++;
      response.end(
        JSON.stringify({
          items: [object('same', '4'), object(`listed-${lists}`, '5')],
          metadata: { resourceVersion: '5' },
        }),
      );
    } else if (lists === 1) {
      response.write(
        `${JSON.stringify({ type: 'ERROR', object: { code: 410 } })}\n`,
      );
    } else {
      const line = Buffer.from(
        `${JSON.stringify({ type: 'ADDED', object: object('café', '6') })}\n`,
      );
      const inTheAccent = line.indexOf('é') + 1;
      response.write(line.subarray(0, inTheAccent), () =>
        response.write(line.subarray(inTheAccent)),
      );
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = new ApiClient(async () => ({
    server: `http://127.0.0.1:${(server.address() as any).port}`,
    headers: {},
    tls: {},
  }));
  const changed = Promise.withResolvers<void>();
  const heard: unknown[] = [];
  const reset = jest.fn();
  const watch = new Watch(
    client,
    '/things',
    {
      changed({ metadata: { name } }, _before, after, listed) {
        heard.push([name, after ? 'is there' : 'went', listed]);
        if (!listed) changed.resolve();
      },
      reset,
    },
    { timeoutMs: 60_000 },
  );

  await changed.promise;
  watch.stop();
  await client.close();
  server.close().closeAllConnections();
  expect(watch.cache.all().map(({ metadata }) => metadata.name)).toEqual([
    'same',
    'listed-2',
    'café',
  ]);
  expect(heard).toEqual([
    ['listed-1', 'went', true],
    ['listed-2', 'is there', true],
    ['café', 'is there', undefined],
  ]);
  expect(reset.mock.calls).toEqual([[undefined]]);
});
