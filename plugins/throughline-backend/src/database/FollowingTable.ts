import type { Knex } from 'knex';
import type { Following } from '../model/following/types';
import { fromJson } from './columns';

interface Row {
  app: string;
  state: string;
  revision: number;
}

/** What has been seen of the images and charts that each app follows. */
export class FollowingTable {
  constructor(
    private readonly knex: Knex,
    private readonly changed: () => void,
  ) {}

  /** The revision is 0 if nothing is stored. */
  async of(app: string): Promise<{ state?: Following; revision: number }> {
    const row = await this.#rows().where({ app }).first();
    return { state: row && fromJson(row.state), revision: row?.revision ?? 0 };
  }

  async all(): Promise<Map<string, Following>> {
    const rows = await this.#rows();
    return new Map(rows.map(({ app, state }) => [app, fromJson(state)]));
  }

  /** False, and no change, if it is no longer at that revision. */
  async save(
    app: string,
    revision: number,
    following: Following,
  ): Promise<boolean> {
    const row = { state: JSON.stringify(following), revision: revision + 1 };
    const saved = await (
      revision === 0
        ? this.#rows()
            .insert({ app, ...row })
            .onConflict('app')
            .ignore()
        : this.#rows().where({ app, revision }).update(row)
    ).returning('app');
    if (saved.length > 0) this.changed();
    return saved.length > 0;
  }

  #rows() {
    return this.knex<Row>('following');
  }
}
