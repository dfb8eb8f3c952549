import { pipelinesOf, registriesOf } from '../../__testUtils__/pipelinesOf';
import { KubernetesError } from '../../model/errors/KubernetesError';
import { examineNamespaces } from './examineNamespaces';

const CONSENT = 'throughline.dev/authorized-stage';
const dev = (more: object = {}) => ({
  stages: [
    {
      name: 'dev',
      cluster: 'main',
      namespace: '{{ owner }}-dev',
      createNamespace: true,
      ...more,
    },
  ],
});

/** The database and the cluster are stand-ins. Both apps have the same owner. */
async function examine({
  stage = {},
  found = { uid: 'u1' } as unknown,
  holders = [] as string[],
  application = undefined as object | undefined,
}) {
  const claims = holders.map(app => ({
    app,
    cluster: 'main',
    uid: 'u1',
    state: 'held',
  }));
  const json = async () =>
    application ?? Promise.reject(new KubernetesError(404, {}));
  const clusters: any = {
    namespaceObjects: () => ({ watched: async () => found }),
    open: () => ({ client: { json } }),
  };
  const findings = await examineNamespaces(
    {
      pipelines: pipelinesOf({ pipelines: { default: dev(stage) } }),
      registries: registriesOf({ clusters }),
      store: { namespaceClaims: { on: async () => claims } } as any,
      clusters,
    },
    'main',
    ['pay', 'shop'].map(name => ({
      pipeline: 'default',
      app: {
        name,
        life: 'active',
        entity: { source: 'dir:.', owner: 'group:default/team' },
      } as any,
    })),
  );
  return findings.map(({ message }) => message);
}

const starting = (...texts: string[]) =>
  texts.map(text => expect.stringMatching(`^${text}`));

it('foresees that two apps want one namespace', async () => {
  expect(await examine({ found: 'missing' })).toEqual(
    starting('Namespace team-dev in cluster main is wanted by pay and shop'),
  );
});

it('names an app that would be refused', async () => {
  expect(await examine({ holders: ['pay'] })).toEqual(
    starting('shop cannot enter dev. .* belongs to pay'),
  );
});

it('names apps that share a namespace, until it or the settings say that they may', async () => {
  const holders = ['pay', 'shop'];
  expect(await examine({ holders })).toEqual(
    starting('pay runs in dev beside', 'shop runs in dev beside'),
  );
  expect(
    await examine({ holders, stage: { namespaceAccess: 'shared' } }),
  ).toEqual([]);
  const found = { uid: 'u1', annotations: { [CONSENT]: 'pay:dev,shop:dev' } };
  expect(await examine({ holders, found })).toEqual([]);
});

it("takes an Application's consent only for the stages that it names, and the namespace that it deploys to", async () => {
  const stage = { driver: 'argocd', argocd: { application: 'site' } };
  const deployingTo = (namespace: string) => ({
    metadata: { annotations: { [CONSENT]: 'pay:dev' } },
    spec: { destination: { namespace } },
  });
  const both = starting('pay cannot enter', 'shop cannot enter');
  expect(
    await examine({ stage, application: deployingTo('team-dev') }),
  ).toEqual(starting('shop cannot enter'));
  expect(await examine({ stage, application: deployingTo('other') })).toEqual(
    both,
  );
  expect(await examine({ stage })).toEqual(both);
});
