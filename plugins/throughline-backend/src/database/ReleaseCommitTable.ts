import type { Knex } from 'knex';
import type { Sought } from '../model/changes/parseSought';
import type { ReleaseCommit } from '../model/changes/releaseCommits';
import type { BigInteger } from './columns';

interface Row {
  app: string;
  release: number;
  repo: string;
  sha: string;
  pull_request: number | null;
  authored_at: BigInteger | null;
}

// SQLite refuses more than 500 rows in one insert.
const ROWS_PER_INSERT = 200;
const LONGEST_SHA = 64;

/** The commits that each release has brought: for the search across apps, and for lead times. */
export class ReleaseCommitTable {
  constructor(private readonly knex: Knex) {}

  /** Call it in a transaction. */
  async replace(
    app: string,
    release: number,
    commits: ReleaseCommit[],
  ): Promise<void> {
    await this.#rows().where({ app, release }).delete();
    const rows = commits.map(({ repo, sha, pullRequest, authoredAt }) => ({
      app,
      release,
      repo,
      sha,
      pull_request: pullRequest ?? null,
      authored_at: authoredAt ?? null,
    }));
    for (let start = 0; start < rows.length; start += ROWS_PER_INSERT)
      await this.#rows()
        .insert(rows.slice(start, start + ROWS_PER_INSERT))
        .onConflict(['app', 'release', 'repo', 'sha'])
        .ignore();
  }

  async appsWith(sought: Sought): Promise<string[]> {
    const query = this.#rows().distinct();
    if (sought.repo) query.where({ repo: sought.repo });
    if ('sha' in sought)
      query.whereBetween('sha', [
        sought.sha,
        sought.sha.padEnd(LONGEST_SHA, 'f'),
      ]);
    else query.where({ pull_request: sought.pullRequest });
    return query.pluck('app');
  }

  /** Each app's oldest release first. A commit that was taken away and brought back counts where it first came. */
  async timesOf(
    apps: string[],
  ): Promise<Array<{ app: string; release: number; authoredAt: number }>> {
    const rows = await this.#rows()
      .select('app', 'authored_at')
      .min({ release: 'release' })
      .whereIn('app', apps)
      .whereNotNull('authored_at')
      .groupBy('app', 'repo', 'sha', 'authored_at')
      .orderBy(['app', 'release']);
    return rows.map(({ app, release, authored_at: at }) => ({
      app,
      release: Number(release),
      authoredAt: Number(at),
    }));
  }

  #rows() {
    return this.knex<Row>('release_commits');
  }
}
