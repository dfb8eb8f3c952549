import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Reply {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

export interface Pull {
  number: number;
  head: string;
  base: string;
  body: string;
  sha: string;
  state: 'open' | 'closed' | 'merged';
  mergeCommit?: string;
  fromFork?: boolean;
  comments: string[];
}

export interface Call {
  /** Such as `GET /pulls/1`, below the repo's own route. */
  route: string;
  url: URL;
  body: Record<string, string>;
}

/** A stand-in for a Git host that cannot run here: one private repo in memory, served on loopback. */
export abstract class StandInHost {
  url = '';
  readonly token = `token-${randomBytes(8).toString('hex')}`;
  readonly requests: string[] = [];
  /** Given in place of the next replies. */
  readonly next: Array<Reply | 'hang'> = [];
  readonly pulls: Pull[] = [];
  readonly branches = new Map<string, string>();
  readonly #parents = new Map<string, string[]>();
  readonly #server = createServer(async (request, response) => {
    this.requests.push(`${request.method} ${request.url}`);
    const body = JSON.parse((await text(request)) || '{}');
    const reply = this.next.shift() ?? this.answer(request, body);
    if (reply === 'hang') return;
    response
      .writeHead(reply.status, {
        'content-type': 'application/json',
        ...reply.headers,
      })
      .end(JSON.stringify(reply.body));
  });

  protected abstract answer(
    request: IncomingMessage,
    body: Call['body'],
  ): Reply;

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    this.commit('main');
    return this;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  commit(branch: string, ...merged: string[]): string {
    const sha = randomBytes(20).toString('hex');
    const parent = this.branches.get(branch) ?? this.branches.get('main');
    this.#parents.set(sha, parent ? [parent, ...merged] : []);
    this.branches.set(branch, sha);
    return sha;
  }

  merge(number: number): string {
    const pull = this.pulls[number - 1];
    pull.state = 'merged';
    return (pull.mergeCommit = this.commit(pull.base, pull.sha));
  }

  addPull(pull: Pick<Pull, 'head' | 'base'> & Partial<Pull>): Pull {
    this.pulls.push({
      number: this.pulls.length + 1,
      sha: this.branches.get(pull.head)!,
      state: 'open',
      body: '',
      comments: [],
      ...pull,
    });
    return this.pulls.at(-1)!;
  }

  protected hasOpenPull(head: string, base: string): boolean {
    return this.pulls.some(
      pull => pull.head === head && pull.base === base && pull.state === 'open',
    );
  }

  protected resolve(commit: string): string | undefined {
    return [...this.#parents.keys()].find(sha => sha.startsWith(commit));
  }

  /** The commit first. */
  protected history(sha: string): string[] {
    return [sha, ...this.#parents.get(sha)!.flatMap(up => this.history(up))];
  }

  /** Both hosts name the next page in a Link header. */
  protected page(url: URL, items: unknown[]): Reply {
    const size = Math.min(Number(url.searchParams.get('per_page') ?? 20), 100);
    const page = Number(url.searchParams.get('page') ?? 1);
    const next = new URL(url);
    next.searchParams.set('page', String(page + 1));
    return {
      status: 200,
      body: items.slice((page - 1) * size, page * size),
      headers:
        page * size < items.length ? { link: `<${next}>; rel="next"` } : {},
    };
  }

  /** Answers from the first pattern that matches, whose group is passed on. */
  protected route(
    route: string,
    routes: Record<string, (part: string) => Reply | undefined>,
  ): Reply | undefined {
    for (const [pattern, answer] of Object.entries(routes)) {
      const match = new RegExp(`^${pattern}$`).exec(route);
      if (match) return answer(decodeURIComponent(match[1] ?? ''));
    }
    return undefined;
  }
}

export const ok = (body: unknown, status = 200): Reply | undefined =>
  body === undefined ? undefined : { status, body };

export const refusal = (status: number, message: unknown): Reply => ({
  status,
  body: { message },
});
