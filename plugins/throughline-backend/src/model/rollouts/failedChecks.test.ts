import { ended, inState, planOf, type Case } from './__testUtils__/plans';
import { advance } from './advance';
import { leavesOf } from './tree';

/** The rollout once its first step has failed. */
function afterFailure(given: Case) {
  const root = advance(planOf(given).root, 0);
  const first = leavesOf(root).find(({ state }) => state === 'Running')!;
  return advance(ended(root, first, 'Failed', 1), 1);
}

it("a workload whose own pre-task failed is not deployed, and the app's post-tasks do not run", () => {
  const root = afterFailure({
    context: { postDeploymentTasks: ['after'] },
    workloads: { api: { preDeploymentTasks: ['check'] } },
  });
  expect(root.reason).toMatch(/^Pre-task check of api failed/);
  expect(inState(root, 'Failed')).toEqual(['api/check']);
  expect(inState(root, 'Skipped')).toEqual(['api/apply', 'after']);
});

it('a check whose need failed does not start', () => {
  const root = afterFailure({
    context: { preDeploymentTasks: ['base', 'top'] },
    checks: { top: { needs: ['base'] } },
  });
  expect(inState(root, 'Failed')).toEqual(['base']);
  expect(inState(root, 'Skipped')).toEqual(['top', 'api/apply']);
});
