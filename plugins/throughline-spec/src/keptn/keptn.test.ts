import * as fc from 'fast-check';
import { readKeptnResources } from '..';
import {
  define,
  keptn,
  keptnFile,
  lint,
  parse,
} from '../__testUtils__/sources';

const LINK = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`;
const task = (id: string, spec: object, version?: string) =>
  keptn('KeptnTaskDefinition', id, spec, version);
const metric = (id: string, more: object = {}) =>
  keptn('KeptnMetric', id, {
    provider: { name: 'prom' },
    query: id,
    fetchIntervalSeconds: 5,
    ...more,
  });
const evaluation = (id: string, keptnMetricRef: object, more: object = {}) =>
  keptn('KeptnEvaluationDefinition', id, {
    objectives: [{ keptnMetricRef, evaluationTarget: '<2' }],
    ...more,
  });
const provider = (id: string, targetServer: string) =>
  keptn('KeptnMetricsProvider', id, { type: 'prometheus', targetServer });

describe("Keptn's documents in a source", () => {
  it("reads the proposal's spelling of a context, and leaves out a bad link with a warning", () => {
    const { definition, problems } = parse(
      keptnFile({
        kind: 'KeptnAppContext',
        name: 'shop',
        spec: { metadata: [{ b: 1 }, { a: 'x' }], traceLinks: ['<id>', LINK] },
      }),
    );
    expect(definition?.context).toMatchObject({
      metadata: { a: 'x', b: '1' },
      traceLinks: [LINK],
    });
    expect(problems).toMatchObject([{ severity: 'warning', line: 8 }]);
  });

  it('takes both the matrix and the context from a v1alpha3 KeptnApp, and only from that', () => {
    const spec = {
      version: '2',
      workloads: [{ name: 'api', version: '1' }],
      preDeploymentTasks: ['a.b'],
    };
    expect(
      define(
        keptnFile(
          keptn('KeptnApp', 'shop', spec, 'v1alpha3'),
          task('a.b', { function: { inline: { code: 'x' } } }, 'v1alpha3'),
        ),
      ),
    ).toMatchObject({
      context: { preDeploymentTasks: ['a.b'] },
      matrix: { version: '2', revision: 1 },
      tasks: [{ name: 'a.b', script: { runtime: 'deno' } }],
    });
    expect(lint(keptnFile(keptn('KeptnApp', 'shop', spec)))).toEqual([
      expect.stringContaining('would never run'),
    ]);
  });

  it("gives a container task Keptn's defaults, and drops what is harmless", () => {
    const container = {
      name: 'c',
      image: 'a',
      ports: [{ containerPort: 80 }],
      volumeMounts: [{ name: 'v', mountPath: '/cache' }],
    };
    const { definition, problems } = parse(
      keptnFile(
        task('t', { container, automountServiceAccountToken: { type: true } }),
      ),
    );
    expect(definition?.tasks).toEqual([
      {
        name: 't',
        container: { image: 'a' },
        retries: 10,
        timeoutSeconds: 300,
        scratch: '/cache',
        serviceAccount: { name: 'default', mountToken: true },
        origin: 'keptn',
      },
    ]);
    expect(problems).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('ports') },
    ]);
  });

  it("follows a functionRef, where the child's parameters win", () => {
    const parent = task('parent', {
      deno: {
        httpRef: { url: 'https://example.com/a.ts' },
        parameters: { map: { a: '1', b: '1' } },
        secureParameters: { secret: 's' },
      },
    });
    const child = task('child', {
      deno: {
        functionRef: { name: 'parent' },
        parameters: { map: { b: '2' } },
      },
    });
    expect(define(keptnFile(child, parent)).tasks[0].script).toEqual({
      runtime: 'deno',
      source: { url: 'https://example.com/a.ts' },
      parameters: { a: '1', b: '2' },
      secret: 's',
    });
  });

  it('joins an evaluation with its metric and provider', () => {
    const documents = [
      evaluation('e', { name: 'm', namespace: 'b' }),
      metric('a/m'),
      metric('b/m', { range: {} }),
    ];
    expect(
      define(
        keptnFile(...documents, provider('prom', 'http://prom.example.com')),
      ).evaluations,
    ).toEqual([
      {
        name: 'e',
        objectives: [
          {
            name: 'm',
            provider: { server: 'http://prom.example.com' },
            query: 'b/m',
            target: { operator: '<', value: 2 },
            range: { seconds: 300, stepSeconds: 15, aggregation: 'first' },
          },
        ],
        retries: 9,
        intervalSeconds: 5,
        origin: 'keptn',
      },
    ]);
    expect(
      define(keptnFile(...documents)).evaluations?.[0].objectives[0].provider,
    ).toEqual({ name: 'prom' });
  });

  it.each([
    [
      task('t', {
        container: { image: 'a', securityContext: { privileged: true } },
      }),
      'error: .*may only lower',
    ],
    [
      task('t', { deno: { functionRef: { name: 't' } } }),
      'error: .*no script of its own',
    ],
    [
      task('t', { deno: { cmdParameters: 'a' } }),
      'error: .*exactly one source',
    ],
    [task('t', {}, 'v2'), 'error: .*cannot have the apiVersion'],
    [evaluation('e', { name: 'gone' }), 'error: unknown KeptnMetric "gone"'],
    [metric('m', { range: { step: '1m' } }), 'error: .*no aggregation'],
    [
      keptn('KeptnAppContxt', 'shop', {}),
      'error: .*did you mean "KeptnAppContext"',
    ],
    [keptn('ＫｅｐｔｎＡｐｐ', 'shop', {}), 'error: .*did you mean "KeptnApp"'],
    [keptn('KeptnConfig', 'c', {}), 'warning: .*is ignored'],
    [
      keptn('KeptnMetricsProvider', 'p', {
        targetServer: 'http://p',
        secretKeyRef: { name: 's' },
      }),
      "warning: .*operator's settings",
    ],
  ])('says what is wrong in case %#', (document, message) => {
    expect(lint({ 'api.yaml': 'version: 3', ...keptnFile(document) })).toEqual([
      expect.stringMatching(message),
    ]);
  });
});

describe("Keptn's resources in a cluster", () => {
  const read = (...resources: unknown[]) =>
    readKeptnResources(resources, {
      app: 'shop',
      namespace: 'dev',
      keptnNamespace: 'keptn',
    });
  const image = (name: string) => ({
    container: { name: 'c', image: name, resources: {} },
  });

  it("looks in the app's namespace, then in Keptn's, and nowhere else", () => {
    const { tasks, evaluations } = read(
      task('keptn/a', image('global')),
      task('dev/a', image('local')),
      task('keptn/b', image('global')),
      task('prod/c', image('other')),
      evaluation('keptn/e', { name: 'm', namespace: 'metrics' }),
      metric('dev/m'),
      metric('metrics/m'),
      provider('dev/prom', 'http://dev'),
      provider('metrics/prom', 'http://metrics'),
    );
    expect(tasks.map(({ container }) => container.image)).toEqual([
      'local',
      'global',
    ]);
    expect(evaluations[0].objectives).toMatchObject([
      { query: 'metrics/m', provider: { server: 'http://metrics' } },
    ]);
  });

  it("takes the server's defaults and empty fields for nothing", () => {
    const deno = {
      inline: { code: 'x' },
      httpRef: {},
      functionRef: { name: '' },
      parameters: {},
    };
    const live = {
      ...task('dev/t', {
        deno,
        retries: 10,
        timeout: '5m0s',
        ttlSecondsAfterFinished: 300,
      }),
      status: {},
    };
    expect(read(live).tasks).toEqual(
      define(keptnFile(task('t', { deno: { inline: { code: 'x' } } }))).tasks,
    );
  });

  it('lets a broken definition harm only what uses it, and does not fall back to another', () => {
    const result = read(
      task('dev/a', {}),
      task('keptn/a', image('x')),
      task('dev/b', image('x')),
      evaluation('dev/e', { name: 'm' }),
      metric('dev/m', { query: '' }),
    );
    expect(result).toMatchObject({
      tasks: [{ name: 'b' }],
      evaluations: [],
      warnings: [],
    });
    expect(result.faults).toEqual([
      {
        kind: 'task',
        name: 'a',
        reason: expect.stringContaining('exactly one'),
      },
      {
        kind: 'evaluation',
        name: 'e',
        reason: expect.stringContaining('KeptnMetric dev/m'),
      },
    ]);
  });

  it('keeps every check of a broken context', () => {
    const { context, faults, warnings } = read(
      keptn('KeptnAppContext', 'dev/shop', {
        preDeploymentTasks: ['a', 'Bad Name', 'a'],
        postDeploymentEvaluations: 'e',
        metadata: { '': 'x', team: 't' },
      }),
    );
    expect(context).toMatchObject({
      preDeploymentTasks: ['a', 'Bad Name'],
      postDeploymentEvaluations: ['e'],
      metadata: { team: 't' },
    });
    expect(faults).toMatchObject([{ kind: 'task', name: 'Bad Name' }]);
    expect(warnings).toHaveLength(3);
  });

  it('keeps the checks under a misspelled key', () => {
    const { context, warnings } = read(
      keptn('KeptnAppContext', 'dev/shop', { postDeploymentTask: ['a'] }),
    );
    expect(context).toMatchObject({
      preDeploymentTasks: [],
      postDeploymentTasks: ['a'],
    });
    expect(warnings).toEqual([expect.stringContaining('did you mean')]);
  });

  it('ignores a KeptnApp that Keptn generated, which only a label marks', () => {
    const app = (key: string) => ({
      ...keptn('KeptnApp', 'dev/shop', { version: '1', revision: 2 }),
      metadata: {
        name: 'shop',
        namespace: 'dev',
        [key]: { 'app.kubernetes.io/managed-by': 'keptn' },
      },
    });
    expect(read(app('labels')).matrix).toBeUndefined();
    expect(read(app('annotations')).matrix).toEqual({
      version: '1',
      revision: 2,
      workloads: [],
    });
  });

  it('never throws', async () => {
    const key = fc.constantFrom(
      ...'container deno env name inline code functionRef objectives keptnMetricRef range provider workloads metadata spanLinks preDeploymentTasks volumeMounts imagePullSecrets resources limits cpu'.split(
        ' ',
      ),
    );
    const { value } = fc.letrec(tie => ({
      value: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom<unknown>('shop', '', 1, null, true),
        fc.array(tie('value'), { maxLength: 2 }),
        fc.dictionary(key, tie('value'), { maxKeys: 6 }),
      ),
    }));
    const kinds = [
      'KeptnApp',
      'KeptnAppContext',
      'KeptnTaskDefinition',
      'KeptnEvaluationDefinition',
      'KeptnMetric',
    ];
    await fc.assert(
      fc.property(value, spec => {
        const documents = kinds.map(kind =>
          keptn(kind, 'dev/shop', spec as object),
        );
        expect(() => [
          read(spec, ...documents),
          parse(keptnFile(...documents)),
        ]).not.toThrow();
      }),
      { numRuns: 500 },
    );
  });
});

describe("a KeptnTaskDefinition's labels and annotations", () => {
  const definition = {
    ...task('warm', { container: { image: 'warm:1' } }),
    metadata: {
      name: 'warm',
      namespace: 'shop',
      labels: {
        team: 'pay',
        app: 'api',
        'job-name': 'x',
        'app.kubernetes.io/instance': 'shop',
      },
      annotations: {
        'sidecar.istio.io/inject': 'false',
        'argocd.argoproj.io/tracking-id': 'shop',
        'kubectl.kubernetes.io/last-applied-configuration': '{}',
        'throughline.dev/release': '1',
      },
    },
  };

  it.each([
    ['a source', () => define(keptnFile(definition)).tasks],
    [
      'a cluster',
      () =>
        readKeptnResources([definition], {
          app: 'shop',
          namespace: 'shop',
          keptnNamespace: 'keptn-system',
        }).tasks,
    ],
  ])("are the task's in %s, but for those that track or select", (_, read) => {
    const [{ labels, annotations }] = read();
    expect(labels).toEqual({ team: 'pay' });
    expect(annotations).toEqual({ 'sidecar.istio.io/inject': 'false' });
  });
});
