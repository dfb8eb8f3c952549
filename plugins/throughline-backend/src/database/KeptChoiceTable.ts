import type { Knex } from 'knex';
import { fromJson } from './columns';

interface Row {
  app: string;
  /** Empty for what a spec stated for all of its stages. */
  stage: string;
  choices: string;
}

/** What apps had before it was closed to repos. Only a migration adds a row, and it goes with its app. */
export class KeptChoiceTable {
  constructor(private readonly knex: Knex) {}

  /** By stage. */
  async of(app: string): Promise<(stage: string) => string[]> {
    const rows = await this.#rows().where({ app });
    return stage =>
      rows
        .filter(row => row.stage === stage || row.stage === '')
        .flatMap(row => fromJson<string[]>(row.choices));
  }

  async remove(app: string): Promise<void> {
    await this.#rows().where({ app }).delete();
  }

  #rows() {
    return this.knex<Row>('kept_choices');
  }
}
