import type { RepoRoutes } from './RepoRoutes';
import type { ReportApi } from './types';

/** GitHub and Gitea both write a pull request's comments as an issue's. */
export function issueComments(
  routes: RepoRoutes,
): Pick<ReportApi, 'createComment' | 'editComment'> {
  return {
    createComment: (number, body) =>
      routes.create(`/issues/${number}/comments`, { body }),
    async editComment(_, id, body) {
      await routes.call('PATCH', `/issues/comments/${id}`, { body });
    },
  };
}
