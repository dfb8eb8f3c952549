import type { FleetState } from '@throughline/backstage-plugin-common';
import { askToContinue } from '../../model/canary/concludeStep';
import type { Sql, Test } from './sql';

/** A stage that the operator has configured. */
export interface KnownStage {
  pipeline: string;
  name: string;
}

/** An app that is in none of these is settled. */
export type Unsettled = Exclude<FleetState, 'settled'>;

/** A stage stays busy until its rollout has ended, so the index of busy stages finds them. */
const UNFINISHED = `select s.app from stages s cross join rollouts o
  where s.busy = true and o.id = s.rollout_id and o.state in ('Pending', 'Running')`;

const NEWEST = `select o.id from stages s cross join rollouts o
  where s.app = a.name and o.id = s.rollout_id order by o.sequence desc limit 1`;

/**
 * What `statesOf` says of a summary, for the table `apps`, as `a`. A property test holds the two together.
 * SQLite keeps the tables of a cross join in their order, which puts the one with few rows first.
 */
export function stateTests(
  sql: Sql,
  known: KnownStage[],
): Record<Unsettled, Test> {
  const seenAs = (state: string) =>
    sql.raw('a.name in (select app from running where state = ?)', state);
  return {
    failed: sql.any([
      sql.raw(`a.source_state = 'broken'`),
      sql.raw(
        'a.follows and exists (select 1 from following f where f.app = a.name and ? is not null)',
        sql.field('f.state', 'trouble'),
      ),
      sql.raw(`exists (select 1 from rollouts o cross join stages s
        where o.app = a.name and o.state in ('Failed', 'Aborted')
        and s.app = o.app and s.name = o.stage and s.rollout_id = o.id)`),
    ]),
    degraded: seenAs('degraded'),
    unreachable: seenAs('unreachable'),
    rejected:
      sql.raw(`a.name in (select m.app from release_marks m cross join running r
      where m.kind = 'rejected' and r.app = m.app and r.release = m.release)`),
    rolling: sql.any([
      seenAs('progressing'),
      sql.raw(`a.name in (${UNFINISHED})`),
    ]),
    waiting: sql.any([
      sql.raw(`a.source_state = 'awaited'`),
      sql.raw(
        'exists (select 1 from pending_promotions p where p.app = a.name)',
      ),
      sql.raw(
        `a.name in (${UNFINISHED} and ?)`,
        sql.holds(
          'o.reason',
          sql.raw(
            `replace(replace(?, '{app}', o.app), '{stage}', o.stage)`,
            askToContinue({ app: '{app}', stage: '{stage}' }),
          ),
          '> 0',
        ),
      ),
    ]),
    paused: sql.raw(
      `a.name in (select p.app from pauses p
        where ? or exists (select 1 from stages s where s.app = p.app and s.name = p.stage))`,
      sql.among('p.stage', [...new Set(known.map(({ name }) => name))]),
    ),
    'left-behind': sql.raw(
      `exists (select 1
        from (select ? as pipeline from rollouts n where n.id = (${NEWEST}) limit 1) newest cross join running r
        where r.app = a.name and (r.has_left_behind or (r.has_workloads and not ?)))`,
      sql.field('n.target', 'pipeline'),
      sql.among(`(newest.pipeline || '/' || r.stage)`, [
        ...new Set(known.map(({ pipeline, name }) => `${pipeline}/${name}`)),
      ]),
    ),
  };
}
