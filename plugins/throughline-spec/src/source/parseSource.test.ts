import { isSourceFile } from '..';
import {
  contextFile,
  define,
  lint,
  parse,
  SPEC,
  taskFile,
} from '../__testUtils__/sources';

const api = { 'api.yaml': SPEC };
const one = (text: string): unknown[] => [expect.stringContaining(text)];

describe('a source', () => {
  it('gives one definition, whatever the order of its files', () => {
    const files = {
      'web.yml': SPEC,
      'api.yaml': `${SPEC}image: api:1\nreplicas: { maximum: 9 }\ncontext: { postDeploymentTasks: [smoke] }`,
      'context.yaml': [
        contextFile(
          '{ preDeploymentTasks: [migrate], metadata: { version: 1.10, constructor: no } }',
        ),
        taskFile('smoke'),
        taskFile(
          'migrate',
          '{ container: { image: m, args: [$(A), 1.0] }, retries: 2, timeout: 1h30m }',
        ),
      ].join('---\n'),
    };
    const none = {
      preDeploymentTasks: [],
      postDeploymentTasks: [],
      metadata: {},
    };
    expect(define(files)).toStrictEqual({
      context: {
        ...none,
        pipeline: 'default',
        releaseOn: 'change',
        preDeploymentTasks: ['migrate'],
        metadata: { version: '1.10', constructor: 'no' },
        promotionTasks: [],
        traceLinks: [],
      },
      tasks: [
        {
          name: 'migrate',
          container: { image: 'm', args: ['$(A)', '1.0'] },
          retries: 2,
          timeoutSeconds: 5400,
        },
        {
          name: 'smoke',
          container: { image: 'busybox' },
          retries: 0,
          timeoutSeconds: 300,
        },
      ],
      workloads: [
        {
          name: 'api',
          file: 'api.yaml',
          image: 'api:1',
          context: { ...none, postDeploymentTasks: ['smoke'] },
          spec: { version: 3, replicas: { maximum: 9 } },
        },
        { name: 'web', file: 'web.yml', context: none, spec: { version: 3 } },
      ],
    });
    expect(
      JSON.stringify(
        define(Object.fromEntries(Object.entries(files).reverse())),
      ),
    ).toBe(JSON.stringify(define(files)));
  });

  it('is named by the catalog, else its AppContext, else the fallback', () => {
    const files = { 'fiaas.yml': SPEC, 'context.yaml': contextFile('{}') };
    expect(define(files, { app: 'store' }).workloads[0].name).toBe('store');
    expect(lint(files, { app: 'store' })).toEqual(
      one('context.yaml:3:19: warning: the AppContext is named "shop"'),
    );
    expect(parse(files, { fallbackApp: 'folder' }).app).toBe('shop');
    expect(parse(api, { fallbackApp: 'My_Repo' })).toMatchObject({
      app: 'my-repo',
      problems: [],
    });
    expect(lint(api, { app: 'My_App' })).toEqual(
      one('error: the app cannot be named "My_App"'),
    );
  });

  it("takes only fiaas.yml and context from a repo's root, however broken or large the rest", () => {
    const files = {
      'paas.yml': SPEC,
      'compose.yaml': 'version: "3"\nservices: {}',
      'broken.yaml': '{{ if }}: [',
      'lock.yaml': 'a: b\n'.repeat(100_000),
      'checks.yaml': `${taskFile('smoke')}---\n${SPEC}`,
    };
    expect(parse(files, { app: 'shop', repoRoot: true })).toMatchObject({
      problems: [],
      definition: { workloads: [{ name: 'shop' }], tasks: [{ name: 'smoke' }] },
    });
  });

  it("never quotes other tools' documents", () => {
    const foreign = {
      'secret.yaml':
        'apiVersion: v1\nkind: Secret\nhunter2: !hunter2 a\nhunter2: *hunter2',
      'chart.yaml': 'apiVersion: v2\nversion: 1.0.0',
      'tekton.yaml': 'apiVersion: tekton.dev/v1\nkind: Task',
    };
    const noisy = {
      'a.yaml': 'a: "\\hunter2"',
      'b.yaml': 'a: |hunter2\n b',
      'c.yaml': 'image: hunter2',
      'd.yaml': 'hunter2',
    };
    const { problems } = parse({ ...api, ...noisy, ...foreign });
    expect(problems.map(problem => problem.file)).toEqual(
      Object.keys({ ...noisy, ...foreign }).sort(),
    );
    expect(JSON.stringify(problems)).not.toContain('hunter2');
  });

  it('checks the pipeline and stage names when it is given them', () => {
    const options = {
      app: 'shop',
      stages: (name: string) =>
        name === 'default' ? ['dev', 'prod'] : undefined,
    };
    expect(
      lint({ ...api, 'c.yaml': contextFile('{ pipeline: fast }') }, options),
    ).toEqual(['c.yaml:4:19: error: there is no pipeline named "fast"']);
    expect(
      lint({ 'api.yaml': `${SPEC}stages:\n  production: {}` }, options),
    ).toEqual([
      expect.stringMatching(
        /^api.yaml:3:3: warning: .*"production".*did you mean "prod"/,
      ),
    ]);
  });

  it('points at an unknown task in any context, unless the file is linted alone', () => {
    const context = {
      'c.yaml': contextFile('{ promotionTasks: [smoke, smok] }'),
    };
    const spec = {
      'api.yaml': `${SPEC}context:\n  preDeploymentTasks: [constructor]`,
    };
    expect(lint({ ...spec, ...context, 't.yaml': taskFile('smoke') })).toEqual([
      'api.yaml:3:24: error: unknown task "constructor"',
      'c.yaml:4:33: error: unknown task "smok"; did you mean "smoke"?',
    ]);
    expect(lint(context, { partial: true })).toEqual([]);
    expect(lint(spec, { partial: true })).toEqual([]);
  });

  it.each([
    [{ 'c.yaml': contextFile('{}') }, 'the source has no workload'],
    [{ ...api, 'api.yml': SPEC }, 'already has a spec, at api.yaml:1'],
    [
      { ...api, 'api-blocked.yaml': SPEC },
      'also the name of an object of the workload api',
    ],
    [
      {
        'api.yaml': `${SPEC}ingress: [{ annotations: { a: b } }]`,
        'api-1.yaml': SPEC,
      },
      'also the name of an object',
    ],
    [
      {
        ...api,
        'a.yaml': 'apiVersion: fiaas.schibsted.io/v1\nkind: Application',
      },
      'cannot be part of',
    ],
    [{ 'My_Api.yaml': SPEC }, 'not a valid name'],
    [{ '3d.yaml': SPEC }, 'cannot start with a digit'],
    [{ ...api, 'web.yaml': 'verison: 3' }, 'did you mean "version"'],
    [{ 'fiaas.yml': 'admin_access: true' }, 'version is missing'],
    [
      { ...api, 'a.yaml': contextFile('{}'), 'b.yaml': contextFile('{}') },
      'already has an AppContext, at a.yaml:1',
    ],
    [
      { ...api, 'a.yaml': taskFile('a'), 'b.yaml': taskFile('a') },
      'already defined at a.yaml:1',
    ],
    [{ ...api, 'a.yaml': taskFile('A_b') }, 'metadata.name cannot be "A_b"'],
    [
      { ...api, 'c.yaml': contextFile('{}').replace('.dev', '.io') },
      'unknown apiVersion',
    ],
    [{ ...api, 'c.yaml': 'kind: AppContext' }, 'apiVersion is missing'],
    [
      { ...api, 'c.yaml': contextFile('{ pre_deployment_tasks: [a] }') },
      'did you mean "preDeploymentTasks"',
    ],
    [
      { ...api, 'c.yaml': contextFile('\npreDeploymentTasks: [a]') },
      'would never run',
    ],
    [
      { ...api, 'c.yaml': contextFile('{ traceLinks: [00-1-2-01] }') },
      'trace id must be 32 hex digits',
    ],
    [
      { ...api, 'c.yaml': contextFile('{ metadata: { __proto__: a } }') },
      'cannot have the key "__proto__"',
    ],
    [
      {
        ...api,
        'c.yaml': contextFile('{ promotionTasks: [a, a] }'),
        'a.yaml': taskFile('a'),
      },
      'names "a" twice',
    ],
  ])('is refused with one error: case %#', (files, message) => {
    expect(parse(files, { app: 'shop', observed: () => false })).toEqual({
      app: 'shop',
      problems: [
        expect.objectContaining({
          severity: 'error',
          message: expect.stringContaining(message),
        }),
      ],
    });
  });

  it('accepts what is unsupported when it asks for nothing', () => {
    const spec =
      'extensions: {}\nmetrics: { datadog: { enabled: false } }\ncontext: { preDeploymentEvaluations: [] }';
    expect(lint({ 'api.yaml': SPEC + spec })).toEqual([]);
  });

  it('is made of the YAML files directly in its folder', () => {
    const paths = [
      'a.yaml',
      'a.YML',
      'a.json',
      'old/a.yaml',
      '._a.yaml',
      'a.yaml.bak',
    ];
    expect(paths.filter(isSourceFile)).toEqual(['a.yaml', 'a.YML']);
  });
});
