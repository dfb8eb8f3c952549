import type { ShownState } from '../../model/hostReports';
import { issueComments } from './issueComments';
import type { RepoRoutes } from './RepoRoutes';
import type { ReportApi } from './types';

const STATUSES: Record<ShownState, string> = {
  waiting: 'pending',
  running: 'pending',
  deployed: 'success',
  failed: 'failure',
  // Older versions lack `skipped`, and newer ones count it as passed.
  stopped: 'warning',
};

export function giteaReports(routes: RepoRoutes): ReportApi {
  return {
    headers: () => routes.headers,
    async setStatus(commit, { context, state, description, url }) {
      await routes.call('POST', `/statuses/${commit}`, {
        context,
        state: STATUSES[state],
        description,
        target_url: url,
      });
    },
    // This route has no pages.
    comments: number => routes.call('GET', `/issues/${number}/comments`),
    ...issueComments(routes),
  };
}
