import {
  contextFile,
  evaluationFile,
  keptn,
  keptnFile,
  lint,
  parse,
  SPEC,
  taskFile,
} from '../__testUtils__/sources';
import { buildJsonSchemas } from '../jsonSchemas';
import { resolvePlatform } from '..';

const UNKNOWN = [
  'owner: me',
  'kind: StatefulSet',
  'volumes: [{ name: data }]',
  'host: shop.example.com',
  'autoscaler: { enabled: true }',
  'resources: { limits: { gpu: 1 } }',
  'ports: [{ node_port: 30000 }]',
  'ingress: [{ paths: [{ rewrite: / }] }]',
  'healthchecks: { liveness: { http: { scheme: HTTPS } } }',
  'extensions: { tls: { ciphers: a } }',
  'context: { owner: me }',
  'stages: { prod: { owner: me } }',
];

const MISSPELLED = [
  'helthchecks: { liveness: { http: { path: /up } } }',
  'replicas: { maximun: 9 }',
  'ports: [{ targetPort: 5000 }]',
  'healthchecks: { liveness: { http: { paht: /up } } }',
];

describe('an unknown key', () => {
  it.each([...UNKNOWN, ...MISSPELLED])('is an error in a spec: %j', line => {
    expect(lint({ 'api.yaml': SPEC + line })).toEqual([
      expect.stringMatching(/^api.yaml:2:\d+: error/),
    ]);
  });

  it.each([
    contextFile('{ owner: me }'),
    `${contextFile('{}')}status: { a: b }`,
    contextFile('{}').replace('name: shop', 'name: shop, labels: { a: b }'),
    taskFile('a', '{ container: { image: a }, schedule: daily }'),
    evaluationFile('a', '', 'owner: me'),
    'apiVersion: throughline.dev/v1\nkind: ReleaseMatrix\nmetadata: { name: shop }\nspec: { version: a, workloads: [{ name: api, version: a, owner: me }] }',
  ])('is an error in context: %j', content => {
    expect(lint({ 'api.yaml': SPEC, 'context.yaml': content })).toEqual([
      expect.stringMatching(/^context.yaml:\d+:\d+: error: unknown key/),
    ]);
  });

  it.each([...UNKNOWN, ...MISSPELLED])(
    "is a warning in FIAAS's file and mode, until the spec leaves them: %j",
    line => {
      const inMode = {
        app: 'shop',
        platforms: () => [resolvePlatform({ compatibility: 'fiaas' })],
      };
      const severities = (...input: Parameters<typeof parse>) =>
        parse(...input).problems.map(({ severity }) => severity);
      expect(severities({ 'fiaas.yml': SPEC + line })).toEqual(['warning']);
      expect(severities({ 'api.yaml': SPEC + line }, inMode)).toEqual([
        'warning',
      ]);
      expect(
        severities({ 'fiaas.yml': `${SPEC}compatibility: none\n${line}` }),
      ).toEqual(['error']);
    },
  );

  it('has no effect there, as it had none in FIAAS', () => {
    const { definition } = parse({ 'fiaas.yml': SPEC + MISSPELLED[0] });
    expect(definition?.workloads[0].spec).toEqual({ version: 3 });
  });

  it.each([
    'verison: 3',
    `${SPEC}contxt: { preDeploymentTasks: [a] }`,
    `${SPEC}context: { preDeploymentTask: [a] }`,
    `${SPEC}stages: { prod: { replcas: { minimum: 4 } } }`,
    `${SPEC}ingress: [{ scpoe: office }]`,
  ])(
    'stays an error there if FIAAS needs it, or it was meant for us: %j',
    text => {
      expect(lint({ 'fiaas.yml': text })).toEqual([
        expect.stringMatching(/error: unknown key .*did you mean/),
      ]);
    },
  );

  it('is a warning if it only holds anchors that are used', () => {
    const spec = `${SPEC}x-sizes: { small: &small { cpu: 100m } }\n`;
    expect(lint({ 'api.yaml': spec })).toEqual([
      'api.yaml:2:1: error: unknown key "x-sizes"',
    ]);
    expect(
      lint({ 'api.yaml': `${spec}resources: { requests: *small }` }),
    ).toEqual(['api.yaml:2:1: warning: unknown key "x-sizes" is ignored']);
  });

  it("is a warning in Keptn's documents, which have more keys than we read", () => {
    const task = { container: { image: 'a' }, priority: 'high' };
    expect(lint(keptnFile(keptn('KeptnTaskDefinition', 'a', task)))).toEqual([
      expect.stringContaining('warning: unknown key "priority" in spec'),
    ]);
  });

  it('is refused by the published schema just where lint refuses it', () => {
    const schema = buildJsonSchemas()['app-spec.schema.json'] as {
      properties: object;
      additionalProperties: unknown;
    };
    expect(schema.additionalProperties).toBe(false);
    for (const key of ['namespace', 'host', 'kind', 'volumes', 'owner'])
      expect([key, key in schema.properties]).toEqual([
        key,
        parse({ 'api.yaml': `${SPEC}${key}: a` }).definition !== undefined,
      ]);
  });
});
