import type {
  DriverTraits,
  RolloutState,
} from '@throughline/backstage-plugin-common';
import type { Knex } from 'knex';
import type { Decision, PendingPromotion } from '../model/promotion';
import type { StageKey } from '../model/stages';
import { fromJson, type BigInteger } from './columns';
import { AppListing } from './fleet/AppListing';
import { Sql } from './fleet/sql';

/** A stage's newest rollout, as far as a listing needs it. */
export interface CurrentRollout extends StageKey {
  id: string;
  release: number;
  state: RolloutState;
  reason: string;
  /** When it ended or, until then, started. */
  time: number;
  traits: DriverTraits;
  pipeline: string;
  rollback: boolean;
}

type Row = Omit<CurrentRollout, 'time' | 'rollback' | 'traits'> & {
  traits: string;
  time: BigInteger;
  decision: string | null;
};

/** Reads across apps. Its cost follows the number of the named apps' stages, not the length of their histories. */
export class FleetView {
  readonly #sql: Sql;

  constructor(private readonly knex: Knex) {
    this.#sql = new Sql(knex);
  }

  /** All apps that are not decommissioned, whoever asks. */
  listing(): AppListing {
    return new AppListing(this.knex);
  }

  /** Within each app, newest first. */
  async current(apps: string[]): Promise<CurrentRollout[]> {
    const { knex } = this;
    // The rest of a target is large, and would have to be parsed for each row.
    const ofTarget = (key: string) =>
      knex.raw('? as ??', [this.#sql.field('o.target', key), key]);
    const rows = await knex('stages as s')
      .where(this.#sql.among('s.app', apps))
      .join('rollouts as o', 'o.id', 's.rollout_id')
      .orderBy('o.sequence', 'desc')
      .select<Row[]>(
        'o.id',
        'o.app',
        'o.stage',
        'o.release',
        'o.state',
        'o.reason',
        'o.decision',
        knex.raw('coalesce(o.finished_at, o.created_at) as time'),
        ofTarget('traits'),
        ofTarget('pipeline'),
      );
    return rows.map(({ time, decision, traits, ...row }) => ({
      ...row,
      traits: fromJson(traits),
      time: Number(time),
      rollback:
        decision !== null && fromJson<Decision>(decision).kind === 'rollback',
    }));
  }

  /** A stage is listed once for each source of a pause. */
  async paused(apps: string[]): Promise<StageKey[]> {
    return this.knex('pauses')
      .where(this.#sql.among('app', apps))
      .select<StageKey[]>('app', 'stage');
  }

  /** The stages that were last seen to run a rejected release. */
  async runningRejected(apps: string[]): Promise<StageKey[]> {
    return this.knex('running as r')
      .where(this.#sql.among('r.app', apps))
      .join('release_marks as m', {
        'm.app': 'r.app',
        'm.release': 'r.release',
      })
      .where('m.kind', 'rejected')
      .select<StageKey[]>('r.app', 'r.stage');
  }

  /** Those that cannot see what they follow. */
  async cannotFollow(apps: string[]): Promise<string[]> {
    return this.knex('following')
      .where(this.#sql.among('app', apps))
      .whereRaw('? is not null', [this.#sql.field('state', 'trouble')])
      .pluck('app');
  }

  /** Each stage's line, newest release first. */
  async lines(apps: string[]): Promise<Array<PendingPromotion & StageKey>> {
    const rows = await this.knex('pending_promotions')
      .where(this.#sql.among('app', apps))
      .orderBy('release', 'desc')
      .select<Array<StageKey & { request: string }>>('app', 'stage', 'request');
    return rows.map(({ request, ...key }) => ({
      ...fromJson<PendingPromotion>(request),
      ...key,
    }));
  }
}
