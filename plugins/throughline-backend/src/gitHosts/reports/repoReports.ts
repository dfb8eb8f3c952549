import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Host, HostApi, HostRight } from '../HostApi';
import { responseOf } from '../http';
import { ifPresent } from '../ifPresent';
import type { RateLimits } from '../RateLimits';
import type { Attempt, RepoReports, TakeWrite } from './types';

/** The refusal concerns one commit, and nothing else in the repo. */
export class UnknownCommit extends StepFailure {}

type Call = <T>(
  action: string,
  right: HostRight,
  work: (api: HostApi, credentials?: object) => Promise<T>,
) => Promise<T>;

/** Paces a host's routes for reports, and makes each create safe to repeat. */
export function repoReports(
  host: Host,
  call: Call,
  rates: RateLimits,
  takeWrite: TakeWrite,
): RepoReports {
  const write: Call = (action, right, work) =>
    call(action, right, async (api, credentials) => {
      // The attempt would use up the few requests that a host grants to strangers, which polls need.
      if (!credentials)
        throw new StepFailure(
          `integrations.${host.product.toLowerCase()} has no credentials to ${action} in ${host.url}. Give it some with ${host.rights[right]}, or list the repo in throughline.gitReports.skipRepos`,
        );
      rates.checkReserve(host);
      const giveBack = await takeWrite(host.quota(), host.writeRate);
      try {
        return await work(api);
      } catch (error) {
        // Or a repo that refuses everything would use up the others' share.
        await giveBack();
        rates.keepReserve(host, responseOf(error)?.headers ?? {});
        throw error;
      } finally {
        rates.keepReserve(host, api.reports.headers());
      }
    });
  // GitHub takes no abbreviated commit, and Gitea answers 500, like an outage, for one that it lacks.
  const resolve = async (api: HostApi, commit: string) => {
    const found = await ifPresent(api, [404, 422], api.fullCommit(commit));
    if (!found) throw new UnknownCommit(`${host.url} has no commit ${commit}`);
    return found;
  };
  const deploymentsOf = ({ reports }: HostApi) => {
    if (reports.deployments) return reports.deployments;
    throw new StepFailure(`${host.product} has no deployments`);
  };

  return {
    setStatus: (commit, status) =>
      write("set a commit's status", 'statuses', async api =>
        api.reports.setStatus(await resolve(api, commit), status),
      ),
    createDeployment: (environment, given, attempt) =>
      write('create a deployment', 'deployments', async api => {
        const deployments = deploymentsOf(api);
        const wanted = { ...given, commit: await resolve(api, given.commit) };
        return once(
          attempt,
          () => deployments.find(environment, wanted),
          () => deployments.create(environment, wanted),
        );
      }),
    updateDeployment: (id, deployment) =>
      write('update a deployment', 'deployments', api =>
        unlessDeleted(api, deploymentsOf(api).update(id, deployment)),
      ),
    createComment: (number, { body, marker }, attempt) =>
      write('comment on a pull request', 'pullRequests', ({ reports }) =>
        once(
          attempt,
          async () =>
            (await reports.comments(number)).find(comment =>
              comment.body.includes(marker),
            )?.id,
          () => reports.createComment(number, body),
        ),
      ),
    editComment: (number, id, body) =>
      write('edit a comment', 'pullRequests', api =>
        unlessDeleted(api, api.reports.editComment(number, id, body)),
      ),
  };
}

async function once(
  attempt: Attempt,
  find: () => Promise<number | undefined>,
  create: () => Promise<number>,
): Promise<number> {
  const found = attempt.isRepeat ? await find() : undefined;
  if (found !== undefined) return found;
  await attempt.begin();
  return create();
}

async function unlessDeleted(api: HostApi, call: Promise<void>): Promise<void> {
  await ifPresent(
    api,
    [404],
    call.then(() => true),
  );
}
