import type {
  DriverTraits,
  RolloutState,
} from '@throughline/backstage-plugin-common';
import type { Knex } from 'knex';
import type { Decision, PendingPromotion } from '../model/promotion';
import type { StageKey } from '../model/stages';
import { fromJson, type BigInteger } from './columns';
import { isPostgres } from './engine';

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

/** Reads across all apps. Its cost follows the number of stages, not the length of their histories. */
export class FleetView {
  constructor(private readonly knex: Knex) {}

  /** Within each app, newest first. */
  async current(): Promise<CurrentRollout[]> {
    const { knex } = this;
    // The rest of a target is large, and would have to be parsed for each row.
    const ofTarget = (key: string) =>
      knex.raw(
        isPostgres(knex)
          ? `o.target::json ->> '${key}' as ${key}`
          : `json_extract(o.target, '$.${key}') as ${key}`,
      );
    const rows = await knex('stages as s')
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
  async paused(): Promise<StageKey[]> {
    return this.knex('pauses').select<StageKey[]>('app', 'stage');
  }

  /** The stages that were last seen to run a rejected release. */
  async runningRejected(): Promise<StageKey[]> {
    return this.knex('running as r')
      .join('release_marks as m', {
        'm.app': 'r.app',
        'm.release': 'r.release',
      })
      .where('m.kind', 'rejected')
      .select<StageKey[]>('r.app', 'r.stage');
  }

  /** Every stage's line, newest release first. */
  async lines(): Promise<Array<PendingPromotion & StageKey>> {
    const rows = await this.knex('pending_promotions')
      .orderBy('release', 'desc')
      .select<Array<StageKey & { request: string }>>('app', 'stage', 'request');
    return rows.map(({ request, ...key }) => ({
      ...fromJson<PendingPromotion>(request),
      ...key,
    }));
  }
}
