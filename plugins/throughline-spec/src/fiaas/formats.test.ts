import {
  parseApplication,
  parseClusterConfig,
  renderWorkload,
  resolvePlatform,
  specAsV3,
} from '..';
import {
  define,
  lint,
  renderOn,
  routesOf,
  SPEC,
  templateOf,
} from '../__testUtils__/sources';
import { FLAGS } from './flags';

describe('version 2', () => {
  const read = (spec: string): object =>
    define({ 'api.yaml': `version: 2\n${spec}` }).workloads[0].spec;
  const unset = { cpu: 'none', memory: 'none' };

  it('keeps its own defaults', () => {
    expect(read('')).toEqual({
      version: 3,
      replicas: { minimum: 2, maximum: 2 },
      ports: [{ protocol: 'http', name: 'http', port: 80, target_port: 80 }],
      ingress: [{ paths: [{ path: '/', port: 'http' }] }],
      healthchecks: { liveness: { http: { path: '/', port: 'http' } } },
      resources: { limits: unset, requests: unset },
      metrics: { prometheus: { path: '/internal-backstage/prometheus' } },
    });
  });

  it.each([
    [
      'replicas: 6\nautoscaler: { enabled: yes }',
      { replicas: { minimum: 2, maximum: 6 } },
    ],
    [
      'replicas: 1\nautoscaler: { enabled: yes }',
      { replicas: { minimum: 1, maximum: 1 } },
    ],
    [
      'replicas: 6\nautoscaler: { min_replicas: 3 }',
      { replicas: { minimum: 6 } },
    ],
    [
      'ports: [{ protocol: tcp, name: db }]',
      { ingress: [], healthchecks: { liveness: { tcp: { port: 'db' } } } },
    ],
    [
      'host: a.io\nports: [{ name: web, path: /a }]\nhealthchecks: { readiness: { period_seconds: 1 } }',
      {
        ingress: [{ host: 'a.io', paths: [{ path: '/a', port: 'web' }] }],
        healthchecks: { readiness: { http: { path: '/a', port: 'web' } } },
      },
    ],
    [
      'resources: { requests: { cpu: 2 } }',
      { resources: { limits: unset, requests: { cpu: '2', memory: 'none' } } },
    ],
  ])('reads %j', (spec, v3) => expect(read(spec)).toMatchObject(v3));

  it('has its problems reported where they were written', () => {
    const spec =
      'version: 2\nhots: a.io\nprometheus: { port: admin }\nhas_secrets: true\nenv: { A: b }';
    expect(lint({ 'api.yaml': spec })).toEqual([
      'api.yaml:1:10: warning: version 2 is deprecated',
      expect.stringMatching(/^api.yaml:2:1: warning: .*did you mean "host"/),
      expect.stringMatching(/^api.yaml:3:21: warning: .*no such port/),
      expect.stringMatching(/^api.yaml:4:1: warning: .*dropped/),
      expect.stringMatching(
        /^api.yaml:5:1: warning: .*version 2 has no such key/,
      ),
    ]);
  });
});

describe('an Application', () => {
  const resource = (
    spec: object = {},
    labels: object = { 'fiaas/deployment_id': '7' },
  ): object => ({
    metadata: { name: 'shop', uid: 'u', labels, managedFields: [{}] },
    spec: {
      application: 'shop',
      image: 'shop:1',
      config: { version: 3 },
      ...spec,
    },
  });

  it('owns its objects, and adds its labels between the spec and ours', () => {
    const { definition, origin, problems } = parseApplication(
      resource({
        config: {
          version: 3,
          labels: { pod: { a: 'spec', b: 'spec', c: 'spec' } },
        },
        additional_labels: {
          global: { b: 'global', c: 'global' },
          pod: { c: 'pod', 'fiaas/deployment_id': 'x' },
          status: { d: 'status' },
        },
      }),
    );
    expect(problems).toEqual([]);
    const [workload] = definition!.workloads;
    expect(workload).toMatchObject({ name: 'shop', image: 'shop:1' });
    const manifests = renderWorkload({
      app: 'shop',
      stage: 'a',
      namespace: 'a',
      image: 'a',
      workload,
      platform: resolvePlatform(),
      application: origin,
    });
    for (const { metadata } of manifests)
      expect(metadata).toMatchObject({
        labels: { b: 'global', 'fiaas/deployment_id': '7' },
        ownerReferences: [
          {
            kind: 'Application',
            name: 'shop',
            uid: 'u',
            controller: true,
            blockOwnerDeletion: true,
          },
        ],
      });
    const { metadata } = templateOf(manifests);
    expect(metadata?.labels).toMatchObject({
      a: 'spec',
      b: 'global',
      c: 'pod',
      'fiaas/deployment_id': '7',
    });
    expect(metadata).not.toHaveProperty('labels.d');
    expect(metadata).not.toHaveProperty('ownerReferences');
  });

  it.each([
    [{ image: 'A B' }, 'spec.image cannot be'],
    [{ config: undefined }, 'spec.config must hold'],
    [{ config: {} }, 'version is missing'],
    [{ config: { version: 3, replicas: 3 } }, 'must be a map'],
    [
      { config: { version: 3, env: { A: 'a'.repeat(300_000) } } },
      'larger than the limit',
    ],
    [{ additional_labels: { pod: { a: 'b c' } } }, 'value of a label'],
  ])('that is refused still says whom to tell: case %#', (spec, message) => {
    const parsed = parseApplication(resource(spec));
    expect(parsed).toMatchObject({
      app: 'shop',
      origin: { deploymentId: '7' },
      problems: [
        { severity: 'error', message: expect.stringContaining(message) },
      ],
    });
    expect(parsed.definition).toBeUndefined();
  });

  it.each([null, 'text', [], {}, resource({}, {})])(
    'has no origin if it is %j',
    value => {
      const { origin, definition, problems } = parseApplication(value);
      expect([origin, definition, problems[0].severity]).toEqual([
        undefined,
        undefined,
        'error',
      ]);
    },
  );
});

