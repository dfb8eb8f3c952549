import { resolvePlatform } from '../platform/platform';
import { renderWorkload } from '../render/renderWorkload';
import { parseSource } from '../source/parseSource';

const parse = (spec: string) =>
  parseSource(
    [
      {
        path: 'jobs.yaml',
        content: 'version: 3\nsecrets_in_environment: true',
      },
      {
        path: 'context.yaml',
        content: `apiVersion: throughline.dev/v1\nkind: AppContext\nmetadata: { name: shop }\nspec:\n  ${spec}`,
      },
    ],
    { app: 'shop' },
  );

it('a workload keeps the Secret and the ConfigMap of its first name', () => {
  const { definition } = parse(
    'renamed: [{ from: consumer, to: jobs }, { from: worker, to: consumer }]',
  );
  const [workload] = definition!.workloads;
  expect(workload.formerNames).toEqual(['consumer', 'worker']);
  const [deployment]: any[] = renderWorkload({
    app: 'shop',
    stage: 'dev',
    namespace: 'shop-dev',
    image: 'worker:1',
    platform: resolvePlatform({}),
    workload,
  });
  const { volumes, containers } = deployment.spec.template.spec;
  expect(deployment.metadata.name).toBe('jobs');
  expect(volumes.slice(0, 2)).toMatchObject([
    { secret: { secretName: 'worker' } },
    { configMap: { name: 'worker' } },
  ]);
  expect(containers[0].envFrom).toMatchObject([
    { configMapRef: { name: 'worker' } },
    { secretRef: { name: 'worker' } },
  ]);
});

it.each([
  ['removed: [jobs]', 'removed says that "jobs" is gone, but jobs.yaml still'],
  ['renamed: [{ from: jobs, to: jobs }]', 'renamed says that "jobs" is gone'],
  ['renamed: [{ from: worker, to: job }]', 'the app has no workload "job"'],
  ['renamed: [{ from: a, to: b }, { from: b, to: a }]', 'has no workload "b"'],
  [
    'renamed: [{ from: a, to: jobs }, { from: b, to: jobs }]',
    'already has a rename to "jobs"',
  ],
  ['renamed: [{ from: a }]', 'to'],
  ['renamed: [{ to: jobs }]', 'from'],
  ['renamed: [worker]', 'renamed[0]'],
])('%s is refused', (spec, cause) => {
  const { definition, problems } = parse(spec);
  expect(definition).toBeUndefined();
  expect(problems[0]).toMatchObject({
    file: 'context.yaml',
    line: 5,
    message: expect.stringContaining(cause),
  });
});
