import { SOURCE_LIMITS as LIMITS } from '@throughline/backstage-plugin-spec';
import {
  context,
  evaluation,
  named,
  spec,
  task,
} from '../../harness/documents';
import { yamlOf } from '../../rig/putFile';
import { denseSize, times } from './Case';
import type { PureCase } from './inProcess';
import { APP, lint, release } from './release';
import {
  appWith,
  checks,
  mapOf,
  NEEDS,
  queries,
  workloads,
  type Files,
} from './sources';

const QUERY_LENGTH = 16_384;
const SPEC = yamlOf(spec());

const valid = (
  name: string,
  maximum: number,
  filesOf: (n: number) => Files,
): PureCase => ({
  name,
  maximum,
  prepare: n => release(filesOf(n)),
});
const faulty = (
  name: string,
  maximum: number,
  problem: string,
  filesOf: (n: number) => Files,
): PureCase => ({
  name,
  maximum,
  prepare: n => lint(filesOf(n), problem),
});

const withSpec = (more: object) => ({ 'api.yaml': spec('1', more) });
/** `unit`, as often as fits in `length` characters. */
const fill = (unit: string, length: number) =>
  unit.repeat(Math.floor(length / unit.length));
const longName = (prefix: string, index: number) =>
  `${prefix}-${index}-`.padEnd(60, 'x');
const script = (name: string, code: string) =>
  task(name, '', { container: undefined, python: { code } });
const keptn = (kind: string, name: string, body: object) => ({
  apiVersion:
    kind === 'KeptnMetric' ? 'metrics.keptn.sh/v1' : 'lifecycle.keptn.sh/v1',
  kind,
  metadata: { name },
  spec: body,
});

/** `n` metrics, and an objective for each that names it with this prefix. */
const keptnMetrics = (n: number, prefix: string) =>
  appWith(APP, {}, [
    ...times(n, index =>
      keptn('KeptnMetric', `metric-${index}`, {
        provider: { name: 'prometheus' },
        query: 'up',
      }),
    ),
    ...times(n / 10, group =>
      keptn('KeptnEvaluationDefinition', `check-${group}`, {
        objectives: times(10, index => ({
          keptnMetricRef: { name: `${prefix}-${group * 10 + index}` },
          evaluationTarget: '>0',
        })),
      }),
    ),
  ]);

/** The limits on a source, with files that are released. */
const VALID: PureCase[] = [
  valid('files', LIMITS.files, n => ({
    'api.yaml': spec(),
    ...Object.fromEntries(
      times(n - 1, index => [
        `check-${index}.yaml`,
        index % 2
          ? task(`check-${index}`, 'true')
          : evaluation(`check-${index}`, 'up', '> 0'),
      ]),
    ),
  })),
  valid('bytes in a file: spaces', LIMITS.fileBytes, n => ({
    'api.yaml': `${SPEC}${fill(' ', n - SPEC.length)}`,
  })),
  valid('bytes in a file: lines of text', LIMITS.fileBytes, n => ({
    'api.yaml': `${SPEC}extensions:\n  notes: |\n${fill('    a\n\n', n - SPEC.length - 30)}`,
  })),
  valid('bytes in a file: escapes', LIMITS.fileBytes, n => ({
    'api.yaml': `${SPEC}extensions:\n  notes: "${fill('\\" ', n - SPEC.length - 30)}"`,
  })),
  valid('bytes in all files', LIMITS.totalBytes, n => ({
    'api.yaml': spec(),
    ...Object.fromEntries(
      times(16, index => [
        `check-${index}.yaml`,
        script(`check-${index}`, fill('pass;', n / 16 - 300)),
      ]),
    ),
  })),
  valid('tokens', LIMITS.tokens, n => ({
    'api.yaml': `${SPEC}extensions:\n  notes: [${fill('a,', (n - 100) / 1.5)}]`,
  })),
  valid('depth', LIMITS.depth, n => ({
    'api.yaml': `${SPEC}extensions:\n  notes:\n${`  - ${'['.repeat(n - 3)}a${']'.repeat(n - 3)}\n`.repeat(100)}`,
  })),
  valid('bytes that aliases add', LIMITS.aliasBytes, n => ({
    'api.yaml': `${SPEC}extensions:\n  notes: [&a [a, b, c, d], ${times(Math.floor(n / 15), () => '*a')}]`,
  })),
  valid('workloads', LIMITS.workloads, n =>
    workloads(APP, n, { ingress: undefined }),
  ),
  faulty(
    'workloads and artifacts with Helm keys',
    LIMITS.workloads,
    'which the artifact',
    n => ({
      'context.yaml': times(n, index => [
        named(`w${index}`, '1', {
          set: {
            helm: { repository: `w${index}.repository`, tag: `w${index}.tag` },
          },
        }),
        {
          ...named(`a${index}`, '1'),
          kind: 'Artifact',
          spec: { version: '1', set: { helm: index ? `a${index}` : 'w0' } },
        },
      ]).flat(),
    }),
  ),
  valid('stages that a spec overrides', LIMITS.stages, n =>
    withSpec({
      env: mapOf(50, 'a'),
      stages: Object.fromEntries(
        times(n, index => [`s${index}`, { env: { A: `${index}` } }]),
      ),
    }),
  ),
  valid('tasks in a chain', LIMITS.checks, n =>
    checks(APP, 'task', n, NEEDS.previous),
  ),
  {
    ...valid('tasks that need all earlier ones', LIMITS.checks, n =>
      checks(APP, 'task', n, NEEDS.all),
    ),
    sizeOf: denseSize,
  },
  valid('workloads with 100 checks each', LIMITS.workloads, n => ({
    ...workloads(APP, n, {
      context: {
        preDeploymentTasks: times(LIMITS.checks, index => `check-${index}`),
      },
    }),
    'context.yaml': checks(APP, 'task', LIMITS.checks, NEEDS.previous)[
      'context.yaml'
    ],
  })),
  valid('bytes of a script', LIMITS.codeBytes, n =>
    appWith(APP, { preDeploymentTasks: ['check'] }, [
      script('check', fill('pass\n', n)),
    ]),
  ),
  valid('objectives', 50, n =>
    queries(
      APP,
      times(n, () => 'up{job="{{ app }}"}'),
    ),
  ),
  valid('characters of a query: gaps', QUERY_LENGTH, n =>
    queries(APP, [`{{${fill(`${' '.repeat(99)}x`, n - 2)}`]),
  ),
  valid('characters of a query: placeholders', QUERY_LENGTH, n =>
    queries(APP, [fill('a=~"{{app}}",', n)]),
  ),
  valid('keys in a map', LIMITS.items, n => withSpec({ env: mapOf(n, 'a') })),
  valid('ports, each with a path', LIMITS.items, n =>
    withSpec({
      ports: times(n, index => ({
        name: `p${index}`,
        port: 1000 + index,
        target_port: 1000 + index,
      })),
      healthchecks: { liveness: { http: { port: 'p0' } } },
      ingress: [
        {
          paths: times(n, index => ({ path: `/p${index}`, port: `p${index}` })),
        },
      ],
    }),
  ),
  valid('hosts', LIMITS.items, n =>
    withSpec({
      ingress: times(n, index => ({ host: `h${index}.example.com` })),
    }),
  ),
  valid('hosts, each with its own Ingress', LIMITS.items, n =>
    withSpec({
      ingress: times(n, index => ({
        host: `h${index}.example.com`,
        annotations: { note: `${index}` },
      })),
    }),
  ),
  valid('bytes of annotations', LIMITS.annotationBytes, n =>
    withSpec({ annotations: { pod: { note: fill('a', n - 4) } } }),
  ),
  valid('keys of metadata', LIMITS.metadataKeys, n =>
    queries(
      APP,
      times(50, () => 'up'),
      { metadata: mapOf(n, fill('a', LIMITS.metadataValueLength)) },
    ),
  ),
  valid('characters of metadata', LIMITS.metadataValueLength, n =>
    appWith(APP, {
      metadata: mapOf(LIMITS.metadataKeys, fill('a', n), fill('k', n / 8 - 2)),
    }),
  ),
  valid('workloads in a matrix', LIMITS.workloads, n => ({
    ...workloads(APP, n),
    'matrix.yaml': {
      ...context(APP),
      kind: 'ReleaseMatrix',
      spec: {
        version: '1',
        workloads: times(n, index => ({ name: `w${index}x`, version: '1' })),
      },
    },
  })),
  valid("Keptn's metrics", 1000, n => keptnMetrics(n, 'metric')),
];

