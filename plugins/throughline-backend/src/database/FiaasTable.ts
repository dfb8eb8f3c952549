import type { Knex } from 'knex';
import type { FiaasDeployment } from '../model/fiaas';
import { fromJson } from './columns';

interface Row {
  uid: string;
  sequence: number;
  deployment: string;
  reported: string | null;
}

export interface FiaasRecord extends FiaasDeployment {
  sequence: number;
  /** The result that was last written, and a digest of its logs. */
  reported?: string;
}

/** By the Application's uid. */
export class FiaasTable {
  constructor(private readonly knex: Knex) {}

  /** Newest first. */
  async of(uid: string): Promise<FiaasRecord[]> {
    const rows = await this.#rows().where({ uid }).orderBy('sequence', 'desc');
    return rows.map(row => ({
      ...fromJson<FiaasDeployment>(row.deployment),
      sequence: row.sequence,
      reported: row.reported ?? undefined,
    }));
  }

  /** Throws if another process has taken the sequence number, and with it this form of the Application. */
  async add(
    uid: string,
    sequence: number,
    deployment: FiaasDeployment,
  ): Promise<void> {
    await this.#rows().insert({
      uid,
      sequence,
      deployment: JSON.stringify(deployment),
    });
  }

  async setReported(
    uid: string,
    sequence: number,
    reported: string,
  ): Promise<void> {
    await this.#rows().where({ uid, sequence }).update({ reported });
  }

  /** One, or all. */
  async remove(uid: string, sequence?: number): Promise<void> {
    await this.#rows()
      .where(sequence === undefined ? { uid } : { uid, sequence })
      .delete();
  }

  #rows() {
    return this.knex<Row>('fiaas_deployments');
  }
}
