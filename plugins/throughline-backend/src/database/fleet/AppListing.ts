import type { FleetState } from '@throughline/backstage-plugin-common';
import type { Knex } from 'knex';
import type { App, AppEntity } from '../../model/apps';
import type { PendingPromotion } from '../../model/promotion';
import type { StageKey } from '../../model/stages';
import { toApp, type AppRow } from '../AppTable';
import { fromJson, type BigInteger } from '../columns';
import { conditionTest, type AppCondition } from './conditionTest';
import { Sql, type Test } from './sql';
import { stateTests, type KnownStage, type Unsettled } from './stateTests';

/** Apps that are alike in what the fleet counts. */
export interface AppGroup {
  /** Empty for settled apps. */
  states: Unsettled[];
  hasEntity: boolean;
  apps: number;
}

type Counted<T> = T & { apps: BigInteger };

/** Some of the apps, as a query that the database answers. It can only be narrowed. */
export class AppListing {
  readonly #sql: Sql;

  /** It starts from all apps that are not decommissioned. */
  constructor(
    private readonly knex: Knex,
    private readonly tests: Test[] = [],
  ) {
    this.#sql = new Sql(knex);
  }

  where(condition: AppCondition): AppListing {
    return this.#and(conditionTest(this.#sql, condition));
  }

  named(names: string[]): AppListing {
    return this.where({ key: 'name', values: names });
  }

  inState(state: FleetState, known: KnownStage[]): AppListing {
    const tests = stateTests(this.#sql, known);
    return this.#and(
      state === 'settled'
        ? this.#sql.not(this.#sql.any(Object.values(tests)))
        : tests[state],
    );
  }

  /** In the order of their names. */
  async apps({
    after,
    limit,
  }: { after?: string; limit?: number } = {}): Promise<App[]> {
    const name = this.#sql.bytewise('a.name');
    // An index has all that chooses them, so only the chosen rows are read.
    const names = this.#rows().select('a.name');
    // No name has a NUL, which PostgreSQL refuses.
    if (after) names.whereRaw(`${name} > ?`, [after.split('\0')[0]]);
    if (limit !== undefined) names.orderByRaw(name).limit(limit);
    const rows = await this.knex<AppRow>('apps')
      .whereIn('name', names)
      .orderByRaw(this.#sql.bytewise('name'));
    return rows.map(toApp);
  }

  /** Without their sources, which can be large. */
  async entities(): Promise<Array<Pick<App, 'name' | 'entity'>>> {
    const rows = await this.#rows().select<AppRow[]>('a.name', 'a.entity');
    return rows.map(({ name, entity }) => ({
      name,
      entity: fromJson<AppEntity>(entity),
    }));
  }

  async count(): Promise<number> {
    const [{ apps }] = await this.#rows().count({ apps: '*' });
    return Number(apps);
  }

  async countByOwner(): Promise<Array<{ owner: string; apps: number }>> {
    const rows = await this.#rows()
      .whereNotNull('a.owner')
      .groupBy('a.owner')
      .select<Counted<{ owner: string }>[]>('a.owner', this.#count());
    return rows.map(({ owner, apps }) => ({ owner, apps: Number(apps) }));
  }

  /** An app counts where it has had a rollout, or has a release in line. */
  async countByStage(): Promise<Array<{ name: string; apps: number }>> {
    const places = (table: string, stage: string) =>
      this.knex(table)
        .select('app', `${stage} as name`)
        .whereIn('app', this.#rows().select('a.name'));
    const rows = await this.knex
      .from(
        places('stages', 'name')
          .union(places('pending_promotions', 'stage'))
          .as('places'),
      )
      .groupBy('name')
      .select<Counted<{ name: string }>[]>('name', this.#count());
    return rows.map(({ name, apps }) => ({ name, apps: Number(apps) }));
  }

  async countByStates(known: KnownStage[]): Promise<AppGroup[]> {
    const tests = stateTests(this.#sql, known);
    const states = Object.keys(tests) as Unsettled[];
    const rows = await this.#rows()
      .select<Counted<Record<Unsettled | 'has_entity', boolean>>[]>(
        ...states.map(state => this.knex.raw('? as ??', [tests[state], state])),
        'a.has_entity',
        this.#count(),
      )
      .groupByRaw([...states, 'has_entity'].map((_, at) => at + 1).join());
    return rows.map(row => ({
      states: states.filter(state => row[state]),
      // SQLite gives a number.
      hasEntity: Boolean(row.has_entity),
      apps: Number(row.apps),
    }));
  }

  /** Their releases in line that were last found to lack an approval, newest release first. */
  async awaitingApproval(): Promise<Array<PendingPromotion & StageKey>> {
    const rows = await this.#rows()
      .join('pending_promotions as p', 'p.app', 'a.name')
      .where(this.#sql.holds('p.request', '"approval"', '> 0'))
      .orderBy('p.release', 'desc')
      .select<Array<StageKey & { request: string }>>(
        'p.app',
        'p.stage',
        'p.request',
      );
    return rows
      .map(({ request, ...key }) => ({
        ...fromJson<PendingPromotion>(request),
        ...key,
      }))
      .filter(({ waits }) =>
        waits.some(
          ({ kind, until }) => kind === 'approval' && until === undefined,
        ),
      );
  }

  #and(test: Test) {
    return new AppListing(this.knex, [...this.tests, test]);
  }

  #count() {
    return this.knex.raw('count(*) as apps');
  }

  #rows() {
    return this.knex('apps as a')
      .whereNot('a.life', 'decommissioned')
      .where(this.#sql.all(this.tests));
  }
}
