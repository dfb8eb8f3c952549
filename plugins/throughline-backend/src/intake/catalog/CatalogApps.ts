import type { AuthService, LoggerService } from '@backstage/backend-plugin-api';
import {
  CATALOG_FILTER_EXISTS,
  type EntityFilterQuery,
} from '@backstage/catalog-client';
import { parseEntityRef } from '@backstage/catalog-model';
import { ConflictError, NotFoundError } from '@backstage/errors';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import {
  ANNOTATION_APP,
  ANNOTATION_SOURCE,
  getAppName,
  type EntityRequest,
} from '@throughline/backstage-plugin-common';
import { setImmediate } from 'node:timers/promises';
import type { Pipelines } from '../../config/Pipelines';
import type { Store } from '../../database/Store';
import { isWatched, type App, type AppEntity } from '../../model/apps';
import { isEmpty } from '../../model/policy/types';
import type { Clock } from '../../runtime/Clock';
import { digest } from '../../runtime/digest';
import { logError } from '../../runtime/logError';
import { withDeadline } from '../../runtime/withDeadline';
import { isSameEntity, toEntityRef } from './entityConsent';
import { judgeName } from './judgeName';
import { KnownApps } from './KnownApps';
import { toAppEntity } from './toAppEntity';

const SOURCE = `metadata.annotations.${ANNOTATION_SOURCE}`;
const APP = `metadata.annotations.${ANNOTATION_APP}`;
const ANNOTATED: EntityFilterQuery = [
  { [SOURCE]: CATALOG_FILTER_EXISTS },
  { [APP]: CATALOG_FILTER_EXISTS },
];
const TALLIED = [
  'kind',
  'spec.owner',
  'spec.system',
  'metadata.tags',
  SOURCE,
  APP,
];
const DEADLINE_MS = 30_000;
const FIELDS = [
  'kind',
  'metadata.name',
  'metadata.namespace',
  'metadata.annotations',
  'metadata.tags',
  'spec.owner',
  'spec.system',
];

/** Keeps the apps in step with the catalog's annotated entities. It never deletes one that has not been decommissioned. */
export class CatalogApps {
  readonly #listeners: Array<(app: string) => void> = [];
  readonly #warned = new Set<string | undefined>();
  readonly #known: KnownApps;
  /** What the catalog last said of each name, as JSON. It only tells what to ask about: it may be older than what is stored. */
  #said = new Map<string, string>();
  /** Stored apps that needed no change, with what the catalog had said then. */
  readonly #agreed = new WeakMap<App, string>();

  constructor(
    private readonly services: {
      catalog: CatalogService;
      auth: AuthService;
      store: Store;
      logger: LoggerService;
      pipelines: Pipelines;
      clock: Clock;
      /** The entities that each of the app's stages names, in its cluster. */
      vouchedFor(app: string): Promise<string[]>;
    },
  ) {
    this.#known = new KnownApps(services.store, services.clock);
  }

  /** Hears of each app that the catalog has brought, or changed. */
  afterChange(listener: (app: string) => void): void {
    this.#listeners.push(listener);
  }

