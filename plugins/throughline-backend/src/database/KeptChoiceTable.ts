import type { Knex } from 'knex';
import { fromJson } from './columns';
import { prepared } from './prepared';

interface Row {
  app: string;
  /** Empty for what a spec stated for all of its stages. */
  stage: string;
  choices: string;
}

const ofApp = prepared<string, Row>((knex, app) =>
  knex('kept_choices').where({ app }),
);

/** What apps had before it was closed to repos. Only a migration adds a row, and it goes with its app. */
export class KeptChoiceTable {
  constructor(private readonly knex: Knex) {}

  /** By stage. */
  async of(app: string): Promise<(stage: string) => string[]> {
    const { rows } = await ofApp(this.knex, app);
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