describe('the spec for a hook', () => {
  it("has no defaults, the stage's overrides, and extensions with their types", () => {
    const spec = `extensions: { tls: true, mesh: { on: yes, weight: 3, id: "4", version: 1.10, peers: [a, null] } }
stages: { prod: { replicas: { minimum: 3 }, extensions: { mesh: { weight: 5 } } } }`;
    const [workload] = JSON.parse(
      JSON.stringify(define({ 'api.yaml': SPEC + spec }).workloads),
    );
    expect(specAsV3(workload, 'prod')).toEqual({
      version: 3,
      replicas: { minimum: 3 },
      extensions: {
        tls: true,
        mesh: {
          on: true,
          weight: 5,
          id: '4',
          version: '1.10',
          peers: ['a', null],
        },
      },
    });
  });
});

describe('a cluster_config.yaml', () => {
  const read = (content: string): ReturnType<typeof parseClusterConfig> =>
    parseClusterConfig({ path: 'c.yaml', content });

  it('can set each of its flags', () => {
    const values: Record<string, string> = {
      'service-type': 'NodePort',
      'use-ingress-tls': 'default_on',
      'datadog-container-memory': '1Gi',
      'pdb-unhealthy-pod-eviction-policy': 'AlwaysAllow',
      'tls-certificate-issuer-type-default': 'a.io/issuer',
      'tls-certificate-issuer-type-overrides': 'a.io=a.io/issuer',
    };
    const samples = {
      value: '1',
      switch: 'true',
      negated: 'true',
      list: 'a.io',
      pairs: 'a.io=b.io',
    };
    for (const [flag, { key, form }] of Object.entries(FLAGS)) {
      const { platform, problems } = read(
        `${flag}: ${values[flag] ?? samples[form]}`,
      );
      expect(problems).toEqual([]);
      expect(resolvePlatform(platform)).toHaveProperty(key);
    }
  });

  it('means what it meant to the daemon', () => {
    const flags =
      'disable-service-links: true\nglobal-env: [A=b=c]\nsecrets-init-container-image: old\nport: 5000\nenvironment: ""';
    expect(read(flags)).toEqual({
      platform: {
        opened: { annotations: ['iam.amazonaws.com/role'] },
        compatibility: 'fiaas',
        enableServiceLinks: false,
        globalEnv: { A: 'b=c' },
        secrets: { providers: { default: { image: 'old', mountToken: true } } },
      },
      problems: [],
    });
    expect(
      read(`${flags}\nsecret-init-containers: [default=new]`).platform?.secrets,
    ).toEqual({ providers: { default: { image: 'new' } } });
  });

  it("has Python's rewrite rules translated", () => {
    const { platform } = read(
      String.raw`host-rewrite-rule: ['(?P<app>\w+)\.(\w+)\.io=\g<app>.\g<2>1.\2.dev']`,
    );
    expect(
      routesOf(renderOn('ingress: [{ host: a.b.io }]', platform!)),
    ).toEqual(['api: a.b1.b.dev/ > api:80']);
  });

  it('has every problem reported at its line', () => {
    const { platform, problems } = read(
      'ingress-sufix: a.io\nservice-type: Public\nglobal-env: [A]\ncolour: red',
    );
    expect(platform).toBeUndefined();
    expect(
      problems.map(
        ({ line, severity, message }) => `${line} ${severity} ${message}`,
      ),
    ).toEqual([
      expect.stringMatching(/^1 warning .*did you mean "ingress-suffix"/),
      expect.stringMatching(/^2 error service-type: .*"Public"/),
      expect.stringMatching(/^3 error .*not a pair/),
      expect.stringMatching(/^4 warning .*"colour"/),
    ]);
  });
});
