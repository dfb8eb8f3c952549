import { context, evaluation, spec, task } from '../../harness/documents';
import { times } from './Case';

export type Files = Record<string, unknown>;

/** Which of the earlier checks each one needs. */
export const NEEDS = {
  none: () => [],
  previous: (earlier: string[]) => earlier.slice(-1),
  all: (earlier: string[]) => earlier,
};

const settings = { pipeline: 'default', releaseOn: 'request' };

/** One workload, and a context with these keys and documents. */
export const appWith = (
  app: string,
  keys: object,
  documents: object[] = [],
) => ({
  'api.yaml': spec(),
  'context.yaml': [context(app, { ...settings, ...keys }), ...documents],
});

export function checks(
  app: string,
  kind: 'task' | 'evaluation',
  n: number,
  needsOf: (earlier: string[]) => string[],
): Files {
  const names = times(n, index => `check-${index}`);
  const documents = names.map((name, index) => {
    const more = { needs: needsOf(names.slice(0, index)) };
    return kind === 'task'
      ? task(name, 'true', more)
      : evaluation(name, 'up{job="{{ app }}"}', '> 0', more);
  });
  const list =
    kind === 'task' ? 'preDeploymentTasks' : 'preDeploymentEvaluations';
  return appWith(app, { [list]: names }, documents);
}

/** One evaluation with these queries. */
export const queries = (app: string, texts: string[], keys: object = {}) =>
  appWith(app, { preDeploymentEvaluations: ['check'], ...keys }, [
    evaluation('check', '', '', {
      objectives: texts.map(query => ({
        provider: 'prometheus',
        query,
        target: '> 0',
      })),
    }),
  ]);

export const workloads = (
  app: string,
  n: number,
  more: object = {},
): Files => ({
  'context.yaml': context(app, settings),
  ...Object.fromEntries(times(n, index => [`w${index}.yaml`, spec('1', more)])),
});

export const mapOf = (n: number, value: unknown, prefix = 'key') =>
  Object.fromEntries(times(n, index => [`${prefix}${index}`, value]));
