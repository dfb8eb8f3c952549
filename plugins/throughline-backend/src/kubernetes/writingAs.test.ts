import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { runStep } from '../engine/loop/runStep';
import { ApiClient } from './ApiClient';
import { writingAs } from './writingAs';

const TRACE = 'c1'.repeat(16);
const seen: Record<string, unknown> = {};
let aheadMs = 0;
const server = createServer(({ url, headers }, response) => {
  seen[url!] = headers.traceparent;
  response.setHeader('date', new Date(Date.now() + aheadMs).toUTCString());
  response.end('{}');
});
const client = new ApiClient(async () => ({
  server: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
  headers: {},
  tls: {},
}));
const write = (path: string) => client.text({ method: 'PATCH', path });

beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(async () => {
  await client.close();
  server.close();
});

it("names each step's span in its writes, though steps run side by side", async () => {
  const run = async (_: unknown, step: { id: string }) => {
    await client.text({ path: `/read/${step.id}` });
    await write(`/${step.id}`);
    await client.text({ method: 'DELETE', path: `/delete/${step.id}` });
    return { step };
  };
  const services: any = { registries: { kindOf: () => ({ kind: { run } }) } };
  const context: any = { rollout: { traceId: TRACE } };
  const ids = ['a'.repeat(16), 'b'.repeat(16)];
  await Promise.all(ids.map(id => runStep(services, context, { id } as any)));
  for (const id of ids)
    expect(seen).toMatchObject({
      [`/${id}`]: `00-${TRACE}-${id}-01`,
      [`/delete/${id}`]: `00-${TRACE}-${id}-01`,
      [`/read/${id}`]: undefined,
    });
});

it('names no span in what a step has only woken, or left behind', async () => {
  const ended = Promise.withResolvers<void>();
  let left: Promise<unknown> | undefined;
  await writingAs({ traceId: TRACE, spanId: 'a'.repeat(16) }, async () => {
    left = ended.promise.then(() => write('/left'));
    await writingAs(undefined, () => write('/woken'));
  });
  ended.resolve();
  await left;
  expect(seen).toMatchObject({ '/left': undefined, '/woken': undefined });
});

it.each([0, 90_000, -90_000])(
  "notices that the server's clock is %d ms ahead",
  async ahead => {
    aheadMs = ahead;
    await client.text({ path: '/' });
    expect(Math.abs(client.clock.aheadMs - ahead)).toBeLessThanOrEqual(
      ahead === 0 ? 0 : 1_500,
    );
  },
);
