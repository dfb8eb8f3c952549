import type { Knex } from 'knex';
import type { Rollout } from '../model/rollouts/types';
import type { StageKey, StageMemory, StageRecord } from '../model/stages';
import { fromJson, type BigInteger } from './columns';
import { isPostgres } from './engine';
import { assertFormat, FORMAT, type Versioned } from './format';

interface Row extends Versioned {
  app: string;
  name: string;
  rollout_id: string;
  cluster: string;
  busy: boolean;
  revision: number;
  lease_owner: string | null;
  lease_until: BigInteger;
  memory: string;
  removal: string | null;
}

export interface Lease {
  owner: string;
  now: number;
  until: number;
}

export interface BusyStage extends StageKey {
  rolloutId: string;
  cluster: string;
}

const NO_LEASE = { lease_owner: null, lease_until: 0 };

/** The queue: a stage is busy while it has work, and one process at a time holds its lease. */
export class StageTable {
  constructor(private readonly knex: Knex) {}

  async find({ app, stage }: StageKey): Promise<StageRecord | undefined> {
    const row = await this.#rows().where({ app, name: stage }).first();
    return row && toRecord(row);
  }

  async ofApp(app: string): Promise<StageRecord[]> {
    return (await this.#rows().where({ app }).orderBy('name')).map(toRecord);
  }

  /** All stages, or those whose newest rollout is in the cluster. */
  async places(cluster?: string): Promise<BusyStage[]> {
    const rows = await this.#rows()
      .select('app', 'name', 'rollout_id', 'cluster')
      .where(cluster === undefined ? {} : { cluster });
    return rows.map(toBusyStage);
  }

  /**
   * Makes the stage busy, so that it gets a turn, and makes any later store of an earlier read fail.
   * In a transaction, it also waits for a turn that is storing.
   */
  async interrupt({
    app,
    stage,
  }: StageKey): Promise<(StageRecord & BusyStage) | undefined> {
    const [row] = await this.#rows()
      .where({ app, name: stage })
      .update({ busy: true, revision: this.knex.raw('revision + 1') })
      .returning('*');
    return row && { ...toRecord(row), ...toBusyStage(row) };
  }

  /** Makes the rollout the stage's newest, and the stage busy. */
  async assign(rollout: Rollout, memory: StageMemory): Promise<void> {
    const assignment = {
      rollout_id: rollout.id,
      cluster: rollout.target.cluster,
      busy: true,
      memory: JSON.stringify(memory),
    };
    await this.#rows()
      .insert({
        app: rollout.app,
        name: rollout.stage,
        revision: 1,
        format: FORMAT,
        ...NO_LEASE,
        ...assignment,
      })
      .onConflict(['app', 'name'])
      .merge(assignment);
  }

  /** The busy stages that the lease's owner holds or could take. */
  async available(
    lease: Lease,
  ): Promise<Array<BusyStage & { leased: boolean; revision: number }>> {
    const rows = await this.#availableTo(lease).select(
      'app',
      'name',
      'rollout_id',
      'cluster',
      'lease_owner',
      'revision',
    );
    return rows.map(row => ({
      ...toBusyStage(row),
      leased: row.lease_owner === lease.owner,
      revision: row.revision,
    }));
  }

  /** Undefined if the stage has no work, or another process holds it. */
  async claim(
    { app, stage }: StageKey,
    lease: Lease,
  ): Promise<StageRecord | undefined> {
    const held = await this.#rows()
      .where({ app, name: stage, busy: true, lease_owner: lease.owner })
      .first();
    if (held) return toRecord(held);
    const [row] = await this.#availableTo(lease)
      .where({ app, name: stage })
      .update({
        lease_owner: lease.owner,
        lease_until: lease.until,
        revision: this.knex.raw('revision + 1'),
      })
      .returning('*');
    return row && toRecord(row);
  }

  /** Whether nothing has changed the stage since it was read: no promotion, and no other process's claim. */
  async isCurrent(record: StageRecord): Promise<boolean> {
    return (await this.#asRead(record).first('revision')) !== undefined;
  }

  /** Undefined, and no change, unless the record is current. A stage that is not busy has no lease. */
  async save(
    record: StageRecord,
    change: Partial<Pick<StageRecord, 'memory' | 'busy' | 'removal'>>,
  ): Promise<StageRecord | undefined> {
    const next = { ...record, ...change, revision: record.revision + 1 };
    const { memory, busy, removal = null, revision } = next;
    const count = await this.#asRead(record).update({
      memory: JSON.stringify(memory),
      busy,
      removal,
      revision,
      ...(busy ? {} : NO_LEASE),
    });
    return count > 0 ? next : undefined;
  }

  /** False, and no change, unless the record is current. */
  async remove(record: StageRecord): Promise<boolean> {
    return (await this.#asRead(record).delete()) > 0;
  }

  async renewLeases({ owner, until }: Lease): Promise<void> {
    await this.#heldBy(owner).update({ lease_until: until });
  }

  /** One owner's, or everyone's. */
  async releaseLeases(owner?: string): Promise<void> {
    await this.#heldBy(owner).update({
      ...NO_LEASE,
      revision: this.knex.raw('revision + 1'),
    });
  }

  /** Without the rows that are locked: waiting for one would let the other leases run out, and could deadlock. */
  #heldBy(owner?: string) {
    const held = this.#rows().where({
      busy: true,
      ...(owner && { lease_owner: owner }),
    });
    return isPostgres(this.knex)
      ? this.#rows().whereIn(
          ['app', 'name'],
          held.select('app', 'name').forUpdate().skipLocked(),
        )
      : held;
  }

  #availableTo({ owner, now }: Lease) {
    return this.#rows()
      .where({ busy: true })
      .where(query =>
        query.where({ lease_owner: owner }).orWhere('lease_until', '<', now),
      );
  }

  #asRead({ app, stage, revision }: StageRecord) {
    return this.#rows().where({ app, name: stage, revision });
  }

  #rows() {
    return this.knex<Row>('stages');
  }
}

function toRecord(row: Row): StageRecord {
  assertFormat(row, `Stage ${row.name} of ${row.app}`);
  return {
    app: row.app,
    stage: row.name,
    rolloutId: row.rollout_id,
    revision: row.revision,
    memory: fromJson(row.memory),
    // SQLite gives a number.
    busy: Boolean(row.busy),
    removal: row.removal ?? undefined,
  };
}

function toBusyStage(
  row: Pick<Row, 'app' | 'name' | 'rollout_id' | 'cluster'>,
): BusyStage {
  return {
    app: row.app,
    stage: row.name,
    rolloutId: row.rollout_id,
    cluster: row.cluster,
  };
}
