import type { Knex } from 'knex';
import type { Rollout } from '../model/rollouts/types';
import type { StageKey, StageMemory, StageRecord } from '../model/stages';
import { fromJson, type BigInteger } from './columns';
import { isPostgres } from './engine';
import { assertFormat, FORMAT, type Versioned } from './format';
import { prepared } from './prepared';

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

type Key = Pick<Row, 'app' | 'name'>;
type Assignment = Pick<Row, 'rollout_id' | 'cluster' | 'busy' | 'memory'>;

const matching = prepared<Partial<Row>, Row>((knex, where) =>
  knex('stages').where(where).orderBy('name'),
);
const revisionOf = prepared<Key, Pick<Row, 'revision'>>((knex, key) =>
  knex('stages').select('revision').where(key),
);
const interrupt = prepared<Key, Row>((knex, key) =>
  knex('stages')
    .where(key)
    .update({ busy: true, revision: knex.raw('revision + 1') })
    .returning('*'),
);
const assign = prepared<{ key: Key; assignment: Assignment }>(
  (knex, { key, assignment }) =>
    knex('stages')
      .insert({
        ...key,
        revision: 1,
        format: FORMAT,
        ...NO_LEASE,
        ...assignment,
      })
      .onConflict(['app', 'name'])
      .merge(assignment),
);
const takeLease = prepared<{ key: Key; lease: Lease }, Row>(
  (knex, { key, lease }) =>
    availableTo(knex, lease)
      .where(key)
      .update({
        lease_owner: lease.owner,
        lease_until: lease.until,
        revision: knex.raw('revision + 1'),
      })
      .returning('*'),
);
const update = prepared<{ where: Partial<Row>; change: Partial<Row> }>(
  (knex, { where, change }) => knex('stages').where(where).update(change),
);

/** The queue: a stage is busy while it has work, and one process at a time holds its lease. */
export class StageTable {
  constructor(private readonly knex: Knex) {}

  async find({ app, stage }: StageKey): Promise<StageRecord | undefined> {
    const { rows } = await matching(this.knex, { app, name: stage });
    return rows.map(toRecord).at(0);
  }

  async ofApp(app: string): Promise<StageRecord[]> {
    return (await matching(this.knex, { app })).rows.map(toRecord);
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
    const [row] = (await interrupt(this.knex, { app, name: stage })).rows;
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
    const key = { app: rollout.app, name: rollout.stage };
    await assign(this.knex, { key, assignment });
  }

  /** The busy stages that the lease's owner holds or could take. */
  async available(
    lease: Lease,
  ): Promise<Array<BusyStage & { leased: boolean; revision: number }>> {
    const rows = await availableTo(this.knex, lease).select(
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
    const key = { app, name: stage };
    const held = await matching(this.knex, {
      ...key,
      busy: true,
      lease_owner: lease.owner,
    });
    const { rows } =
      held.count > 0 ? held : await takeLease(this.knex, { key, lease });
    return rows.map(toRecord).at(0);
  }

  /** Whether nothing has changed the stage since it was read: no promotion, and no other process's claim. */
  async isCurrent({ app, stage, revision }: StageRecord): Promise<boolean> {
    const { rows } = await revisionOf(this.knex, { app, name: stage });
    return rows.at(0)?.revision === revision;
  }

  /** Undefined, and no change, unless the record is current. A stage that is not busy has no lease. */
  async save(
    record: StageRecord,
    change: Partial<Pick<StageRecord, 'memory' | 'busy' | 'removal'>>,
  ): Promise<StageRecord | undefined> {
    const next = { ...record, ...change, revision: record.revision + 1 };
    const { memory, busy, removal = null, revision } = next;
    const { count } = await update(this.knex, {
      where: asRead(record),
      change: {
        memory: JSON.stringify(memory),
        busy,
        removal,
        revision,
        ...(busy ? {} : NO_LEASE),
      },
    });
    return count > 0 ? next : undefined;
  }

  /** False, and no change, unless the record is current. */
  async remove(record: StageRecord): Promise<boolean> {
    return (await this.#rows().where(asRead(record)).delete()) > 0;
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

  #rows() {
    return this.knex<Row>('stages');
  }
}

function availableTo(knex: Knex, { owner, now }: Lease) {
  return knex<Row>('stages')
    .where({ busy: true })
    .where(query =>
      query.where({ lease_owner: owner }).orWhere('lease_until', '<', now),
    );
}

function asRead({ app, stage, revision }: StageRecord): Partial<Row> {
  return { app, name: stage, revision };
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
