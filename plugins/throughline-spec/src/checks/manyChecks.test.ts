import { contextFile, lint, SPEC, taskFile } from '../__testUtils__/sources';
import type { CheckDefinition } from '../definition';
import { parsePlatform } from '../platform/parsePlatform';
import { checksInCycles } from './needs';

const times = (count: number, make: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => make(index));
const namesOf = (count: number, prefix = 'c') =>
  times(count, index => `${prefix}${index}`);
const tasks = (count: number, needsOf: (index: number) => string[]) =>
  times(count, index =>
    taskFile(
      `c${index}`,
      `{ container: { image: busybox }, needs: [${needsOf(index)}] }`,
    ),
  ).join('---\n');
const evaluation = (name: string, count: number, query: string) =>
  `apiVersion: throughline.dev/v1\nkind: Evaluation\nmetadata: { name: ${name} }\nspec:\n  objectives: [${times(count, () => `{ provider: p, target: '> 0', query: '${query}' }`)}]\n`;
const workloads = (count: number, context: string) =>
  Object.fromEntries(
    namesOf(count, 'w').map(name => [
      `${name}.yaml`,
      `${SPEC}context: { ${context} }`,
    ]),
  );

describe('checksInCycles', () => {
  it.each([
    ['a>b b>c c>', ''],
    ['a>a b>a', 'a'],
    ['a>b b>c c>b', 'bc'],
    ['a>bd b>c c>a d>c', 'abcd'],
    ['a>b b>ac c>d d>e e>d', 'abde'],
    ['a>bc b>d c>d d>x', ''],
  ])('finds in %s: "%s"', (graph, members) => {
    const checks = graph
      .split(' ')
      .map(node => [node[0], { needs: [...node.slice(2)] }]);
    const found = checksInCycles(
      new Map(checks as Array<[string, CheckDefinition]>),
    );
    expect([...found].sort().join('')).toBe(members);
  });
});

describe('a source whose rollout would be huge', () => {
  const dense = tasks(100, index => namesOf(index));
  const listing = `preDeploymentTasks: [${namesOf(100)}]`;

  it('passes with 100 tasks that each need all earlier ones, in 20 lists', () => {
    expect(lint({ 'tasks.yaml': dense, ...workloads(20, listing) })).toEqual(
      [],
    );
  });

  it.each([
    ['103950 needs', { 'tasks.yaml': dense, ...workloads(21, listing) }],
    [
      '12500 objectives',
      {
        'checks.yaml': namesOf(5)
          .map(name => evaluation(name, 50, 'up'))
          .join('---\n'),
        ...workloads(50, `preDeploymentEvaluations: [${namesOf(5)}]`),
      },
    ],
    [
      '10380000 characters of queries',
      {
        'checks.yaml': evaluation('c0', 1, '{{metadata.a}}'.repeat(1000)),
        ...workloads(10, 'preDeploymentEvaluations: [c0]'),
      },
    ],
  ])('is refused for %s', (what, files) => {
    expect(lint(files)).toEqual([
      expect.stringContaining(`error: the checks have ${what}, counting`),
    ]);
  });
});

describe('a source with very many mistakes', () => {
  it('has each unknown check reported, and a name suggested for the first 20', () => {
    const problems = lint({
      'api.yaml': SPEC,
      'tasks.yaml': times(100, index => taskFile(`migrate-${index}`)).join(
        '---\n',
      ),
      'context.yaml': contextFile(
        `{ preDeploymentTasks: [${namesOf(100, 'migrte-')}] }`,
      ),
    });
    expect(problems).toHaveLength(100);
    expect(problems.filter(text => text.includes('did you mean'))).toEqual(
      problems.slice(0, 20),
    );
  });

  it('has a long cycle spelled out for only 10 of its checks', () => {
    const problems = lint({
      'api.yaml': SPEC,
      'tasks.yaml': tasks(100, index => [`c${(index + 1) % 100}`]),
    });
    expect(problems).toHaveLength(10);
    expect(problems[0]).toContain(
      `c0 could never start: ${[...namesOf(100), 'c0'].join(' needs ')}`,
    );
  });

  it('has no more unlisted needs looked for than can be listed', () => {
    const problems = lint({
      'tasks.yaml': tasks(100, index => (index < 50 ? [] : namesOf(50))),
      ...workloads(10, `preDeploymentTasks: [${namesOf(100).slice(50)}]`),
    });
    expect(problems).toHaveLength(200);
  });
});

describe("the operator's pattern for a host", () => {
  const problemsOf = (pattern: string) =>
    parsePlatform({
      path: 'platform.yaml',
      content: JSON.stringify({
        hostRewrites: [{ pattern, replacement: 'a.io' }],
      }),
    }).problems;

  it.each(['([a-z]+\\.?)+\\.example\\.com', '(.+)+x'])(
    'is refused if a host could make it take exponential time: %s',
    pattern => {
      expect(JSON.stringify(problemsOf(pattern))).toContain(
        'could stall the backend',
      );
    },
  );

  it.each(['([a-z]+\\.)+example\\.com', '(.*)\\.(.*)\\.example\\.com'])(
    'is taken otherwise: %s',
    pattern => {
      expect(problemsOf(pattern)).toEqual([]);
    },
  );
});
