import type { IncomingMessage } from 'node:http';
import { Allowance } from './Allowance';
import { Reported } from './Reported';
import { StandInGitHub } from './StandInGitHub';
import { ok, refusal, type Reply } from './StandInHost';

const INVALID = refusal(422, 'Validation Failed');

/** The stand-in for GitHub, with the statuses, deployments and comments that GitHub documents, and its limits on creating content. */
export class ReportedGitHub extends StandInGitHub {
  readonly reported = new Reported();
  readonly #content = [
    new Allowance(80, 60_000),
    new Allowance(500, 3_600_000),
  ];

  /** The latest of a context. */
  statusOf(sha: string, name: string) {
    return this.reported.statuses
      .filter(each => each.sha === sha && each.context === name)
      .map(({ state, description }) => `${state}: ${description}`)
      .at(-1);
  }

  protected answer(request: IncomingMessage, body: any): Reply {
    const url = new URL(request.url!, this.url);
    const [, repo, path] =
      /^\/api\/v3\/repos\/([^/]+\/[^/]+)(\/(?:statuses|deployments|issues).*)$/.exec(
        url.pathname,
      ) ?? [];
    if (!this.repos.has(repo)) return super.answer(request, body);
    if (request.headers.authorization !== `token ${this.token}`)
      return refusal(401, 'Bad credentials');
    if (this.lacks.has(path.split('/')[1]))
      return refusal(403, 'Resource not accessible by integration');
    const now = this.now();
    if (
      request.method !== 'GET' &&
      !this.#content.every(each => each.take(now))
    )
      throw new Error('GitHub would answer with its secondary rate limit');
    this.quota.take(now);
    const route = `${request.method} ${path}`;
    const reply =
      this.#report(repo, route, url, body) ?? refusal(404, 'Not Found');
    return this.reported.deliver(route, {
      ...reply,
      headers: {
        ...reply.headers,
        'x-ratelimit-limit': String(this.quota.limit),
        'x-ratelimit-remaining': String(this.quota.left(now)),
        'x-ratelimit-reset': String(Math.ceil(this.quota.resetAt / 1000)),
      },
    });
  }

  #report(repo: string, route: string, url: URL, body: any) {
    const { reported } = this;
    const { statuses, deployments } = reported;
    const query = Object.fromEntries(url.searchParams);
    if (body.description?.length > 140) return INVALID;
    return this.route(route, {
      'POST /statuses/(\\w+)': sha =>
        this.resolve(sha) === sha &&
        ['error', 'failure', 'pending', 'success'].includes(body.state)
          ? ok({ id: statuses.push({ repo, sha, ...body }) }, 201)
          : INVALID,
      'GET /deployments': () =>
        this.page(
          url,
          deployments
            .filter(
              ({ ref, environment }) =>
                ref === query.sha && environment === query.environment,
            )
            .reverse(),
        ),
      'POST /deployments': () => {
        if (body.auto_merge !== false && body.ref !== this.commitOf('main'))
          return ok({ message: 'Auto-merged main into topic' }, 202);
        if (body.required_contexts?.length !== 0)
          return refusal(409, 'Conflict: Commit status checks failed');
        const id = deployments.length + 1;
        deployments.push({ id, ...body });
        return ok({ id }, 201);
      },
      'POST /deployments/(\\d+)/statuses': id => {
        const deployment = deployments[Number(id) - 1];
        return ok(deployment && Object.assign(deployment, body), 201);
      },
      'GET /issues/(\\d+)/comments': pull =>
        this.page(url, reported.commentsOn(pull)),
      'POST /issues/(\\d+)/comments': pull =>
        ok(reported.addComment(pull, body.body), 201),
      'PATCH /issues/comments/(\\d+)': id =>
        ok(reported.editComment(id, body.body)),
    });
  }
}
