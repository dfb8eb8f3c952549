import { once } from 'node:events';
import { createServer } from 'node:http';
import { ApiClient } from './ApiClient';

// A stand-in: a real server cannot be told where to break a reply.
it('keeps the end of a long reply, and breaks no character', async () => {
  const bytes = Buffer.from(`${'x'.repeat(3_000_000)}😀😀語!`);
  const server = createServer((_request, response) =>
    response.write(bytes.subarray(0, -2), () =>
      response.end(bytes.subarray(-2)),
    ),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = new ApiClient(async () => ({
    server: `http://127.0.0.1:${(server.address() as any).port}`,
    headers: {},
    tls: {},
  }));

  const tail = await client.tail({ path: '/log' }, 5);
  await client.close();
  server.close();
  expect(tail).toBe('😀語!');
});
