import { randomUUID } from 'node:crypto';
import {
  KubeConfig,
  KubernetesObjectApi,
  VersionApi,
} from '@kubernetes/client-node';
import * as fc from 'fast-check';
import { renderWorkload, resolvePlatform } from '..';
import {
  entities,
  images,
  names,
  specs,
  specsV2,
} from '../__testUtils__/arbitraries';
import { dryRun } from '../__testUtils__/dryRun';
import { EVERY_KEY, FULL_PLATFORM } from '../__testUtils__/everyKey';
import {
  applications,
  facts,
  platforms,
} from '../__testUtils__/platformArbitraries';
import { parse, render, SPEC, taskFile } from '../__testUtils__/sources';
import { taskContainers } from '../__testUtils__/taskArbitraries';

const RUNS = { seed: 20240301, numRuns: 120 };
const namespace = `spec-${randomUUID()}`;
const namespaceObject = {
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name: namespace },
};

const config = new KubeConfig();
let client: KubernetesObjectApi;
let minor: number;

/** docs/reference/platform.md says that the kubelet's own sleep needs Kubernetes 1.30. */
const supported = (manifest: object) =>
  JSON.parse(
    JSON.stringify(manifest, (key, value) =>
      minor < 30 && key === 'lifecycle' && value?.preStop?.sleep
        ? undefined
        : value,
    ),
  );

beforeAll(async () => {
  config.loadFromFile(process.env.THROUGHLINE_TEST_KUBECONFIG!);
  client = KubernetesObjectApi.makeApiClient(config);
  minor = Number((await config.makeApiClient(VersionApi).getCode()).minor);
  await client.create(namespaceObject);
});

afterAll(() => client.delete(namespaceObject));

describe('what lint accepts', () => {
  it.each([
    [
      'version 3',
      specs,
      [
        'nodeSelector',
        'tolerations',
        'config-map-1',
        'describedObject',
        'secrets-vault',
        'throughline-datadog',
        'DD_ENTITY_ID',
        'source-range',
        'ingress-tls',
        'RoleBinding',
        'PodDisruptionBudget',
      ],
    ],
    ['version 2', specsV2, ['internal-backstage', 'HorizontalPodAutoscaler']],
  ])(
    'in %s renders, on any platform, to objects that the API server accepts',
    async (_, arbitrary, features) => {
      const unseen = new Set([
        ...features,
        'fiaas/expose',
        'OTEL_SERVICE_NAME',
        'ownerReferences',
      ]);
      const inputs = fc.record({
        stage: fc.constantFrom('dev', 'prod'),
        image: images,
        entity: entities,
        platform: platforms,
        cluster: facts,
        application: applications,
      });
      const property = fc.asyncProperty(
        arbitrary,
        names,
        fc.boolean(),
        inputs,
        async (spec, name, isFiaasFile, input) => {
          const options = {
            app: name,
            stage: input.stage,
            platforms: () => [input.platform],
          };
          const workload = parse(
            {
              [isFiaasFile ? 'fiaas.yml' : `${name}.yaml`]:
                JSON.stringify(spec),
            },
            options,
          ).definition?.workloads[0];
          fc.pre(workload !== undefined);
          const manifests = renderWorkload({
            ...input,
            app: name,
            namespace,
            workload,
          });
          const json = JSON.stringify(manifests);
          for (const feature of unseen)
            if (json.includes(feature)) unseen.delete(feature);
          expect(
            new Set(manifests.map(({ kind, metadata }) => kind + metadata.name))
              .size,
          ).toBe(manifests.length);
          await Promise.all(
            manifests.map(manifest => dryRun(config, supported(manifest))),
          );
        },
      );
      await fc.assert(property, RUNS);
      expect([...unseen]).toEqual([]);
    },
    180_000,
  );

  it.each(['fiaas', 'none'])(
    'with every key at once is accepted, with compatibility: %s',
    async compatibility => {
      const platform = resolvePlatform(FULL_PLATFORM, { compatibility });
      const manifests = render(EVERY_KEY, {
        platform,
        namespace,
        cluster: { defaultImagePullSecrets: ['pull'] },
      });
      expect(new Set(manifests.map(({ kind }) => kind))).toEqual(
        new Set([
          'ServiceAccount',
          'RoleBinding',
          'Deployment',
          'Service',
          'Ingress',
          'HorizontalPodAutoscaler',
          'PodDisruptionBudget',
        ]),
      );
      await Promise.all(
        manifests.map(manifest => dryRun(config, supported(manifest))),
      );
    },
  );

  it("as a task's container is accepted in a Job", async () => {
    const property = fc.asyncProperty(taskContainers, async container => {
      const task = parse({
        'api.yaml': SPEC,
        't.yaml': taskFile('t', JSON.stringify({ container })),
      }).definition?.tasks[0];
      fc.pre(task !== undefined);
      const template = {
        spec: {
          restartPolicy: 'Never',
          containers: [{ name: 'task', ...task.container }],
        },
      };
      const job = {
        apiVersion: 'batch/v1',
        kind: 'Job',
        metadata: { name: 'task', namespace },
        spec: { template },
      };
      await expect(
        dryRun(config, JSON.parse(JSON.stringify(job))),
      ).resolves.toBeUndefined();
    });
    await fc.assert(property, RUNS);
  });

  it('is judged by a server that does refuse a bad object', async () => {
    const service = {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 'api', namespace },
      spec: { ports: [{ port: 65536 }] },
    };
    await expect(dryRun(config, service)).rejects.toThrow(
      /422.*between 1 and 65535/,
    );
  });
});
