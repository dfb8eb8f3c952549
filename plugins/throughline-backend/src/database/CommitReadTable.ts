import type { Knex } from 'knex';
import type { BigInteger } from './columns';

export interface CommitRead {
  app: string;
  release: number;
  /** The stage whose release it is compared with. Empty for the release before it. */
  stage: string;
}

interface Row extends CommitRead {
  due_at: BigInteger;
  attempts: number;
}

/** The queue of commits to ask Git hosts for. A claim only moves the due time, so a dead process's claims end by themselves. */
export class CommitReadTable {
  constructor(private readonly knex: Knex) {}

  /** Does nothing if it is in the queue. */
  async add(read: CommitRead, now: number): Promise<void> {
    await this.#rows()
      .insert({ ...keyOf(read), due_at: now, attempts: 0 })
      .onConflict(['app', 'release', 'stage'])
      .ignore();
  }

  /** Those that have been due for longest. `attempts` counts this one. */
  async claim(
    limit: number,
    now: number,
    until: number,
  ): Promise<Array<CommitRead & { attempts: number }>> {
    const due = await this.#rows()
      .where('due_at', '<=', now)
      .orderBy(['due_at', 'release'])
      .limit(limit);
    const claimed: Array<CommitRead & { attempts: number }> = [];
    for (const row of due) {
      const attempts = row.attempts + 1;
      const isOurs = await this.#rows()
        .where({ ...keyOf(row), attempts: row.attempts })
        .update({ due_at: until, attempts });
      if (isOurs) claimed.push({ ...keyOf(row), attempts });
    }
    return claimed;
  }

  async postpone(read: CommitRead, dueAt: number): Promise<void> {
    await this.#rows()
      .where(keyOf(read))
      .update({ due_at: Math.ceil(dueAt) });
  }

  async remove(read: CommitRead): Promise<void> {
    await this.#rows().where(keyOf(read)).delete();
  }

  /** Ends every claim and wait. */
  async releaseAll(): Promise<void> {
    await this.#rows().update({ due_at: 0 });
  }

  #rows() {
    return this.knex<Row>('commit_reads');
  }
}

function keyOf({ app, release, stage }: CommitRead): CommitRead {
  return { app, release, stage };
}
