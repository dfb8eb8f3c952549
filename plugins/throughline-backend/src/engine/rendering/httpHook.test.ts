import { once } from 'node:events';
import { createServer } from 'node:http';
import { httpHook } from './httpHook';
import { mutate } from './mutate';

const SERVICE = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'api', namespace: 'shop-dev' },
};

// A stand-in for an operator's hook.
let reply = '';
const server = createServer((_, response) => response.end(reply));
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close().closeAllConnections());

it.each([
  ['is not JSON', '<html>', 'its reply is not JSON'],
  [
    'moves the object',
    JSON.stringify({ metadata: { name: 'api', namespace: 'kube-system' } }),
    'name and namespace unchanged',
  ],
])("a hook's reply that %s fails the step", async (_, text, cause) => {
  reply = text;
  const url = `http://127.0.0.1:${(server.address() as any).port}/`;
  const mutator = httpHook({ url } as any);
  await expect(
    mutate(SERVICE, [{ mutator, timeoutMs: 10_000 }], { spec: {} } as any),
  ).rejects.toMatchObject({
    name: 'StepFailure',
    message: expect.stringMatching(`failed on Service api: .*${cause}`),
  });
});
