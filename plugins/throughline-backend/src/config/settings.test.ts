import { ConfigReader } from '@backstage/config';
import { pipelinesOf } from '../__testUtils__/pipelinesOf';
import { BUILT_IN_DRIVERS } from '../wiring/builtIn';
import { expandNamespace } from './namespaceTemplate';
import { readSettings } from './settings';

const stage = (name: string, more = {}) => ({
  name,
  cluster: 'local',
  namespace: '{{ app }}-{{ stage }}',
  ...more,
});
const withStages = (stages: object[], more = {}) =>
  pipelinesOf({ pipelines: { default: { stages } }, ...more });

describe('start-up', () => {
  it('works with no settings, and then allows no source', () => {
    expect(readSettings(new ConfigReader({}), BUILT_IN_DRIVERS)).toMatchObject({
      allowedSources: [],
      sources: { pollIntervalMs: 60_000 },
    });
  });

  it.each([
    [
      [stage('dev', { promotoin: 'manual' })],
      /pipelines\.default\.stages\[0\].*promotoin/,
    ],
    [
      [stage('dev', { namespace: '{{ team }}' })],
      /stages\[0\]\.namespace: \{\{ team \}\} is not known/,
    ],
    [
      [stage('dev', { platform: { ingressSufixes: [] } })],
      /stages\[0\]\.platform.*ingressSufixes/s,
    ],
    [[stage('Dev')], /stages\[0\]\.name/],
    [[stage('dev'), stage('dev')], /two stages are named dev/],
    [
      [stage('prod', { after: ['hardenning'] })],
      /after "hardenning", which is no stage/,
    ],
    [
      [stage('a', { after: ['b'] }), stage('b', { after: ['a'] })],
      /a, b wait for each other/,
    ],
    [
      [
        stage('end', { after: ['a'] }),
        stage('a', { after: { any: ['b'] } }),
        stage('b', { after: ['a'] }),
      ],
      /: stages a, b wait for each other/,
    ],
    [[stage('a', { after: ['a'] })], /stage a waits for itself/],
    [[stage('a', { after: { any: ['x'] } })], /after "x", which is no stage/],
    [[stage('a', { after: { some: ['x'] } })], /after: write a list of stages/],
    [[stage('a', { soak: '1h' })], /has a soak time, but comes after no stage/],
    [[stage('a', { driver: 'git' })], /git driver, but no settings/],
    [
      [stage('a', { driver: 'observe', autoRollback: true })],
      /only observes, so it cannot keep to/,
    ],
    [
      [stage('a', { fiaasApplications: true, approvals: { groups: ['sre'] } })],
      /applies FIAAS Applications as they come/,
    ],
    [
      [stage('a', { approvals: { groups: ['the sre team'] } })],
      /groups\[0\]: write an entity ref/,
    ],
    [
      [stage('a', { windows: [{ from: '09:00' }] })],
      /timeZone: name an IANA time zone/,
    ],
    [
      [stage('a', { windows: [{ from: '9am', timeZone: 'UTC' }] })],
      /from: write a time in quotes/,
    ],
    [
      [
        stage('a', {
          freezes: [{ from: '09:00', until: '2027-01-01', timeZone: 'UTC' }],
        }),
      ],
      /from: write a date/,
    ],
    [
      [
        stage('a', {
          freezes: [
            { from: '2027-01-01', until: '2027-01-01', timeZone: 'UTC' },
          ],
        }),
      ],
      /until: it must be after/,
    ],
  ])('is refused for %j', (stages, message) => {
    expect(() => withStages(stages)).toThrow(message);
  });

  it('is refused for an override of a stage that does not exist', () => {
    expect(() =>
      withStages([stage('dev')], { apps: { shop: { stages: { prod: {} } } } }),
    ).toThrow('throughline.apps.shop.stages.prod');
  });
});

describe('a pipeline', () => {
  it('lists each stage after those that it depends on', () => {
    const pipelines = withStages([
      stage('prod', { after: ['eu', 'us'] }),
      stage('us', { after: ['dev'] }),
      stage('dev'),
      stage('eu'),
    ]);
    expect(
      pipelines.stagesOf('default', 'shop')?.map(({ name }) => name),
    ).toEqual(['dev', 'us', 'eu', 'prod']);
  });

  it("takes an app's overrides for that app alone, merging maps", () => {
    const pipelines = withStages(
      [stage('dev', { metadata: { a: '1', b: '1' } })],
      {
        apps: {
          shop: {
            stages: {
              dev: {
                cluster: 'other',
                promotion: 'manual',
                metadata: { b: '2' },
              },
            },
          },
        },
      },
    );
    expect(pipelines.stagesOf('default', 'shop')).toMatchObject([
      { cluster: 'other', promotion: 'manual', metadata: { a: '1', b: '2' } },
    ]);
    expect(pipelines.stagesOf('default', 'tickets')).toMatchObject([
      { cluster: 'local', promotion: 'automatic' },
    ]);
    expect(pipelines.allStages().map(({ cluster }) => cluster)).toEqual([
      'local',
      'other',
    ]);
  });
});

describe('a namespace template', () => {
  const values = { app: 'shop', stage: 'dev', owner: 'group:default/payments' };

  it("takes the owner's name", () => {
    expect(expandNamespace('{{owner}}-{{ app }}', values)).toBe(
      'payments-shop',
    );
  });

  it("lets no entity name its way into one of the cluster's own", () => {
    expect(() =>
      expandNamespace('{{ app }}', { ...values, app: 'kube-system' }),
    ).toThrow("the cluster's own");
    expect(expandNamespace('default', values)).toBe('default');
  });

  it('says what the entity lacks, or what Kubernetes would refuse', () => {
    expect(() => expandNamespace('{{ system }}', values)).toThrow(
      'Set spec.system',
    );
    expect(() =>
      expandNamespace('{{ owner }}', {
        ...values,
        owner: 'group:default/team_a',
      }),
    ).toThrow('"team_a"');
  });
});
