import { hostTelemetry } from './hostTelemetry';
import { acmeModule } from './acmeModule';
import { refreshOnChange } from './refreshOnChange';
import { testUsers } from './testUsers';
import { createBackend } from '@backstage/backend-defaults';
import {
  coreServices,
  createBackendFeatureLoader,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import {
  AuthorizeResult,
  isResourcePermission,
} from '@backstage/plugin-permission-common';
import { policyExtensionPoint } from '@backstage/plugin-permission-node/alpha';
import { eventsModuleDistribution } from '@throughline/backstage-plugin-backend';
import { RESOURCE_TYPE_APP } from '@throughline/backstage-plugin-common';
import {
  throughlineClustersExtensionPoint,
  throughlineMetricsExtensionPoint,
  throughlineMutatorsExtensionPoint,
} from '@throughline/backstage-plugin-node';

// The demo's backend without what these tests do not use, and with modules as an operator would write them.

/** Users may touch only their own apps, promote only to dev and hardening, and not run the doctor. */
const policy = createBackendModule({
  pluginId: 'permission',
  moduleId: 'owners-only',
  register: env =>
    env.registerInit({
      deps: { policies: policyExtensionPoint },
      async init({ policies }) {
        policies.setPolicy({
          async handle({ permission }, user) {
            if (permission.name === 'throughline.doctor.read')
              return { result: AuthorizeResult.DENY };
            if (!isResourcePermission(permission, RESOURCE_TYPE_APP))
              return { result: AuthorizeResult.ALLOW };
            const resourceType = RESOURCE_TYPE_APP;
            const owner = {
              resourceType,
              rule: 'IS_APP_OWNER',
              params: { claims: user?.info.ownershipEntityRefs ?? [] },
            };
            const stage = {
              resourceType,
              rule: 'IS_STAGE',
              params: { stages: ['dev', 'hardening'] },
            };
            const prod = { ...stage, params: { stages: ['prod'] } };
            const conditions =
              {
                'throughline.app.promote': { allOf: [owner, stage] },
                'throughline.app.decommission': {
                  allOf: [owner, { not: prod }],
                },
              }[permission.name] ?? owner;
            return {
              result: AuthorizeResult.CONDITIONAL,
              pluginId: 'throughline',
              resourceType,
              conditions,
            } as any;
          },
        });
      },
    }),
});

/** Supplies the clusters under `test.clusters`, with an authProvider of its own. */
const clusters = createBackendModule({
  pluginId: 'throughline',
  moduleId: 'test-clusters',
  register: env =>
    env.registerInit({
      deps: {
        point: throughlineClustersExtensionPoint,
        config: coreServices.rootConfig,
      },
      async init({ point, config }) {
        const supplied = config.getOptional<any[]>('test.clusters');
        if (!supplied) return;
        point.addClusterSupplier({ getClusters: async () => supplied });
        point.addAuthStrategy('vault', {
          getCredential: async cluster => ({
            type: 'bearer token',
            token: cluster.authMetadata.secret,
          }),
          validateCluster: () => [],
          presentAuthMetadata: () => ({}),
        });
      },
    }),
});

/** Annotates the objects of workloads that ask for it in their extensions. */
const mutators = createBackendModule({
  pluginId: 'throughline',
  moduleId: 'test-mutators',
  register: env =>
    env.registerInit({
      deps: { point: throughlineMutatorsExtensionPoint },
      async init({ point }) {
        point.addMutator({
          name: 'The cost mutator',
          async mutate(object, { spec, stage }: any) {
            const centre = spec.extensions?.cost?.centre;
            if (centre === 'unknown')
              throw new Error('there is no such cost centre');
            if (!centre) return undefined;
            return {
              ...object,
              metadata: {
                ...object.metadata,
                annotations: {
                  ...object.metadata.annotations,
                  cost: `${centre}/${stage}`,
                },
              },
            };
          },
        });
      },
    }),
});

/** A provider that answers each query with its own option. */
const providers = createBackendModule({
  pluginId: 'throughline',
  moduleId: 'test-providers',
  register: env =>
    env.registerInit({
      deps: { point: throughlineMetricsExtensionPoint },
      async init({ point }) {
        point.addProviderType('constant', ({ options }) => ({
          fill: parts => parts.join(''),
          query: async () => [{ labels: {}, values: [Number(options.value)] }],
        }));
      },
    }),
});

/** Most tests do without these, and start sooner. */
const live = createBackendFeatureLoader({
  deps: { config: coreServices.rootConfig },
  *loader({ config }) {
    if (!config.getOptionalBoolean('test.live')) return;
    yield import('@backstage/plugin-signals-backend');
    yield import('@backstage/plugin-notifications-backend');
  },
});

const backend = createBackend();
backend.add(import('@backstage/plugin-auth-backend'));
backend.add(import('@backstage/plugin-auth-backend-module-guest-provider'));
backend.add(import('@backstage/plugin-catalog-backend'));
backend.add(import('@backstage/plugin-events-backend'));
backend.add(import('@backstage/plugin-permission-backend'));
backend.add(import('@throughline/backstage-plugin-backend'));
backend.add(eventsModuleDistribution);
backend.add(hostTelemetry);
backend.add(refreshOnChange);
backend.add(testUsers);
backend.add(live);
backend.add(policy);
backend.add(clusters);
backend.add(mutators);
backend.add(providers);
backend.add(acmeModule);
// Backstage only logs a failed start, and then answers 503 for ever.
backend.start().catch(error => {
  process.stderr.write(`${error.message}\n`, () => process.exit(1));
});