  /** Lists the catalog's apps. */
  async refresh(): Promise<void> {
    // Before the catalog is asked, so that an app that is claimed meanwhile is not taken for missing.
    const known = await this.#knownByName();
    const claims = await this.#claims(ANNOTATED);
    this.#said = new Map(
      [...claims].map(([name, all]) => [name, JSON.stringify(all)]),
    );
    for (const name of this.#inDoubt(known)) {
      await this.#settle(name, known.get(name), claims.get(name) ?? []).catch(
        error => this.#report(name, error),
      );
      // SQLite answers without any I/O, so many new apps would otherwise keep requests waiting.
      await setImmediate();
    }
  }

  /** For a catalog that has not changed: asks about the apps that have, or that wait for consent. With more than `most`, it lists. */
  async recheck(most: number): Promise<void> {
    const names = this.#inDoubt(await this.#knownByName());
    if (names.length > most) await this.refresh();
    else
      for (const name of names)
        await this.refreshOne(name).catch(error => this.#report(name, error));
  }

  /** How many apps' entities have each owner, source and so on. The catalog counts that in its index, and loads no entity. */
  async tally(): Promise<string> {
    const { catalog, auth } = this.services;
    const credentials = await auth.getOwnServiceCredentials();
    const { facets } = await withDeadline(
      'The catalog',
      DEADLINE_MS,
      catalog.getEntityFacets(
        { filter: ANNOTATED, facets: TALLIED },
        { credentials },
      ),
    );
    return digest(facets);
  }

  /** As they are stored now. Only those that have changed are loaded, and the others stay the same objects. */
  all(): Promise<App[]> {
    return this.#known.all();
  }

  /** The apps whose sources are to be watched. */
  async watched(): Promise<App[]> {
    return (await this.#known.all()).filter(isWatched);
  }

  /** As they are stored now. */
  named(names: string[]): Promise<App[]> {
    return this.#known.named(names);
  }

  /** Another replica has changed the app. */
  changedElsewhere(name: string): void {
    this.#known.forget(name);
  }

  /** Asks the catalog about a name that is new, so that a caller need not wait for the next refresh. */
  async find(name: string): Promise<App | undefined> {
    const { store } = this.services;
    return (await store.apps.find(name)) ?? this.refreshOne(name);
  }

  /** The app as the catalog has it now. */
  async refreshOne(name: string): Promise<App | undefined> {
    const { store } = this.services;
    const known = await store.apps.find(name);
    const claimants = await this.#claimantsOf(name, known?.entity.ref);
    if (claimants.length > 0) this.#said.set(name, JSON.stringify(claimants));
    else this.#said.delete(name);
    await this.#settle(name, known, claimants);
    return store.apps.find(name);
  }

  /** Whether an entity that is not registered yet would get the name, and the app that has it now. */
  async judgeName(
    name: string,
    entity: AppEntity,
    sharesRepo: (holder: AppEntity) => Promise<boolean | undefined>,
  ) {
    const { store, vouchedFor } = this.services;
    const holder = await this.refreshOne(name);
    const hasRelease = (await store.releases.newest(name)) !== undefined;
    const vouched =
      hasRelease && holder?.entity.source === undefined
        ? await vouchedFor(name)
        : [];
    const sameRepo =
      holder && holder.entity.ref === entity.ref
        ? await sharesRepo(holder.entity)
        : undefined;
    return {
      holder,
      verdict: judgeName({ holder, hasRelease, vouched, entity, sameRepo }),
    };
  }

  /** Gives an app to an entity that names it, with the owner that the catalog has now. */
  async give(
    name: string,
    { entity: text, by, reason }: EntityRequest & { by: string },
  ): Promise<void> {
    const ref = toEntityRef(text.trim(), 'component');
    const claimants = await this.#claimantsOf(name);
    const entity = claimants.find(claimant => claimant.ref === ref);
    if (!entity)
      throw new ConflictError(
        `The catalog has no entity ${ref ?? JSON.stringify(text)} that names the app ${name}. ${claimants.length > 0 ? `These do: ${claimants.map(each => each.ref).join(', ')}.` : `Register one with the annotation ${ANNOTATION_APP}: ${name}.`}`,
      );
    await this.services.store.transaction(async store => {
      const app = await store.apps.lock(name);
      if (app.givenTo === ref && digest(app.entity) === digest(entity)) return;
      await store.apps.update(app, {
        entity,
        givenTo: ref,
        // What another entity's source said is not this one's.
        ...(ref !== app.entity.ref && { source: { problems: [] } }),
      });
      for (const stage of await store.stages.ofApp(name))
        await store.events.add(stage, {
          time: this.services.clock.now(),
          kind: 'given',
          message: `${by} gave the app to ${ref}, owned by ${entity.owner ?? 'nobody'}${reason ? `: ${reason}` : ''}`,
        });
    });
    this.#tell(name);
  }

  async get(name: string): Promise<App> {
    const app = await this.find(name);
    if (app) return app;
    throw new NotFoundError(
      `There is no app "${name}". An app is a Component or System in the catalog with the annotation ${ANNOTATION_SOURCE}; ${ANNOTATION_APP} gives it another name than the entity's. One that something else deploys is known once a stage has observed it.`,
    );
  }

  async #knownByName(): Promise<Map<string, App>> {
    return new Map((await this.#known.all()).map(app => [app.name, app]));
  }

  /** The names for which what is stored may not be what follows from the catalog's last word. */
  #inDoubt(known: Map<string, App>): string[] {
    return [...new Set([...this.#said.keys(), ...known.keys()])].filter(
      name => {
        const app = known.get(name);
        const said = this.#said.get(name) ?? '[]';
        if (!app) return true;
        if (this.#agreed.get(app) === said) return false;
        if (!plainlyAgrees(app, JSON.parse(said))) return true;
        this.#agreed.set(app, said);
        return false;
      },
    );
  }

  #report(name: string, error: unknown): void {
    logError(
      this.services.logger,
      `The app ${name.slice(0, 100)} could not be stored`,
      error,
    );
  }

  #tell(app: string): void {
    this.#known.forget(app);
    for (const listener of this.#listeners) listener(app);
  }

  async #claimantsOf(name: string, holder?: string): Promise<AppEntity[]> {
    const claims = await this.#claims([
      { [SOURCE]: CATALOG_FILTER_EXISTS, 'metadata.name': name },
      { [APP]: name },
      // The catalog does not trim an annotation's value, and the holder must not be taken for missing.
      ...(holder
        ? [
            {
              [APP]: CATALOG_FILTER_EXISTS,
              'metadata.name': parseEntityRef(holder).name,
            },
          ]
        : []),
    ]);
    return claims.get(name) ?? [];
  }

  /** Who takes an app over from nobody, or from an entity that only points at it; or who would like to. */
  async #heirOf(
    { name, entity }: App,
    claimants: AppEntity[],
  ): Promise<{ heir?: AppEntity; claimant?: string }> {
    const { store, vouchedFor } = this.services;
    const rivals = claimants.filter(
      ({ ref, source }) =>
        entity.ref === undefined ||
        (ref !== entity.ref &&
          entity.source === undefined &&
          source !== undefined),
    );
    if (rivals.length === 0) return {};
    if (!(await store.releases.newest(name))) return { heir: rivals[0] };
    const vouched = await vouchedFor(name);
    const heir = rivals.find(({ ref = '' }) => vouched.includes(ref));
    return heir ? { heir } : { claimant: rivals[0].ref };
  }

  /** The owner approves and may bypass. Under a policy, an edit of the entity's file must not be enough to become that. */
  #withAcceptedOwner(
    { name, entity, pipeline }: App,
    now: AppEntity,
  ): AppEntity {
    const isGuarded =
      pipeline !== undefined &&
      this.services.pipelines
        .stagesOf(pipeline, name)
        ?.some(({ policy }) => !isEmpty({ ...policy, autoRollback: false }));
    return isGuarded && now.owner !== entity.owner
      ? { ...now, owner: entity.owner, nextOwner: now.owner ?? '' }
      : now;
  }

  async #claims(filter: EntityFilterQuery): Promise<Map<string, AppEntity[]>> {
    const { catalog, auth } = this.services;
    const credentials = await auth.getOwnServiceCredentials();
    const { items } = await withDeadline(
      'The catalog',
      DEADLINE_MS,
      catalog.getEntities({ filter, fields: FIELDS }, { credentials }),
    );
    const claims = new Map<string, AppEntity[]>();
    for (const entity of items) {
      const name = getAppName(entity);
      if (name !== undefined)
        claims.set(name, [...(claims.get(name) ?? []), toAppEntity(entity)]);
    }
    return claims;
  }

  async #settle(
    name: string,
    app: App | undefined,
    claimants: AppEntity[],
  ): Promise<void> {
    const { store } = this.services;
    const withSource = claimants.filter(entity => entity.source !== undefined);
    const first = withSource.at(0) ?? claimants.at(0);
    if (!app) {
      if (!first) return;
      await store.apps.claim(name, first);
      this.#tell(name);
      return;
    }

    const holder = claimants.find(({ ref }) => ref === app.entity.ref);
    if (app.life === 'decommissioned') {
      // The name is free. Its old holder keeps it only so that the same files are not deployed again at once.
      const heir = withSource.find(({ ref }) => ref !== app.entity.ref);
      if (holder && !heir) return;
      await store.apps.remove(app);
      const next = heir ?? first;
      if (next) await store.apps.claim(name, next);
      this.#tell(name);
      return;
    }

    const { heir, claimant } = await this.#heirOf(app, [
      ...new Set([...withSource, ...claimants]),
    ]);
    // Once an entity has left the catalog, anyone can register another under its name.
    const isStranger =
      holder !== undefined &&
      app.entity.missing === true &&
      !isSameEntity(app.entity, holder) &&
      (await store.releases.newest(name)) !== undefined;
    const kept =
      holder && !isStranger
        ? this.#withAcceptedOwner(app, holder)
        : { ...app.entity, missing: app.entity.ref ? true : undefined };
    const entity = heir ?? {
      ...kept,
      claimant: isStranger ? holder.ref : claimant,
    };
    if (digest(entity) !== digest(app.entity)) {
      await store.apps.update(app, {
        entity,
        ...(heir && { givenTo: undefined }),
      });
      this.#tell(name);
    }
    if (entity.ref === undefined) return;
    for (const rival of withSource.filter(
      ({ ref }) => ref !== entity.ref && !this.#warned.has(ref),
    )) {
      this.#warned.add(rival.ref);
      this.services.logger.warn(
        `${rival.ref} is ignored: the app name ${name} belongs to ${entity.ref}. Give it another with ${ANNOTATION_APP}.`,
      );
    }
  }
}

/** True only where nothing but these two decides, and the app stays as it is. A rival's case depends on clusters and releases too. */
function plainlyAgrees({ entity, life }: App, claimants: AppEntity[]): boolean {
  const [only, rival] = claimants;
  if (rival) return false;
  if (only) return digest(only) === digest(entity);
  return (
    life !== 'decommissioned' &&
    entity.claimant === undefined &&
    entity.missing === (entity.ref ? true : undefined)
  );
}

/** An app that is known only from a cluster, before it is stored. */
export function unclaimedApp(name: string): App {
  return {
    name,
    entity: { tags: [], kubernetesId: name },
    source: { problems: [] },
    life: 'active',
    revision: 0,
  };
}

/** What is left of an app when it is taken from an entity that only came first. */
export function withoutEntity(app: App): Pick<App, 'entity' | 'source'> {
  const { entity, source } = unclaimedApp(app.name);
  return { entity: { ...entity, claimant: app.entity.ref }, source };
}
