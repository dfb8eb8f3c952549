import type {
  RolloutState,
  SpanLink,
} from '@throughline/backstage-plugin-common';
import type { Knex } from 'knex';
import type { PastRollout } from '../model/history';
import type { Snapshot } from '../model/releases/types';
import type { GroupStep } from '../model/rollouts/steps';
import type { Plan } from '../model/rollouts/types';
import { fromJson, optionalNumber, type BigInteger } from './columns';
import { ReleaseCommitTable } from './ReleaseCommitTable';

interface Row {
  app: string;
  sequence: number;
  stage: string;
  release: number;
  state: RolloutState;
  trace_id: string;
  created_at: BigInteger;
  finished_at: BigInteger | null;
  released_at: BigInteger;
  links: string | null;
  snapshot: string | null;
  steps: string | null;
  plan: string | null;
}

/** Rollouts with their releases, as far as the DORA measures need them. */
export class HistoryView {
  constructor(private readonly knex: Knex) {}

  /** Each app's, oldest first. It reads the index on app and sequence, and documents only where they decide. */
  async of(apps: string[]): Promise<PastRollout[]> {
    const rows = await this.knex('rollouts as o')
      .join('releases as e', { 'e.app': 'o.app', 'e.id': 'o.release' })
      .whereIn('o.app', apps)
      .orderBy(['o.app', 'o.sequence'])
      .select<Row[]>(
        'o.app',
        'o.sequence',
        'o.stage',
        'o.release',
        'o.state',
        'o.trace_id',
        'o.created_at',
        'o.finished_at',
        'e.created_at as released_at',
        this.knex.raw(
          `case when e.cause = 'discovery' then o.links end as links`,
        ),
        this.knex.raw(
          `case when e.cause = 'discovery' then e.snapshot end as snapshot`,
        ),
        ...['steps', 'plan'].map(column =>
          this.knex.raw(
            `case when o.state in ('Failed', 'Aborted') then o.${column} end as ${column}`,
          ),
        ),
      );
    const committedAt = await this.#commitTimes(apps, rows);
    return rows.map(row => ({
      app: row.app,
      sequence: row.sequence,
      createdAt: Number(row.created_at),
      stage: row.stage,
      release: row.release,
      state: row.state,
      traceId: row.trace_id,
      finishedAt: optionalNumber(row.finished_at),
      releasedAt: Math.min(Number(row.released_at), Number(row.created_at)),
      committedAt: committedAt.get(`${row.app} ${row.release}`),
      upstream: fromJson<SpanLink[]>(row.links ?? '[]').map(
        link => link.traceId,
      ),
      versions:
        row.snapshot === null ? undefined : versionsOf(fromJson(row.snapshot)),
      root: row.steps === null ? undefined : fromJson<GroupStep>(row.steps),
      plan: row.plan === null ? undefined : fromJson<Plan>(row.plan),
    }));
  }

  /** For some apps or all, a text that changes when a rollout starts or is done with, or its commits have been read. It reads no history. */
  async stamps(apps?: string[]): Promise<Map<string, string>> {
    const rowsOf = (table: string, columns: string[]) => {
      const query = this.knex(table).select('app', ...columns);
      return (apps ? query.whereIn('app', apps) : query).orderBy(columns);
    };
    const stamps = new Map<string, string>();
    const add = (app: string, part: string) =>
      stamps.set(app, `${stamps.get(app) ?? ''} ${part}`);
    for (const row of await rowsOf('stages', ['rollout_id', 'busy']))
      add(row.app, `${row.rollout_id}${row.busy ? '*' : ''}`);
    for (const row of await rowsOf('commit_reads', ['release']))
      if (stamps.has(row.app)) add(row.app, row.release);
    return stamps;
  }

  /** By app and release. The commits of a release that had no rollout go to the next one that had. */
  async #commitTimes(
    apps: string[],
    rollouts: Row[],
  ): Promise<Map<string, number[]>> {
    const rolledOut = new Set(rollouts.map(row => `${row.app} ${row.release}`));
    const highest = new Map<string, number>();
    for (const { app, release } of rollouts)
      highest.set(app, Math.max(release, highest.get(app) ?? 0));
    const times = new Map<string, number[]>();
    const commits = await new ReleaseCommitTable(this.knex).timesOf(apps);
    for (const { app, release, authoredAt } of commits) {
      let id = release;
      while (id < (highest.get(app) ?? 0) && !rolledOut.has(`${app} ${id}`))
        id++;
      const list = times.get(`${app} ${id}`) ?? [];
      list.push(authoredAt);
      times.set(`${app} ${id}`, list);
    }
    return times;
  }
}

function versionsOf({ workloads }: Snapshot): string {
  return workloads
    .map(({ name, build, image }) => `${name} ${build ?? image}`)
    .sort()
    .join();
}
