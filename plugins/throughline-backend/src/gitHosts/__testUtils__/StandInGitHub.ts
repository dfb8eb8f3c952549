import type { IncomingMessage } from 'node:http';
import {
  ok,
  refusal,
  StandInHost,
  type Call,
  type Pull,
  type Reply,
} from './StandInHost';

const REPO = '/api/v3/repos/acme/shop';

/** A stand-in for GitHub Enterprise, with the replies that GitHub documents. Any app is installed on `acme`. */
export class StandInGitHub extends StandInHost {
  readonly path = 'acme/shop';

  integrations(credentials: object = { token: this.token }) {
    const { host } = new URL(this.url);
    return {
      github: [{ host, apiBaseUrl: `${this.url}/api/v3`, ...credentials }],
    };
  }

  protected answer(request: IncomingMessage, body: Call['body']): Reply {
    const url = new URL(request.url!, this.url);
    const { pathname } = url;
    if (pathname === '/api/v3/app/installations')
      return ok([{ id: 7, account: { login: 'acme' } }])!;
    if (pathname === '/api/v3/app/installations/7/access_tokens')
      return ok(
        { token: this.token, expires_at: '2099-01-01T00:00:00Z' },
        201,
      )!;
    if (request.headers.authorization !== `token ${this.token}`)
      return refusal(401, 'Bad credentials');
    const route = `${request.method} ${pathname.replace(REPO, '')}`;
    return this.#inRepo({ route, url, body }) ?? refusal(404, 'Not Found');
  }

  #inRepo({ route, url, body }: Call): Reply | undefined {
    const query = Object.fromEntries(url.searchParams);
    const pull = (number: string) => this.pulls[Number(number) - 1];
    return this.route(route, {
      'GET ': () => ok({ full_name: this.path }),
      'GET /pulls': () =>
        this.page(
          url,
          this.pulls
            .filter(
              ({ head, base, state, fromFork }) =>
                `${fromFork ? 'other' : 'acme'}:${head}` === query.head &&
                base === query.base &&
                (query.state === 'all' || state === 'open'),
            )
            .reverse()
            .map(found => this.#view(found)),
        ),
      'POST /pulls': () =>
        this.hasOpenPull(body.head, body.base) || !this.branches.has(body.head)
          ? refusal(422, 'Validation Failed')
          : ok(this.#view(this.addPull(body as never)), 201),
      'GET /pulls/(\\d+)': number => ok(this.#view(pull(number))),
      'PATCH /pulls/(\\d+)': number => {
        if (body.state === 'closed') pull(number).state = 'closed';
        return ok(this.#view(pull(number)));
      },
      'POST /issues/(\\d+)/comments': number =>
        ok({ id: pull(number).comments.push(body.body) }, 201),
      'GET /git/ref/(.+)': ref => {
        const sha = this.branches.get(ref.replace('heads/', ''));
        return ok(sha && { ref: `refs/${ref}`, object: { sha } });
      },
      'POST /git/refs': () => {
        const name = body.ref.replace('refs/heads/', '');
        if (this.branches.has(name))
          return refusal(422, 'Reference already exists');
        if (this.resolve(body.sha) !== body.sha)
          return refusal(422, 'Object does not exist');
        this.branches.set(name, body.sha);
        return ok({ ref: body.ref }, 201);
      },
      'DELETE /git/refs/(.+)': ref =>
        this.branches.delete(ref.replace('heads/', ''))
          ? { status: 204 }
          : refusal(422, 'Reference does not exist'),
      'GET /commits/(.+)': ref =>
        this.resolve(ref)
          ? ok({ sha: this.resolve(ref) })
          : refusal(422, `No commit found for SHA: ${ref}`),
      'GET /compare/(.+)': range => {
        const [base, head] = range.split('...').map(sha => this.history(sha));
        return ok({ ahead_by: head.filter(sha => !base.includes(sha)).length });
      },
    });
  }

  #view(pull?: Pull) {
    return (
      pull && {
        number: pull.number,
        html_url: `${this.url}/${this.path}/pull/${pull.number}`,
        state: pull.state === 'open' ? 'open' : 'closed',
        merged_at: pull.state === 'merged' ? '2026-01-01T00:00:00Z' : null,
        // An unmerged one has a trial merge's.
        merge_commit_sha: pull.mergeCommit ?? 'f'.repeat(40),
        head: { ref: pull.head, sha: pull.sha },
      }
    );
  }
}
