import type { Deployment, ShownState } from '../../model/hostReports';
import { issueComments } from './issueComments';
import type { RepoRoutes } from './RepoRoutes';
import type { ReportApi } from './types';

const STATUSES: Record<ShownState, string> = {
  waiting: 'pending',
  running: 'pending',
  deployed: 'success',
  failed: 'failure',
  // There is no neutral state, and success would satisfy a required check.
  stopped: 'error',
};
const DEPLOYMENTS: Record<Deployment['state'], string> = {
  running: 'in_progress',
  deployed: 'success',
  failed: 'failure',
  stopped: 'error',
  inactive: 'inactive',
};
/** Not `deploy`, which tools that deploy on this event take as an order. */
const TASK = 'throughline';
const DESCRIPTION_LENGTH = 140;

export function githubReports(routes: RepoRoutes): ReportApi {
  return {
    headers: () => routes.headers,
    async setStatus(commit, { context, state, description, url }) {
      await routes.call('POST', `/statuses/${commit}`, {
        context,
        state: STATUSES[state],
        description: description.slice(0, DESCRIPTION_LENGTH),
        target_url: url,
      });
    },
    deployments: {
      async find({ name }, { commit, rollout }) {
        const newest = await routes.page<{
          id: number;
          payload?: { rollout?: string };
        }>('/deployments', { sha: commit, environment: name, task: TASK });
        return newest.find(({ payload }) => payload?.rollout === rollout)?.id;
      },
      create: ({ name, isProduction }, { commit, rollout }) =>
        routes.create('/deployments', {
          ref: commit,
          task: TASK,
          environment: name,
          production_environment: isProduction,
          payload: { rollout },
          // By default, GitHub merges the default branch into the ref, and demands that all statuses are green.
          auto_merge: false,
          required_contexts: [],
        }),
      async update(id, { state, description, url }) {
        await routes.call('POST', `/deployments/${id}/statuses`, {
          state: DEPLOYMENTS[state],
          description: description.slice(0, DESCRIPTION_LENGTH),
          log_url: url,
          // It skips production, so the caller retires each deployment itself.
          auto_inactive: false,
        });
      },
    },
    comments: number => routes.pages(`/issues/${number}/comments`),
    ...issueComments(routes),
  };
}
