import { StepDelay } from '@throughline/backstage-plugin-node';
import type { Deployment, ShownState } from '../../model/hostReports';
import { messageOf } from '../../runtime/messageOf';
import { responseOf } from '../http';
import type { RepoRoutes } from './RepoRoutes';
import type { CommitStatus, ReportApi } from './types';

const STATES: Record<ShownState | Deployment['state'], string> = {
  waiting: 'pending',
  running: 'running',
  deployed: 'success',
  failed: 'failed',
  stopped: 'canceled',
  // An environment shows its latest success, and has no state for earlier ones.
  inactive: 'success',
};
const URL_LENGTH = 255;

interface DeploymentReply {
  id: number;
  sha: string;
  status: string;
  /** The CI job that made it. */
  deployable?: object | null;
}

export function gitlabReports(routes: RepoRoutes): ReportApi {
  const notes = (number: number) => `/merge_requests/${number}/notes`;
  return {
    headers: () => routes.headers,
    setStatus: (commit, status) =>
      setStatus(routes, commit, status).catch(error => {
        throw responseOf(error)?.status === 409
          ? new StepDelay(`GitLab is changing another status of ${commit}`)
          : error;
      }),
    deployments: {
      // A deployment has no field that could name its rollout.
      async find({ name, lastId }, { commit }) {
        const newest = await routes.page<DeploymentReply>('/deployments', {
          environment: name,
          order_by: 'id',
          sort: 'desc',
        });
        return newest.find(
          ({ id, sha, deployable }) =>
            id > lastId && sha === commit && !deployable,
        )?.id;
      },
      create: ({ name }, { commit }) =>
        routes.create('/deployments', {
          environment: name,
          sha: commit,
          ref: commit,
          tag: false,
          status: STATES.running,
        }),
      async update(id, { state }) {
        const path = `/deployments/${id}`;
        // It refuses the status that a deployment already has.
        const { status } = await routes.call<DeploymentReply>('GET', path);
        if (status !== STATES[state])
          await routes.call('PUT', path, { status: STATES[state] });
      },
    },
    comments: number => routes.pages(notes(number), { sort: 'asc' }),
    createComment: (number, body) => routes.create(notes(number), { body }),
    async editComment(number, id, body) {
      await routes.call('PUT', `${notes(number)}/${id}`, { body });
    },
  };
}

async function setStatus(
  routes: RepoRoutes,
  commit: string,
  { context: name, group: ref, state, description, url }: CommitStatus,
): Promise<void> {
  // A status is a job. With a ref of its own it gets a pipeline of its own, and can neither fail nor hold the commit's.
  const post = (shown: ShownState, text = description) =>
    routes.call('POST', `/statuses/${commit}`, {
      name,
      ref,
      state: STATES[shown],
      description: text,
      target_url: url && url.length <= URL_LENGTH ? url : undefined,
    });
  try {
    await post(state);
  } catch (error) {
    const isUnfinished =
      responseOf(error)?.status === 400 &&
      /Cannot transition status/i.test(messageOf(error));
    if (!isUnfinished) throw error;
    const jobs = await routes.page<{ status: string; description: string }>(
      `/repository/commits/${commit}/statuses`,
      { name, ref },
    );
    const isRepeat = jobs.some(
      job => job.status === STATES[state] && job.description === description,
    );
    if (isRepeat) return;
    // A job that has not finished can only go forward, so it has to make way.
    await post('stopped', 'Replaced by a later status');
    await post(state);
  }
}
