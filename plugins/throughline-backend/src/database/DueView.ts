import type { Knex } from 'knex';
import type { App } from '../model/apps';
import type { BigInteger } from './columns';

/** Within both engines' limits on parameters. */
const NAMES_PER_QUERY = 500;

export type AppVersion = Pick<App, 'name' | 'revision'> & {
  pipeline?: string | null;
};

export interface PastLimits {
  /** It differs once more of the app's history is past a limit. */
  counts: string;
  /** When the newest row beside those was written. */
  newestAt: number;
}

/** What periodic work needs to know of all apps in order to pass over most of them. */
export class DueView {
  constructor(private readonly knex: Knex) {}

  /** Of these apps, or of all. One of the fields differs after each change of an app. */
  async versions(names?: string[]): Promise<AppVersion[]> {
    const rows = () =>
      this.knex<AppVersion>('apps').select('name', 'revision', 'pipeline');
    if (!names) return rows();
    const found: AppVersion[] = [];
    for (let at = 0; at < names.length; at += NAMES_PER_QUERY)
      found.push(
        ...(await rows().whereIn(
          'name',
          names.slice(at, at + NAMES_PER_QUERY),
        )),
      );
    return found;
  }

  /** The apps with history past a limit. */
  async pastLimits({
    count,
    since,
  }: {
    count: number;
    since: number;
  }): Promise<Map<string, PastLimits>> {
    const apps = new Map<string, PastLimits>();
    // An app's only release, and a stage's only rollout, are always kept.
    for (const { table, by, time, kept } of [
      { table: 'releases', by: ['app'], time: 'created_at', kept: 1 },
      { table: 'rollouts', by: ['app', 'stage'], time: 'created_at', kept: 1 },
      { table: 'stage_events', by: ['app', 'stage'], time: 'time', kept: 0 },
    ]) {
      const rows: Array<{ app: string; newest: BigInteger }> = await this.knex(
        table,
      )
        .select(
          ...by,
          this.knex.raw(
            'count(*) as total, max(??) as newest, count(case when ?? < ? then 1 end) as aged',
            [time, time, since],
          ),
        )
        .groupBy(by)
        .havingRaw('count(*) > ? and (count(*) > ? or min(??) < ?)', [
          kept,
          count,
          time,
          since,
        ])
        .orderBy(by);
      for (const row of rows) {
        const { counts = '', newestAt = 0 } = apps.get(row.app) ?? {};
        apps.set(row.app, {
          counts: `${counts}${Object.values(row)};`,
          newestAt: Math.max(newestAt, Number(row.newest)),
        });
      }
    }
    return apps;
  }
}
