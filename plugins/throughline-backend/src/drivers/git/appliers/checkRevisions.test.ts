import { awaitSyncedValues } from '../../argocd/awaitSyncedValues';
import { checkRevisions } from './checkRevisions';

const [OURS, LATER] = ['2', '3'].map(digit => digit.repeat(40));
const step: any = {
  state: 'Running',
  timeoutMs: 1_000,
  values: [{ field: 'helm-value', key: 'menu', value: '7', changed: true }],
};

it.each<[string, string[], object | undefined, RegExp]>([
  ['our commit', ['1.0.0', OURS], undefined, /^Succeeded/],
  [
    'a commit that is not read yet',
    [LATER],
    undefined,
    /^Running: .*3333333 is being read/,
  ],
  ['a later commit', [LATER], { lost: [] }, /^Succeeded/],
  [
    'a revert',
    ['1.0.0', LATER],
    { lost: ['Helm value menu'] },
    /^StepFailure: .*overwritten the Helm value menu/,
  ],
])('judges the sync of %s', async (_, revisions, value, expected) => {
  const context: any = {
    rollout: {
      target: { destinations: { git: { edit: { values: 'values.yaml' } } } },
      root: {
        children: [
          { role: 'delivery', kind: 'commit', revision: OURS },
          { role: 'delivery', kind: 'sync', revisions },
        ],
      },
    },
    snapshot: { workloads: [{}] },
    destination: { application: 'shop' },
    now: 0,
    // A stand-in for the comparison in Git.
    inBackground: () => value && { value: { value } },
    checkRevisions: checkRevisions({} as any),
  };
  const outcome = await awaitSyncedValues(context, step).then(
    ({ step: next }) => `${next.state}: ${next.reason}`,
    error => `${error.name}: ${error.message}`,
  );
  expect(outcome).toMatch(expected);
});
