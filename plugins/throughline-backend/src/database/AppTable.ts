import { NotFoundError } from '@backstage/errors';
import type { Knex } from 'knex';
import {
  hasSourceErrors,
  type App,
  type AppEntity,
  type SourceState,
} from '../model/apps';
import { ciWaitOf } from '../model/ciWaitOf';
import { fromJson, type BigInteger } from './columns';
import { prepared } from './prepared';

export interface AppRow extends ReturnType<typeof listingOf> {
  name: string;
  entity: string;
  life: App['life'];
  source: string;
  pipeline: string | null;
  given_to: string | null;
  notify_at: BigInteger | null;
  revision: number;
}

/** As `notify_at`: the owner has heard that the source is broken. */
const TOLD = 0;

const byName = prepared<string, AppRow>((knex, name) =>
  knex('apps').where({ name }),
);
// A write locks on both engines; SQLite has no FOR UPDATE. One to the name would make it check every foreign key.
const lock = prepared<string, AppRow>((knex, name) =>
  knex('apps')
    .where({ name })
    .update({ revision: knex.ref('revision') })
    .returning('*'),
);

export class AppTable {
  constructor(
    private readonly knex: Knex,
    private readonly changed: () => void,
  ) {}

  async all(): Promise<App[]> {
    return (await this.#rows()).map(toApp);
  }

  async find(name: string): Promise<App | undefined> {
    return (await byName(this.knex, name)).rows.map(toApp).at(0);
  }

  /** In a transaction: makes all others that cut or promote this app's releases wait for it. */
  async lock(name: string): Promise<App> {
    const [row] = (await lock(this.knex, name)).rows;
    if (!row) throw new NotFoundError(`There is no app "${name}".`);
    return toApp(row);
  }

  /** Does nothing if the name is taken. */
  async claim(name: string, entity: AppEntity): Promise<void> {
    const source: SourceState = { problems: [] };
    await this.#rows()
      .insert({
        name,
        life: 'active',
        entity: JSON.stringify(entity),
        source: JSON.stringify(source),
        ...listingOf({ name, entity, life: 'active', source }),
        revision: 1,
      })
      .onConflict('name')
      .ignore();
    this.changed();
  }

  /** False, and no change, if the app has changed since it was read. If this breaks its source, its owner hears so at `notifyAt`. */
  async update(
    app: App,
    change: Partial<Pick<App, 'entity' | 'life' | 'source' | 'givenTo'>>,
    notifyAt = Date.now(),
  ): Promise<boolean> {
    const { entity, life, source, givenTo } = { ...app, ...change };
    const count = await this.#rows()
      .where({ name: app.name, revision: app.revision })
      .update({
        life,
        entity: JSON.stringify(entity),
        source: JSON.stringify(source),
        ...listingOf({ name: app.name, entity, life, source }),
        given_to: givenTo ?? null,
        notify_at: source.problems.some(({ severity }) => severity === 'error')
          ? this.knex.raw('coalesce(notify_at, ?)', [notifyAt])
          : null,
        // An app that starts again starts in any pipeline.
        ...(life === 'decommissioned' && { pipeline: null }),
        revision: app.revision + 1,
      });
    if (count > 0) this.changed();
    return count > 0;
  }

  /** The names of those whose owner is due to hear that their source is broken. */
  brokenUntold(now: number, limit: number): Promise<string[]> {
    return this.#untold(now).limit(limit).pluck('name');
  }

  /** Undefined if the source is sound again, or another replica came first. */
  async markTold(name: string, now: number): Promise<App | undefined> {
    const [row] = await this.#untold(now)
      .where({ name })
      .update({ notify_at: TOLD })
      .returning('*');
    return row && toApp(row);
  }

  /** The app must be locked. This does not count as a change to those who have read it. */
  async setPipeline(name: string, pipeline: string): Promise<void> {
    await this.#rows().where({ name }).update({ pipeline });
  }

  /** With all that is stored of it, unless it has changed since it was read. */
  async remove({ name, revision }: App): Promise<void> {
    await this.#rows().where({ name, revision }).delete();
    this.changed();
  }

  #untold(now: number) {
    return this.#rows().whereBetween('notify_at', [TOLD + 1, now]);
  }

  #rows() {
    return this.knex<AppRow>('apps');
  }
}

/** What listings choose by. Each write of the documents must write these too: the owner decides who sees the app. */
function listingOf(app: Pick<App, 'name' | 'entity' | 'life' | 'source'>) {
  const unbroken = ciWaitOf(app) ? 'awaited' : 'sound';
  return {
    owner: app.entity.owner ?? null,
    has_entity: app.entity.ref !== undefined,
    source_state: hasSourceErrors(app) ? 'broken' : unbroken,
    follows: app.source.subscriptions !== undefined,
  };
}

export function toApp(row: AppRow): App {
  return {
    name: row.name,
    life: row.life,
    entity: fromJson(row.entity),
    source: fromJson(row.source),
    pipeline: row.pipeline ?? undefined,
    givenTo: row.given_to ?? undefined,
    revision: row.revision,
  };
}
