import { convertKeptn } from '..';
import {
  define,
  keptn,
  keptnFile,
  lint,
  type Files,
} from '../__testUtils__/sources';

const converted = (files: Files, to?: 'keptn-v1'): Files => ({
  'converted.yaml': String(
    convertKeptn(
      Object.entries(files).map(([path, content]) => ({ path, content })),
      { to },
    )?.text,
  ),
});
const app = (version: string, preDeploymentTasks: string[]) =>
  keptn(
    'KeptnApp',
    'shop',
    {
      version: '1',
      workloads: [{ name: 'api', version: '1' }],
      preDeploymentTasks,
    },
    version,
  );

describe.each(['v1alpha1', 'v1alpha2'])("Keptn's %s", version => {
  const evaluation = (name: string, source: string, objective: object) =>
    keptn(
      'KeptnEvaluationDefinition',
      name,
      { source, objectives: [{ ...objective, evaluationTarget: '<2' }] },
      version,
    );
  const files = keptnFile(
    app(version, ['greet']),
    keptn(
      'KeptnTaskDefinition',
      'greet',
      { function: { inline: { code: 'x' } } },
      version,
    ),
    evaluation('inline', 'prom', { name: 'free CPUs', query: 'sum(cpu)' }),
    evaluation('referring', 'keptn-metric', { name: 'queue' }),
    keptn(
      'KeptnMetric',
      'queue',
      {
        provider: { name: 'prom' },
        query: 'sum(queue)',
        fetchIntervalSeconds: 30,
      },
      version,
    ),
    keptn(
      'KeptnEvaluationProvider',
      'prom',
      { targetServer: 'http://prom.test' },
      version,
    ),
  );
  const meaning = (provider: object) => ({
    context: { preDeploymentTasks: ['greet'] },
    tasks: [
      { name: 'greet', script: { runtime: 'deno', source: { code: 'x' } } },
    ],
    evaluations: [
      {
        name: 'inline',
        objectives: [{ name: 'free CPUs', query: 'sum(cpu)', provider }],
      },
      {
        name: 'referring',
        objectives: [{ name: 'queue', query: 'sum(queue)', provider }],
      },
    ],
  });

  it('is read, with its own form of an evaluation', () => {
    expect(define(files)).toMatchObject(
      meaning({ server: 'http://prom.test' }),
    );
    expect(lint(files)).toEqual(
      Array(6).fill(expect.stringContaining('is deprecated')),
    );
  });

  it('is converted whole', () => {
    expect(define(converted(files))).toMatchObject(meaning({ name: 'prom' }));
    expect(lint(converted(files))).toEqual([]);
  });

  it('needs a query in an objective that refers to no metric', () => {
    expect(
      lint(keptnFile(evaluation('e', 'prom', { name: 'a' }))),
    ).toContainEqual(
      expect.stringContaining('error: spec.objectives[0] has no query'),
    );
  });
});

describe('an older KeptnApp with checks, beside a KeptnAppContext', () => {
  const beside = (name: string) =>
    keptnFile(
      app('v1alpha3', ['both', 'old']),
      keptn('KeptnAppContext', name, { preDeploymentTasks: ['both', 'new'] }),
    );

  it("has the context's checks, as in Keptn, and so has its conversion", () => {
    const files = beside('shop');
    for (const form of [files, converted(files), converted(files, 'keptn-v1')])
      expect(define(form).context.preDeploymentTasks).toEqual(['both', 'new']);
    expect(lint(files)).toContainEqual(
      expect.stringMatching(
        /warning: spec.preDeploymentTasks is ignored.*so "old" will not run/,
      ),
    );
  });

  it('is refused if the context is of another app', () => {
    expect(lint(beside('blog'))).toContainEqual(
      expect.stringContaining('already has an AppContext'),
    );
  });
});
