import { argoRolloutKind } from '../kinds/argoRollout/argoRolloutKind';
import { deploymentKind } from '../kinds/deployment/deploymentKind';
import { toLiveWorkloads } from '../watching/liveWorkloads';
import { groupByApp } from './identify';

const NAME = 'app.kubernetes.io/name';
const PART_OF = 'app.kubernetes.io/part-of';
const main = { name: 'main', image: 'registry.example.com:5000/api:1.4' };

function deployment({
  object = {},
  pods = {},
  containers = [main],
  name = 'thing',
}: any) {
  return {
    rules: deploymentKind,
    object: {
      metadata: { name, ...object },
      spec: { template: { metadata: pods, spec: { containers } } },
    },
  } as any;
}
const identify = (parts: object, fits = (_app: string) => true) =>
  [
    ...groupByApp(toLiveWorkloads([deployment(parts)]), fits).values(),
  ].flat()[0];

describe('what a workload is', () => {
  it('is its own app, by its name, if it says nothing', () => {
    expect(identify({})).toMatchObject({
      app: 'thing',
      name: 'thing',
      version: '1.4',
      warnings: [],
    });
  });

  it("goes by our key, then Keptn's annotation and label, then Kubernetes' annotation and label", () => {
    const reader: [string, string][] = [
      ['annotations', 'throughline.dev/app'],
      ['annotations', 'keptn.sh/app'],
      ['labels', 'keptn.sh/app'],
      ['annotations', PART_OF],
      ['labels', PART_OF],
    ];
    const winners = reader.map((_, first) => {
      const pods: any = { annotations: {}, labels: {} };
      // An empty value is none.
      reader.forEach(
        ([where, key], index) =>
          (pods[where][key] = index < first ? '' : `App_${index}`),
      );
      return identify({ pods }).app;
    });
    expect(winners).toEqual(['app-0', 'app-1', 'app-2', 'app-3', 'app-4']);
  });

  it('ignores the object where the pod template names the workload, and says so', () => {
    const parts = {
      object: {
        labels: { [PART_OF]: 'shop', 'app.kubernetes.io/version': '9' },
      },
      pods: { labels: { [NAME]: 'api' } },
    };
    expect(identify(parts)).toMatchObject({
      app: 'api',
      version: '1.4',
      warnings: [expect.stringContaining(`${PART_OF} is ignored`)],
    });
    expect(identify(parts, app => app === 'shop')).toMatchObject({
      app: 'shop',
      name: 'api',
      warnings: [],
    });
  });

  it('takes the object over the pod template otherwise', () => {
    const parts = {
      object: { labels: { [NAME]: 'api', [PART_OF]: 'shop' } },
      pods: { labels: { [PART_OF]: 'old', 'keptn.sh/version': 'V2' } },
    };
    expect(identify(parts)).toMatchObject({
      app: 'shop',
      name: 'api',
      version: 'v2',
    });
  });

  it("has the named container's tag as its version, or else Keptn's hash", () => {
    const containers = [{ name: 'proxy', image: 'proxy:7' }, main];
    expect(
      identify({
        containers,
        pods: { annotations: { 'keptn.sh/container': 'main' } },
      }),
    ).toMatchObject({ version: '1.4', image: main.image });
    // FNV-1a's published value for "foobar".
    expect(
      identify({
        containers: [
          { name: 'f', image: 'oo', env: [{ name: 'b', value: 'ar' }] },
        ],
      }).version,
    ).toBe(String(0xbf9cf968));
    expect(
      identify({
        containers,
        pods: { annotations: { 'keptn.sh/container': 'typo' } },
      }).warnings,
    ).toEqual([
      'Deployment thing: keptn.sh/container names no container of it. Use one of proxy, main',
    ]);
  });

  it('is the same build in another stage, with other variables and another registry', () => {
    const build = (registry: string, tag: string) =>
      identify({
        containers: [
          { name: 'proxy', image: 'proxy:7' },
          {
            name: 'main',
            image: `${registry}/api:${tag}`,
            env: [{ name: 'R', value: registry }],
          },
        ],
      }).build;
    expect(build('dev.example', '1')).toBe(build('prod.example', '1'));
    expect(build('dev.example', '1')).not.toBe(build('dev.example', '2'));
  });

  it("goes by its object's name where a chart's components share one", () => {
    const pods = { labels: { [NAME]: 'redis' } };
    const both = toLiveWorkloads(
      ['redis-primary', 'redis-replica'].map(name =>
        deployment({ name, pods }),
      ),
    );
    expect(
      groupByApp(both, () => true)
        .get('redis')!
        .map(({ name }) => name),
    ).toEqual(['redis-primary', 'redis-replica']);
  });

  it('is the Argo Rollout, not the Deployment that lends it a template', () => {
    const rollout = {
      rules: argoRolloutKind,
      object: {
        metadata: { name: 'canary' },
        spec: { workloadRef: { kind: 'Deployment', name: 'thing' } },
      },
    };
    expect(toLiveWorkloads([deployment({}), rollout])).toMatchObject([
      { kind: 'Rollout', template: { spec: { containers: [main] } } },
    ]);
  });

  it('keeps the good entries of a list beside a malformed one', () => {
    const annotations = {
      'keptn.sh/pre-task': 'a, b,,a,not one',
      'throughline.dev/metadata': 'a=1,=2,a=x=y,__proto__=3',
    };
    const { lists, request, warnings } = identify({ object: { annotations } });
    expect([
      lists.preDeploymentTasks,
      request.metadata,
      warnings.length,
    ]).toEqual([['a', 'b'], { a: 'x=y' }, 3]);
  });

  it.each([
    ['migrate smoke', ['"migrate smoke"']],
    [
      Array.from({ length: 102 }, (_, n) => `t${n}`).join(),
      ['2 more than 100'],
    ],
  ])('keeps entry %# that cannot be run, so that it fails', (names, kept) => {
    const annotations = { 'keptn.sh/pre-task': names };
    expect(identify({ object: { annotations } }).misnamed).toEqual({
      preDeploymentTasks: kept,
    });
  });
});
