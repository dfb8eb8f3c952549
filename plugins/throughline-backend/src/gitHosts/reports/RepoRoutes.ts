import { requestJson, type Headers } from '../http';

const PAGE = 100;
const MOST_PAGES = 30;

/** A repo's REST routes. The hosts' own clients would follow a redirect, to a repo that nobody has allowed. */
export class RepoRoutes {
  /** Those of the latest reply. */
  headers: Headers = {};

  constructor(
    private readonly base: string,
    private readonly credentials: Record<string, string> | undefined,
    private readonly signal: AbortSignal,
  ) {}

  async call<T>(method: string, path: string, body?: object): Promise<T> {
    const reply = await requestJson<T>(`${this.base}${path}`, {
      method,
      headers: { ...this.credentials, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
      signal: this.signal,
    });
    this.headers = reply.headers;
    return reply.body;
  }

  /** Gives the id of what it creates. */
  async create(path: string, body: object): Promise<number> {
    const made = await this.call<{ id?: number } | null>('POST', path, body);
    if (typeof made?.id !== 'number') throw new SyntaxError('It has no id');
    return made.id;
  }

  page<T>(path: string, query: Record<string, string>): Promise<T[]> {
    const all = new URLSearchParams({ ...query, per_page: String(PAGE) });
    return this.call('GET', `${path}?${all}`);
  }

  async pages<T>(
    path: string,
    query: Record<string, string> = {},
  ): Promise<T[]> {
    const items: T[] = [];
    for (let page = 1; page <= MOST_PAGES; page++) {
      items.push(...(await this.page<T>(path, { ...query, page: `${page}` })));
      if (items.length < page * PAGE) break;
    }
    return items;
  }
}
