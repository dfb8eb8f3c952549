import type { IncomingMessage } from 'node:http';
import { Reported } from './Reported';
import { StandInGitLab } from './StandInGitLab';
import { ok, refusal, type Reply } from './StandInHost';

const UNFINISHED = ['pending', 'running'];

/** The stand-in for GitLab, with its statuses, deployments and notes. A status is a job in the pipeline of its commit and ref. */
export class ReportedGitLab extends StandInGitLab {
  readonly reported = new Reported();
  /** How many statuses are still to be refused, as while another is being changed. */
  conflicts = 0;

  /** The latest of a name. */
  statusOf(sha: string, name: string) {
    return this.reported.statuses
      .filter(each => each.sha === sha && each.name === name)
      .map(({ status, description }) => `${status}: ${description}`)
      .at(-1);
  }

  protected answer(request: IncomingMessage, body: any): Reply {
    const url = new URL(request.url!, this.url);
    const route = `${request.method} ${url.pathname.replace(/^.*%2Fshop/, '')}`;
    const reply =
      request.headers.authorization === `Bearer ${this.token}` &&
      this.#report(route, url, body);
    return reply
      ? this.reported.deliver(route, reply)
      : super.answer(request, body);
  }

  #report(route: string, url: URL, body: any) {
    const { reported } = this;
    const { statuses, deployments } = reported;
    const query = Object.fromEntries(url.searchParams);
    return this.route(route, {
      'POST /statuses/(\\w+)': sha => this.#setStatus(sha, body),
      'GET /repository/commits/(\\w+)/statuses': sha =>
        ok(
          statuses
            .filter(job => job.sha === sha && job.name === query.name)
            .slice(-1),
        ),
      'GET /deployments': () =>
        this.page(
          url,
          deployments
            .filter(({ environment }) => environment === query.environment)
            .reverse(),
        ),
      'POST /deployments': () => {
        if (!this.commitOf(body.ref) || typeof body.tag !== 'boolean')
          return refusal(400, { ref: ['The branch or tag does not exist'] });
        const id = deployments.length + 1;
        deployments.push({ id, deployable: null, ...body });
        return ok({ id }, 201);
      },
      'GET /deployments/(\\d+)': id => ok(deployments[Number(id) - 1]),
      'PUT /deployments/(\\d+)': id => {
        const deployment = deployments[Number(id) - 1];
        return [deployment.status, 'running'].includes(body.status)
          ? refusal(400, { status: ['cannot transition'] })
          : ok(Object.assign(deployment, body));
      },
      'GET /merge_requests/(\\d+)/notes': pull =>
        this.page(url, reported.commentsOn(pull)),
      'POST /merge_requests/(\\d+)/notes': pull =>
        ok(reported.addComment(pull, body.body), 201),
      'PUT /merge_requests/\\d+/notes/(\\d+)': id =>
        ok(reported.editComment(id, body.body)),
    });
  }

  #setStatus(sha: string, { state: status, ref = 'main', ...rest }: any) {
    if (this.conflicts-- > 0)
      return refusal(
        409,
        'Another update to this commit status is in progress',
      );
    const { statuses } = this.reported;
    const open = statuses.find(
      job =>
        job.sha === sha &&
        job.name === rest.name &&
        job.ref === ref &&
        UNFINISHED.includes(job.status),
    );
    if (open && [open.status, 'pending'].includes(status))
      return refusal(
        400,
        `Cannot transition status via :enqueue from :${open.status}`,
      );
    if (open) Object.assign(open, rest, { status });
    else statuses.push({ sha, ref, status, ...rest });
    return ok({ status }, 201);
  }
}
