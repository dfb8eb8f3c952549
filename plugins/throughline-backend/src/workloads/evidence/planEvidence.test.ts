import { viaGit } from '../../__testUtils__/pipelinesOf';
import {
  advanced,
  ended,
  inState,
  planOf,
} from '../../model/rollouts/__testUtils__/plans';
import { leavesOf, mapSteps } from '../../model/rollouts/tree';
import { changesOf } from './awaitEvidence';
import { planEvidence } from './planEvidence';

const repo = 'https://git.example.com/acme/deploy';

/** A release whose artifacts are Helm values of the same names. */
function delivered(
  release: number,
  artifacts: object,
  state = 'Succeeded',
  rewrote?: string[],
): any {
  const { plan, root } = planOf({
    stage: viaGit({ repo, edit: { values: 'v.yaml' } }),
  });
  return {
    rollout: {
      release,
      state,
      plan,
      root: mapSteps(root, step =>
        step.kind === 'commit' ? { ...step, rewrote } : step,
      ),
      target: { traits: { rendersSpecs: false } },
    },
    snapshot: {
      definition: {
        workloads: [],
        artifacts: Object.keys(artifacts).map(name => ({
          name,
          set: { helm: name },
        })),
      },
      workloads: [],
      artifacts,
    },
  };
}

const planned = (current: any, earlier: any[]) =>
  planEvidence(current, earlier, { timeoutMs: 1, deployer: 'Flux' }, 'added');
const addedTo = (root: any): any =>
  leavesOf(root).find(({ id }) => id === 'added');
const A = ['Helm value a'];

it.each<[string, any, any[], string[]]>([
  ['a first rollout', delivered(1, { a: '1', b: '1' }), [], ['a=1', 'b=1']],
  [
    'one new value',
    delivered(2, { a: '2', b: '1' }),
    [delivered(1, { a: '1', b: '1' })],
    ['a=2'],
  ],
  ['a redeploy', delivered(1, { a: '1' }), [delivered(1, { a: '1' })], []],
  [
    'a redeploy that undoes a hand edit in Git',
    delivered(1, { a: '1' }, 'Running', A),
    [delivered(1, { a: '1' })],
    ['a=1'],
  ],
  [
    'the retry of that',
    delivered(1, { a: '1' }),
    [delivered(1, { a: '1' }, 'Failed', A), delivered(1, { a: '1' })],
    ['a=1'],
  ],
  [
    'a retry, though Git has the value by now',
    delivered(2, { a: '2' }),
    [delivered(2, { a: '2' }, 'Failed'), delivered(1, { a: '1' })],
    ['a=2'],
  ],
  [
    'the way back from a failure',
    delivered(1, { a: '1' }),
    [delivered(2, { a: '2' }, 'Failed'), delivered(1, { a: '1' })],
    ['a=1'],
  ],
  [
    'a key that a rollback restores',
    delivered(1, {}, 'Running', A),
    [delivered(2, { a: '2' })],
    ['a!=2'],
  ],
  [
    'a key that held that value before, too',
    delivered(1, {}),
    [delivered(2, { a: '2' })],
    [],
  ],
])('wants evidence for %s', (_, current, earlier, expected) => {
  const root = planned(current, earlier);
  expect(
    changesOf({ root }, addedTo(root)).values.map(
      ({ of, undone, value }) => `${of.name}${undone ? '!=' : '='}${value}`,
    ),
  ).toEqual(expected);
});

describe('a deploy counts from', () => {
  const commit = { role: 'delivery', phase: 'deploy', startedAt: 10 };
  const proposed = { ...commit, rewrote: A };
  const merged = { ...commit, startedAt: 11, writtenAt: 95, landedAt: 90 };
  const withSteps = (state: string, children: object[]) => {
    const { rollout, snapshot } = delivered(2, { a: '2' }, state);
    return { rollout: { ...rollout, root: { children } }, snapshot };
  };

  it.each<[string, object[], object[], number]>([
    ['the merge of its pull request', [proposed, merged], [], 90],
    ['a push that an outage held up', [{ ...proposed, landedAt: 50 }], [], 50],
    ['a push from before a restart', [{ ...commit, landedAt: 50 }], [], 50],
    ['the merge of the attempt before', [commit], [proposed, merged], 90],
  ])('%s', (_, own, before, expected) => {
    const { root } = withSteps('Running', own).rollout;
    const step = addedTo(
      planned(delivered(2, { a: '2' }), [withSteps('Failed', before)]),
    );
    expect(changesOf({ root }, step).changedAt).toBe(expected);
  });
});

it('adds no step to a release that sets only images, or that leaves a key as it is', () => {
  expect(
    addedTo(planned(delivered(3, {}), [delivered(2, { a: '2' })])),
  ).toBeUndefined();
});

it("waits after the commit, and before any workload's readiness counts", () => {
  let root = advanced(planned(delivered(1, { a: '1' }), []), 0);
  const order = [];
  while (root.state === 'Running') {
    order.push(inState(root, 'Running'));
    const [step] = leavesOf(root, ({ state }) => state === 'Running');
    root = advanced(ended(root, step, 'Succeeded', 1), 1);
  }
  expect(order).toEqual([['commit'], ['evidence'], ['api/arrive']]);
});

it('waits for the removal of each rendered object that the cluster may have', () => {
  const rendered = (...names: string[]): any => ({
    rollout: {
      ...planOf({
        stage: viaGit({ repo, path: 'out' }),
        workloads: Object.fromEntries(names.map(name => [name, {}])),
      }),
      target: { traits: { rendersSpecs: true } },
    },
  });
  const earlier = [rendered('api', 'web', 'jobs'), rendered('api', 'web')];
  expect(addedTo(planned(rendered('api'), earlier)).objects).toEqual([
    { kind: 'Deployment', name: 'web' },
    { kind: 'Deployment', name: 'jobs' },
  ]);
  expect(addedTo(planned(earlier[0], earlier))).toBeUndefined();
});
