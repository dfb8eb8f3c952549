import { mockServices } from '@backstage/backend-test-utils';
import { deploymentKind } from '../../workloads/kinds/deployment/deploymentKind';
import { toLiveWorkloads } from '../../workloads/watching/liveWorkloads';
import { Discovery } from './Discovery';
import { takeChange } from './takeChange';

// Taking a change reads the app's source. Here that never ends for those on one host.
jest.mock('./takeChange');

it("takes an app's change while more apps than there are workers wait for another Git host", async () => {
  const names = [
    ...Array.from({ length: 20 }, (_, at) => `stuck${at}`),
    'free',
  ];
  const workloads = toLiveWorkloads(
    names.map(name => ({
      rules: deploymentKind,
      object: {
        metadata: { name },
        spec: {
          template: { spec: { containers: [{ name, image: 'api:1' }] } },
        },
      } as any,
    })),
  );
  const taken = Promise.withResolvers<string>();
  jest.mocked(takeChange).mockImplementation((_, { app }) => {
    if (app.name === 'free') taken.resolve(app.name);
    return new Promise(() => {});
  });
  const discovery = new Discovery({
    logger: mockServices.logger.mock(),
    clock: { now: Date.now },
    settings: { discovery: { quietPeriodMs: 0, maxWaitMs: 0 } },
    store: { rollouts: { newest: async () => undefined } },
    observer: {
      onEdit: (tell: Function) => tell({ cluster: 'local', namespace: 'dev' }),
      workloadsIn: async () => ({ workloads, unseen: [] }),
      keptnAppsIn: async () => [],
    },
    finder: {
      couldBe: () => true,
      undelivered: async () => workloads,
      find: async (_: unknown, name: string) => ({
        stage: { name: 'dev', after: [] },
        app: {
          name,
          source: {},
          entity: {
            source: `url:https://${name === 'free' ? 'up' : 'hung'}.example.com/a/b`,
          },
        },
      }),
    },
  } as any);
  discovery.start();
  expect(await taken.promise).toBe('free');
  discovery.stop();
}, 20_000);
