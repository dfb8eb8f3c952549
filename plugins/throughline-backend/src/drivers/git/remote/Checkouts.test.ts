import { once } from 'node:events';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  utimesSync,
} from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Checkouts } from './Checkouts';

const dir = mkdtempSync(join(tmpdir(), 'checkouts-test-'));
let answer: RequestListener;
const standInHost = createServer((...call) => answer(...call));
beforeAll(() => once(standInHost.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => {
  standInHost.close().closeAllConnections();
  rmSync(dir, { recursive: true });
});

async function errorWhen(listener: RequestListener) {
  answer = listener;
  const url = `http://127.0.0.1:${(standInHost.address() as AddressInfo).port}/a/b`;
  const gitCredentials = async () => ({ username: 'u', password: 'secret' });
  return new Checkouts(dir)
    .use({ url, cloneUrl: url, gitCredentials }, one => one.fetchBranch('main'))
    .catch(error => error);
}

it.each<[string, string, RequestListener]>([
  ['an outage', 'StepDelay', (_, reply) => reply.writeHead(503).end()],
  ['a broken connection', 'StepDelay', request => request.socket.destroy()],
  ["a proxy's page", 'StepDelay', (_, reply) => reply.end('<html>')],
  ['a wrong token', 'StepFailure', (_, reply) => reply.writeHead(401).end()],
  ['a missing repo', 'StepFailure', (_, reply) => reply.writeHead(404).end()],
])('takes %s for a %s, and leaves no files', async (_, name, listener) => {
  expect(await errorWhen(listener)).toMatchObject({
    name,
    message: expect.stringContaining('/a/b'),
  });
  expect(readdirSync(dir)).toEqual([]);
});

it('does not take a fault in the work for an outage', async () => {
  const url = 'https://git.example.com/a/b';
  const repo = { url, cloneUrl: url, gitCredentials: async () => undefined };
  const fault = new TypeError('a slip');
  await expect(
    new Checkouts(dir).use(repo, () => Promise.reject(fault)),
  ).rejects.toBe(fault);
});

it('passes on when a host wants to be asked again', async () => {
  const soonest = Date.now() + 30_000;
  const error = await errorWhen((_, reply) =>
    reply.writeHead(429, { 'retry-after': '30' }).end(),
  );
  expect(error.notBefore).toBeGreaterThanOrEqual(soonest);
});

it("removes what a killed process left, but not a live one's", async () => {
  for (const name of ['old', 'live'])
    mkdirSync(join(dir, `throughline-checkout-${name}`));
  utimesSync(join(dir, 'throughline-checkout-old'), 0, 0);
  await errorWhen((_, reply) => reply.writeHead(404).end());
  expect(readdirSync(dir)).toEqual(['throughline-checkout-live']);
});
