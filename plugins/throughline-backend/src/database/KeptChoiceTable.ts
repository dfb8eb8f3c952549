import type { Knex } from 'knex';
import { fromJson } from './columns';

interface Row {
  app: string;
  stage: string;
  choices: string;
}

/** What stages had before it was closed to repos. Only a migration adds a row, and it goes with its stage. */
export class KeptChoiceTable {
  constructor(private readonly knex: Knex) {}

  /** By stage. One that the app had not reached may have what its other stages have. */
  async of(app: string): Promise<(stage: string) => string[]> {
    const rows = await this.knex<Row>('kept_choices').where({ app });
    return stage => {
      const own = rows.find(row => row.stage === stage);
      return (own ? [own] : rows).flatMap(row =>
        fromJson<string[]>(row.choices),
      );
    };
  }
}
