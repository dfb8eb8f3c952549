import {
  ConflictError,
  InputError,
  ServiceUnavailableError,
} from '@backstage/errors';
import {
  formatProblem,
  type Problem,
  type ReleaseRequest,
} from '@throughline/backstage-plugin-common';
import {
  isContextOnly,
  type AppDefinition,
} from '@throughline/backstage-plugin-spec';
import type { Settings } from '../../config/settings';
import type { BusyStage } from '../../database/StageTable';
import type { Store } from '../../database/Store';
import type { GitHosts } from '../../gitHosts/GitHosts';
import type { App, Awaited } from '../../model/apps';
import type { Release } from '../../model/releases/types';
import { digest } from '../../runtime/digest';
import { afterPoll, afterRequest, hasChanged } from '../../sources/changes';
import { isOnBranch } from '../../sources/isOnBranch';
import { SourceError } from '../../sources/SourceError';
import type { Reading, SourceReader } from '../../sources/SourceReader';
import type { EngineServices } from '../EngineServices';
import { rehearseHosts } from '../hosts/rehearseHosts';
import type { Promoter } from '../promotion/Promoter';
import { awaitedBy } from './awaitedBy';
import { checkAgainstApp } from './checkAgainstApp';
import { checkRequest } from './checkRequest';
import { composeSnapshot } from './composeSnapshot';
import { echoWarning, releaseBefore, type OwnCommits } from './ownCommits';
import { assertWithinRate } from './rateLimit';
import { readHeritage } from './readHeritage';
import { rehearse } from './rehearse';

export interface ReleasesServices extends Pick<
  EngineServices,
  'store' | 'pipelines' | 'registries' | 'clock' | 'wake'
> {
  settings: Pick<Settings, 'limits'>;
  gitHosts: GitHosts;
  reader: SourceReader;
  ownCommits: OwnCommits;
  promoter: Promoter;
}

export interface RequestedRelease {
  release: Release;
  created: boolean;
  warnings: Problem[];
}

interface Cut {
  /** Absent if there are errors. */
  release?: Release;
  problems: Problem[];
  /** All that the errors are about. */
  awaited?: Awaited;
  /** It was refused for a host, which may become free. */
  taken?: boolean;
  /** Absent if no release was created. */
  started?: BusyStage[];
}

/** Cuts releases. A release and its first rollouts are stored together, so an accepted one cannot be lost. */
export class Releases {
  constructor(private readonly services: ReleasesServices) {}

