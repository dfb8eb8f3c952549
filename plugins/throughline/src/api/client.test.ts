import { MockFetchApi } from '@backstage/test-utils';
import { ThroughlineClient } from '@throughline/backstage-plugin-common';

it("sends a body, with the user's token, through the portal's fetch middleware", async () => {
  const discoveryApi = {
    getBaseUrl: async (id: string) => `http://127.0.0.1/api/${id}`,
  };
  const fetchApi = new MockFetchApi({
    resolvePluginProtocol: { discoveryApi },
    injectIdentityAuth: { token: 'signed-in' },
    // A stand-in for the network, which answers with the request that it got.
    async baseImplementation(input, init) {
      const request = new Request(input, init);
      return Response.json({
        url: request.url,
        headers: Object.fromEntries(request.headers),
        body: await request.text(),
      });
    },
  });
  const client = new ThroughlineClient({ discoveryApi, fetchApi });
  expect(await client.requestPromotion('shop', 'prod', { release: 4 })).toEqual(
    {
      url: 'http://127.0.0.1/api/throughline/apps/shop/stages/prod/requests',
      headers: {
        authorization: 'Bearer signed-in',
        'content-type': 'application/json',
      },
      body: '{"release":4}',
    },
  );
});
