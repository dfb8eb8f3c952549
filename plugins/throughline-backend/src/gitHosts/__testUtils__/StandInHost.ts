import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Files } from './archiveOf';

export interface Reply {
  status: number;
  /** Sent as JSON, unless it is a Buffer. */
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
  /** More keys for the host's view of it. */
  view?: object;
}

export interface Call {
  /** Such as `GET /pulls/1`, below the repo's own route. */
  route: string;
  url: URL;
  body: Record<string, string>;
  headers: IncomingMessage['headers'];
}

/** A stand-in for a Git host that cannot run here: one private repo in memory, served on loopback. */
export abstract class StandInHost {
  url = '';
  readonly token = `token-${randomBytes(8).toString('hex')}`;
  readonly requests: string[] = [];
  /** Of each request. */
  readonly headers: Array<IncomingMessage['headers']> = [];
  /** Given in place of the next replies. */
  readonly next: Array<Reply | 'hang'> = [];
  readonly pulls: Pull[] = [];
  readonly branches = new Map<string, string>();
  /** Each archive that was served, as its commit and any folder. */
  readonly archives: string[] = [];
  /** The host's clock, by which its limits go. */
  now = Date.now;
  readonly #files = new Map<string, Files>();
  readonly #parents = new Map<string, string[]>();
  readonly #server = createServer(async (request, response) => {
    this.requests.push(`${request.method} ${request.url}`);
    this.headers.push(request.headers);
    const body = JSON.parse((await text(request)) || '{}');
    const reply = this.next.shift() ?? this.answer(request, body);
    if (reply === 'hang') return;
    response
      .writeHead(reply.status, {
        'content-type': Buffer.isBuffer(reply.body)
          ? 'application/octet-stream'
          : 'application/json',
        date: new Date(this.now()).toUTCString(),
        ...reply.headers,
      })
      .end(
        Buffer.isBuffer(reply.body) ? reply.body : JSON.stringify(reply.body),
      );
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
    this.#files.set(sha, this.filesAt(parent));
    this.branches.set(branch, sha);
    return sha;
  }

  /** Commits these files, on top of the branch's others. */
  push(files: Files, branch = 'main'): string {
    const sha = this.commit(branch);
    this.#files.set(sha, { ...this.filesAt(sha), ...files });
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

  /** Of a branch, `HEAD` or a commit. */
  protected commitOf(ref: string): string | undefined {
    return (
      this.branches.get(ref === 'HEAD' ? 'main' : ref) ?? this.resolve(ref)
    );
  }

  protected filesAt(sha = ''): Files {
    return this.#files.get(sha) ?? {};
  }

  /** Gives a GET's reply an ETag, which depends on the credentials too, or turns it into a 304. */
  protected conditional(
    { method, headers }: IncomingMessage,
    reply: Reply,
  ): Reply {
    if (method !== 'GET' || reply.status !== 200) return reply;
    const hash = createHash('md5').update(
      `${headers.authorization}${JSON.stringify(reply.body)}`,
    );
    const etag = reply.headers?.etag ?? `W/"${hash.digest('hex')}"`;
    return headers['if-none-match'] === etag
      ? { status: 304, headers: { etag } }
      : { ...reply, headers: { ...reply.headers, etag } };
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