  async request(
    app: App,
    request: ReleaseRequest,
    by: string,
  ): Promise<RequestedRelease> {
    checkRequest(request);
    const { idempotencyKey: key } = request;
    const repeat = (store: Store) =>
      key === undefined ? undefined : store.releases.findByKey(app.name, key);
    // First without the source: a repeat gets its answer even if the repo is down or broken by now.
    const known = await repeat(this.services.store);
    if (known) return { release: known, created: false, warnings: [] };

    const reading = await this.#read(app, request.commit);
    const { definition, problems } = reading;
    if (!definition) throw refusal(app, problems);
    if (this.#onlyContext(app, definition)) {
      throw new ConflictError(
        `Something else deploys ${app.name}, and its releases are discovered. To run its checks again, use "throughline retry ${app.name} STAGE".`,
      );
    }
    const echoed = await releaseBefore(this.services, app, reading.commit);
    if (echoed && request.commit !== undefined)
      return {
        release: echoed,
        created: false,
        warnings: [echoWarning(echoed), ...problems],
      };
    // The driver's own commits alone must not make a request differ from the newest release.
    const commit = echoed?.snapshot.commit ?? reading.commit;
    const offBranch =
      request.commit === undefined ||
      (await isOnBranch(this.services, app, reading.commit ?? request.commit))
        ? undefined
        : true;
    const {
      release,
      started,
      warnings = [],
    } = await this.services.store.transaction(async store => {
      const locked = await store.apps.lock(app.name);
      if (locked.life === 'decommissioning')
        throw new ConflictError(
          `${app.name} is being decommissioned. Wait until that is done.`,
        );
      const repeated = await repeat(store);
      if (repeated) return { release: repeated, started: undefined };
      const misfits = checkAgainstApp(locked, definition);
      if (misfits.length > 0) throw refusal(app, misfits);
      const cut = await this.#cut(
        store,
        locked,
        { definition, commit, offBranch, request },
        { cause: 'request', createdBy: by },
      );
      if (!cut.release) throw refusal(app, cut.problems);
      if (key !== undefined) await store.releases.addKey(cut.release, key);
      // This also outdates any read that is in flight.
      if (cut.started)
        await store.apps.update(locked, {
          life: 'active',
          source: afterRequest(locked.source, reading),
        });
      return {
        release: cut.release,
        started: cut.started,
        warnings: cut.problems,
      };
    });
    this.services.wake(started ?? []);
    return {
      release,
      created: started !== undefined,
      warnings: [...warnings, ...problems],
    };
  }

  /** Stores a reading, and cuts a release if the content has changed. False if the app changed during the read. */
  async cutFromSource(app: App, reading: Reading): Promise<boolean> {
    const { definition, commit } = reading;
    // The driver's own commits are no move of the branch.
    const source = (await this.services.ownCommits.areAllBetween(
      app,
      app.source.divergedAt,
      commit,
    ))
      ? { ...app.source, divergedAt: commit }
      : app.source;
    const started = await this.services.store.transaction(async store => {
      const locked = await store.apps.lock(app.name);
      if (locked.revision !== app.revision) return undefined;
      const misfits = definition ? checkAgainstApp(locked, definition) : [];
      const isNew =
        misfits.length === 0 &&
        definition?.context.releaseOn === 'change' &&
        !this.#onlyContext(app, definition) &&
        hasChanged(source, reading);
      const newest = isNew
        ? await store.releases.newestDeployable(app.name)
        : undefined;
      const cut: Cut =
        isNew &&
        (newest?.snapshot.offBranch ||
          digest(definition) !== digest(newest?.snapshot.definition ?? null))
          ? await this.#cut(
              store,
              locked,
              { definition, commit, request: {} },
              { cause: 'source' },
            )
          : {
              problems: [
                ...misfits,
                ...(await this.#lostSpecs(store, app, definition)),
              ],
            };

      const settled =
        definition !== undefined &&
        cut.problems.every(({ severity }) => severity !== 'error');
      const problems = [
        ...(cut.awaited ? [] : cut.problems),
        ...reading.problems,
      ];
      const awaited =
        cut.awaited ?? (await this.#awaitedRequest(store, app, definition));
      // With no ETag, the next poll tries the same files again.
      const etag = cut.taken ? undefined : reading.etag;
      await store.apps.update(app, {
        source: {
          ...afterPoll(source, { ...reading, etag }, settled),
          problems,
          awaited,
          definition: settled
            ? this.#forDiscovery(app, definition)
            : app.source.definition,
          readAt: this.services.clock.now(),
        },
      });
      return cut.started ?? [];
    });
    this.services.wake(started ?? []);
    return started !== undefined;
  }

  /** Files that say `releaseOn: request` wait for their first release, whether or not they name images. */
  async #awaitedRequest(
    store: Store,
    app: App,
    definition: AppDefinition | undefined,
  ): Promise<Awaited | undefined> {
    const waits =
      definition?.context.releaseOn === 'request' &&
      !this.#onlyContext(app, definition) &&
      !(await store.releases.newestDeployable(app.name));
    return waits ? awaitedBy(definition) : undefined;
  }

  #onlyContext(app: App, definition: AppDefinition): boolean {
    return (
      isContextOnly(definition) ||
      this.services.pipelines.isObserved(definition.context.pipeline, app.name)
    );
  }

  #forDiscovery(
    app: App,
    definition: AppDefinition,
  ): AppDefinition | undefined {
    const stages = this.services.pipelines.stagesOf(
      definition.context.pipeline,
      app.name,
    );
    return isContextOnly(definition) ||
      stages?.some(({ traits }) => !traits.promotable)
      ? definition
      : undefined;
  }

  /** A context alone is a source only for an app that is discovered. */
  async #lostSpecs(
    store: Store,
    app: App,
    definition: AppDefinition | undefined,
  ): Promise<Problem[]> {
    const lost =
      definition &&
      isContextOnly(definition) &&
      !this.services.pipelines.isObserved(
        definition.context.pipeline,
        app.name,
      ) &&
      (await store.releases.newestDeployable(app.name));
    const fix =
      'Put its spec back or, if something else deploys it now, name a pipeline that observes.';
    return lost
      ? [{ severity: 'error', message: 'the source has no workload', fix }]
      : [];
  }

  async #read(app: App, commit: string | undefined): Promise<Reading> {
    try {
      return await this.services.reader.read(app, commit);
    } catch (error) {
      if (!(error instanceof SourceError)) throw error;
      throw error.transient
        ? new ServiceUnavailableError(formatProblem(error.problem))
        : refusal(app, [error.problem]);
    }
  }

  async #cut(
    store: Store,
    app: App,
    ingredients: {
      definition: AppDefinition;
      commit?: string;
      offBranch?: true;
      request: ReleaseRequest;
    },
    origin: Pick<Release, 'cause' | 'createdBy'>,
  ): Promise<Cut> {
    const { pipelines, promoter, clock } = this.services;
    const newest = await store.releases.newestDeployable(app.name);
    const { definition } = ingredients;
    const heritage = await readHeritage(
      store,
      app.name,
      definition,
      pipelines.stagesOf(definition.context.pipeline, app.name) ?? [],
    );
    const { snapshot, problems, awaited } = composeSnapshot({
      ...ingredients,
      app: app.name,
      heritage,
    });
    if (!snapshot) return { problems, awaited };
    // To name a bad image again is a decision, and takes a release of its own.
    const overrules = [
      ...heritage.workloads.values(),
      ...heritage.artifacts.values(),
    ].some(({ withheld }) => withheld);
    if (newest && !overrules && digest(snapshot) === digest(newest.snapshot))
      return { release: newest, problems: [] };
    const faults = rehearse(app, snapshot, this.services, newest?.snapshot);
    if (faults.length > 0) return { problems: faults };
    const hosts = await rehearseHosts(store, app, snapshot, {
      previous: newest?.snapshot,
      pipelines,
    });
    if (hosts.problems.length > 0) return hosts;

    const release = {
      app: app.name,
      id: await store.releases.nextId(app.name),
      createdAt: clock.now(),
      ...origin,
      snapshot,
    };
    if (origin.cause === 'request')
      await assertWithinRate(
        store,
        release,
        this.services.settings.limits.releasesPerMinute,
      );
    await store.releases.insert(release);
    return {
      release,
      problems,
      started: await promoter.promoteAutomatically(store, app, release),
    };
  }
}

function refusal(app: App, problems: Problem[]): InputError {
  return new InputError(
    [`No release of ${app.name} was cut.`, ...problems.map(formatProblem)].join(
      '\n',
    ),
  );
}
