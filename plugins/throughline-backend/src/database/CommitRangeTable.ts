import type { Knex } from 'knex';
import type { RangeOutline } from '../model/changes/composeRanges';
import type { CommitRange, RangeKey } from '../model/changes/types';
import { fromJson } from './columns';

interface Row extends RangeKey {
  app: string;
  release: number;
  partial: boolean | number;
  size: number;
  content: string;
}

// SQLite refuses an expression that is nested a thousand deep.
const KEYS_PER_QUERY = 200;

/** What Git hosts have said of the commits between an app's releases. */
export class CommitRangeTable {
  constructor(
    private readonly knex: Knex,
    private readonly changed: () => void,
  ) {}

  async outlines(app: string): Promise<RangeOutline[]> {
    const rows = await this.#rows()
      .select('repo', 'base', 'head', 'partial', 'size')
      .where({ app });
    return rows.map(row => ({ ...row, partial: Boolean(row.partial) }));
  }

  async all(app: string): Promise<CommitRange[]> {
    return toRanges(await this.#rows().select('content').where({ app }));
  }

  async getMany(app: string, keys: RangeKey[]): Promise<CommitRange[]> {
    const found: CommitRange[] = [];
    for (let start = 0; start < keys.length; start += KEYS_PER_QUERY) {
      const some = keys.slice(start, start + KEYS_PER_QUERY);
      const rows = await this.#rows()
        .select('content')
        .where({ app })
        .whereIn(
          ['repo', 'base', 'head'],
          some.map(({ repo, base, head }) => [repo, base, head]),
        );
      found.push(...toRanges(rows));
    }
    return found;
  }

  /** It is kept for as long as that release is. */
  async put(app: string, release: number, range: CommitRange): Promise<void> {
    const { repo, base, head, added, removed, partial = false } = range;
    await this.#rows()
      .insert({
        app,
        release,
        repo,
        base,
        head,
        partial,
        size: added.length + removed.length,
        content: JSON.stringify(range),
      })
      .onConflict(['app', 'repo', 'base', 'head'])
      .merge();
    this.changed();
  }

  /** Those that have had commits of a repo, by its key. */
  async appsOf(repo: string): Promise<string[]> {
    return this.#rows().distinct().where({ repo }).pluck('app');
  }

  #rows() {
    return this.knex<Row>('commit_ranges');
  }
}

function toRanges(rows: Array<Pick<Row, 'content'>>): CommitRange[] {
  return rows.map(({ content }) => fromJson<CommitRange>(content));
}