/** Mistakes, as many as the limits on a source leave room for. */
const FAULTY: PureCase[] = [
  faulty('syntax errors', LIMITS.problems, 'not valid YAML', n => ({
    'api.yaml': `a: b: c\n# ${fill(': ', 1200)}\n---\n`.repeat(n),
  })),
  faulty('repeated keys', 14_000, 'is repeated', n => ({
    'api.yaml': SPEC + 'a: b\n'.repeat(n),
  })),
  faulty('refused values', LIMITS.items, 'cannot be', n =>
    withSpec({
      ports: times(n, () => ({ name: '!', port: '!', target_port: '!' })),
      stages: Object.fromEntries(
        times(10, index => [
          `s${index}`,
          { ports: times(n, () => ({ port: '!' })) },
        ]),
      ),
    }),
  ),
  faulty('misspelled checks', LIMITS.checks, 'unknown task', n =>
    appWith(
      APP,
      { preDeploymentTasks: times(n, index => longName('chekc', index)) },
      times(n, index => task(longName('check', index), 'true')),
    ),
  ),
  faulty('misspelled ports', LIMITS.items, 'no such http port', n =>
    withSpec({
      ports: times(n, index => ({ name: `port-${index}`, port: 1000 + index })),
      ingress: [
        {
          paths: times(n, index => ({
            path: `/p${index}`,
            port: `prot-${index}`,
          })),
        },
      ],
    }),
  ),
  faulty('misspelled metrics', 1000, 'unknown KeptnMetric', n =>
    keptnMetrics(n, 'metirc'),
  ),
  faulty('needs that are not listed', LIMITS.checks, 'which is not in', n => ({
    ...workloads(APP, n / 2, {
      context: { preDeploymentTasks: times(n / 2, index => `check-${index}`) },
    }),
    'context.yaml': times(n / 2, index =>
      task(`check-${index}`, 'true', {
        needs: times(50, need => `other-${need}`),
      }),
    ).concat(times(50, need => task(`other-${need}`, 'true'))),
  })),
  faulty('checks in a cycle', 1000, 'could never start', n =>
    appWith(
      APP,
      {},
      times(n, index =>
        task(`c${index}`, 'true', { needs: [`c${(index + 1) % n}`] }),
      ),
    ),
  ),
  faulty('contexts that list one evaluation', 1000, 'already', n => ({
    ...queries(
      APP,
      times(n / 100, () => fill('{{app}}', QUERY_LENGTH)),
    ),
    'more.yaml': times(n, () =>
      context(APP, { preDeploymentEvaluations: ['check'] }),
    ),
  })),
];

export const SOURCE_CASES = [...VALID, ...FAULTY];
