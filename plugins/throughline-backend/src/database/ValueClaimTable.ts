import type { Knex } from 'knex';
import type { ValueClaim } from '../model/stages';
import { fromJson } from './columns';

interface Row {
  place: string;
  claims: string;
}

/** Which stages hold which values of a place that several may write to: a file in Git, or an Argo CD Application. */
export class ValueClaimTable {
  constructor(private readonly knex: Knex) {}

  async of(place: string): Promise<ValueClaim[]> {
    const row = await this.#rows().where({ place }).first();
    return row ? fromJson(row.claims) : [];
  }

  /** Until the transaction ends, nobody else can lock that place, even if it had no row. */
  async lock(place: string): Promise<void> {
    await this.#rows()
      .insert({ place, claims: '[]' })
      .onConflict('place')
      .merge(['place']);
  }

  /** The place must be locked. */
  async put(place: string, claims: ValueClaim[]): Promise<void> {
    await this.#rows()
      .where({ place })
      .update({ claims: JSON.stringify(claims) });
  }

  #rows() {
    return this.knex<Row>('value_claims');
  }
}
