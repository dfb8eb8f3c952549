import { mockServices } from '@backstage/backend-test-utils';
import { ConfigReader } from '@backstage/config';
import { serverSideStrategies } from './access';
import { ClusterDirectory } from './ClusterDirectory';
import { readConfiguredClusters } from './configuredClusters';

function accessTo(cluster: object, write?: object, strategies = {}) {
  const config = new ConfigReader({
    kubernetes: {
      clusterLocatorMethods: [
        { type: 'catalog' },
        {
          type: 'config',
          clusters: [
            { name: 'prod', url: 'https://prod.example.com', ...cluster },
          ],
        },
      ],
    },
  });
  return new ClusterDirectory({
    configured: readConfiguredClusters(config),
    writeCredentials: write ? [{ name: 'prod', ...write }] : [],
    strategies: new Map<string, any>([
      ...serverSideStrategies(config, mockServices.logger.mock()),
      ...Object.entries(strategies),
    ]),
    suppliers: [],
    auth: mockServices.auth(),
  }).accessTo('prod');
}

describe('signing in to a cluster', () => {
  it.each([
    ['google', 'googleServiceAccount'],
    ['aks', 'azure'],
    ['oidc', 'serviceAccount'],
  ])('refuses %s by name, and suggests %s', (authProvider, instead) => {
    expect(() => accessTo({ authProvider })).toThrow(
      new RegExp(
        `"${authProvider}", which needs a signed-in user.*"${instead}"`,
      ),
    );
  });

  it('refuses a cluster or a provider that is not known', () => {
    expect(() => accessTo({ name: 'other', authProvider: 'aws' })).toThrow(
      /"prod", which is not known.*now: other/,
    );
    expect(() => accessTo({ authProvider: 'magic' })).toThrow(
      /"magic", which is not known/,
    );
  });

  it("prefers the write credential, even where the portal's needs a user", async () => {
    // Backstage's own strategy loads an ES module, which Jest cannot; the end-to-end tests run it.
    const serviceAccount = {
      validateCluster: () => [],
      getCredential: async ({ authMetadata }: any) => ({
        type: 'bearer token',
        token: authMetadata.serviceAccountToken,
      }),
    };
    const access = await accessTo(
      { authProvider: 'oidc', serviceAccountToken: 'read' },
      { serviceAccountToken: 'write' },
      { serviceAccount },
    )();
    expect(access).toMatchObject({
      server: 'https://prod.example.com',
      headers: { authorization: 'Bearer write' },
      tls: { rejectUnauthorized: true },
    });
  });

  it("signs for EKS with Backstage's own strategy, which needs no network", async () => {
    jest.replaceProperty(process, 'env', {
      AWS_ACCESS_KEY_ID: 'example',
      AWS_SECRET_ACCESS_KEY: 'example',
      AWS_EC2_METADATA_DISABLED: 'true',
    });
    const { headers } = await accessTo({ authProvider: 'aws' })().finally(() =>
      jest.restoreAllMocks(),
    );
    const [, signedUrl] = headers.authorization.split('Bearer k8s-aws-v1.');
    expect(Buffer.from(signedUrl, 'base64').toString()).toContain(
      'Action=GetCallerIdentity',
    );
  });

  it("gives a strategy the write role, and none of the portal's secrets", async () => {
    const aws = {
      validateCluster: () => [],
      getCredential: jest.fn(async (_cluster: any) => ({ type: 'anonymous' })),
    };
    const portals = {
      authProvider: 'aws',
      assumeRole: 'read',
      externalId: 'portal',
      authMetadata: { 'kubernetes.io/x-k8s-aws-id': 'eks-1' },
    };
    await accessTo(portals, { assumeRole: 'write' }, { aws })();
    expect(aws.getCredential.mock.calls[0][0].authMetadata).toEqual({
      'kubernetes.io/auth-provider': 'aws',
      'kubernetes.io/aws-assume-role': 'write',
      'kubernetes.io/x-k8s-aws-id': 'eks-1',
    });
  });
});
