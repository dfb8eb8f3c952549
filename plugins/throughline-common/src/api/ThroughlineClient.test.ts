/** @jest-environment node */
import { ResponseError } from '@backstage/errors';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { ThroughlineClient } from './ThroughlineClient.generated';

const JSON_TYPE = { 'content-type': 'application/json' };

// A stand-in for the backend, which by default answers with the request that it got.
let answer: (response: ServerResponse, request: object) => void;
const server = createServer(async (request, response) => {
  const { method, url, headers } = request;
  const { authorization, 'content-type': type } = headers;
  answer(response, {
    method,
    url,
    authorization,
    type,
    body: await text(request),
  });
});
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close().closeAllConnections());
beforeEach(() => {
  answer = (response, request) => response.end(JSON.stringify(request));
});

const origin = () =>
  `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const discoveryApi = {
  getBaseUrl: async (id: string) => `${origin()}/api/${id}`,
};
const client = new ThroughlineClient({ discoveryApi });

describe('a request', () => {
  it('escapes its path and query, and leaves out what is undefined', async () => {
    expect(
      await client.listReleases('a/b?', {
        q: 'x&y z',
        cursor: undefined,
        limit: 5,
      }),
    ).toEqual({
      method: 'GET',
      url: '/api/throughline/apps/a%2Fb%3F/releases?q=x%26y%20z&limit=5',
      body: '',
    });
  });

  it('carries its body as JSON, and the token', async () => {
    expect(
      await client.requestPromotion(
        'shop',
        'prod',
        { reason: 'på tide' },
        { token: 't' },
      ),
    ).toEqual({
      method: 'POST',
      url: '/api/throughline/apps/shop/stages/prod/requests',
      authorization: 'Bearer t',
      type: 'application/json',
      body: '{"reason":"på tide"}',
    });
  });

  it('has an empty object for a body that is left out, and no body if the route takes none', async () => {
    expect(await client.pause('shop', 'prod')).toMatchObject({ body: '{}' });
    expect(await client.resume('shop', 'prod')).toEqual({
      method: 'POST',
      url: '/api/throughline/apps/shop/stages/prod/resume',
      body: '',
    });
  });

  it('keeps its own headers under a fetch that adds one', async () => {
    const wrapped = new ThroughlineClient({
      discoveryApi,
      fetchApi: {
        fetch: (url, init) =>
          fetch(url, {
            ...init,
            headers: { ...init?.headers, authorization: 'mine' },
          }),
      },
    });
    expect(await wrapped.pause('shop', 'prod')).toMatchObject({
      authorization: 'mine',
      type: 'application/json',
      body: '{}',
    });
  });

  it('goes where discovery points at that moment', async () => {
    let calls = 0;
    const moving = new ThroughlineClient({
      discoveryApi: { getBaseUrl: async () => `${origin()}/${++calls}` },
    });
    expect([await moving.getFleet(), await moving.getFleet()]).toMatchObject([
      { url: '/1/fleet' },
      { url: '/2/fleet' },
    ]);
  });

  it.each([
    ['before the reply', () => {}],
    ['within the reply', (response: ServerResponse) => response.write('{')],
  ])('ends at a deadline that passes %s', async (_, stall) => {
    answer = stall;
    await expect(
      client.getStatus('shop', { signal: AbortSignal.timeout(200) }),
    ).rejects.toMatchObject({
      name: expect.stringMatching(/^(Timeout|Abort)Error$/),
    });
  });
});

describe('a reply', () => {
  it("that refuses throws a ResponseError with the backend's message", async () => {
    const error = { name: 'ConflictError', message: 'It is paused.' };
    answer = response =>
      response
        .writeHead(409, JSON_TYPE)
        .end(JSON.stringify({ error, response: { statusCode: 409 } }));
    const refused = client.retry('shop', 'prod');
    await expect(refused).rejects.toBeInstanceOf(ResponseError);
    await expect(refused).rejects.toMatchObject({
      statusCode: 409,
      cause: error,
    });
  });

  it("that is a proxy's bare error throws a ResponseError, and is not asked for again", async () => {
    const answered = jest.fn((response: ServerResponse) =>
      response.writeHead(502).end(),
    );
    answer = answered;
    await expect(client.retry('shop', 'prod')).rejects.toMatchObject({
      name: 'ResponseError',
      statusCode: 502,
    });
    expect(answered).toHaveBeenCalledTimes(1);
  });

  it('that says the loop has stalled is returned, though its status is 503', async () => {
    const health = { status: 'stalled', loop: true, problems: ['No work.'] };
    answer = response =>
      response.writeHead(503, JSON_TYPE).end(JSON.stringify(health));
    expect(await client.getLoopHealth()).toEqual(health);
    await expect(client.getFleet()).rejects.toBeInstanceOf(ResponseError);
  });

  it.each(['', '<html>', 'null', '{"message":"No upstream"}'])(
    'of 503 with the body %j is not taken for the health',
    async body => {
      answer = response => response.writeHead(503, JSON_TYPE).end(body);
      await expect(client.getLoopHealth()).rejects.toMatchObject({
        name: 'ResponseError',
        statusCode: 503,
      });
    },
  );

  it.each([
    ['', 'The reply was empty'],
    ['<html>', 'not valid JSON'],
  ])('that succeeds with the body %j throws', async (body, message) => {
    answer = response => response.end(body);
    await expect(client.getStatus('shop')).rejects.toThrow(message);
  });
});
