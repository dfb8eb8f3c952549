import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { run } from '../run';

// A stand-in for the backend, for what a real one cannot be made to do on cue: lose an answer, or go down between two polls.

/** By method and route. Replies are given in turn, and the last one repeats. A number is a bare status, and `SILENCE` is no answer. */
export const replies: Record<string, (object | number)[]> = {};
export const SILENCE = 0;
export const requests: { route: string; body: unknown }[] = [];

const server = createServer(async (request, response) => {
  const route = `${request.method} ${request.url?.replace('/api/throughline', '')}`;
  const body = await text(request);
  requests.push({ route, body: body && JSON.parse(body) });
  const queue = replies[route] ?? [400];
  const reply = queue.length > 1 ? queue.shift() : queue[0];
  if (reply === SILENCE) return;
  if (typeof reply === 'number') response.writeHead(reply).end();
  else response.end(JSON.stringify(reply));
});
beforeAll(
  () => new Promise<void>(done => void server.listen(0, '127.0.0.1', done)),
);
afterAll(() => void server.close().closeAllConnections());
beforeEach(() => {
  for (const route of Object.keys(replies)) delete replies[route];
  requests.length = 0;
});

export const backendUrl = () =>
  `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

export async function cli(...args: string[]) {
  const out: string[] = [];
  const err: string[] = [];
  const code = await run(args, {
    env: { THROUGHLINE_URL: backendUrl() },
    out: line => out.push(line),
    err: line => err.push(line),
  });
  return { code, out: out.join('\n'), err: err.join('\n') };
}

export const traits = (promotable = true) => ({
  promotable,
  ownsObjects: promotable,
  rendersSpecs: promotable,
});

export const aRollout = (rest: object = {}) => ({
  id: 'r2',
  stage: 'prod',
  release: 4,
  state: 'Succeeded',
  reason: 'Ready.',
  traceId: 't2',
  workloads: [],
  ...rest,
});
