import type {
  BackstageCredentials,
  LoggerService,
} from '@backstage/backend-plugin-api';
import {
  ANNOTATION_SOURCE_LOCATION,
  stringifyEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import { ForwardedError, InputError } from '@backstage/errors';
import {
  formatProblem,
  type AppProposal,
  type AppStatus,
  type ReleaseRequest,
} from '@throughline/backstage-plugin-common';
import { Backend, causeOf, statusCodeOf } from '../backend/Backend';
import type { PortalServices } from '../backend/PortalServices';
import { proposalOf } from '../backend/proposalOf';
import { describeCiWait } from '../checks/judgeRehearsal';
import { awaitEntity, awaitOwnApp, nameTaken } from './awaitApp';
import { findDescribed } from './findDescribed';
import { judgeStart } from './judgeStart';
import { Patience } from './Patience';

/** A rollout is planned within moments, unless the one before it or a cluster holds it up. */
const START_SECONDS = 20;

export interface Order {
  app: string;
  request: ReleaseRequest;
  credentials: BackstageCredentials;
  workspacePath: string;
  timeoutSeconds: number;
  logger: LoggerService;
  signal?: AbortSignal;
}

export interface Released {
  entity: Entity;
  /** Absent if the app waits for CI. */
  release?: number;
  created: boolean;
  /** In Markdown. */
  summary: string;
}

/** One run of the release step. */
export class ReleaseStep {
  readonly #user: Backend;
  readonly #patience: Patience;

  static async run(services: PortalServices, order: Order): Promise<Released> {
    const own = await services.auth.getOwnServiceCredentials();
    const portal = new Backend(services, own, order.signal);
    return new ReleaseStep(services, order, portal).#release();
  }

  private constructor(
    private readonly services: PortalServices,
    private readonly order: Order,
    /** What it learns of an app reaches the user only if the run has created that app, or the user may read it. */
    private readonly portal: Backend,
  ) {
    this.#user = new Backend(services, order.credentials, order.signal);
    this.#patience = new Patience(order.timeoutSeconds, order.signal);
  }

  async #release(): Promise<Released> {
    const { app, request, logger } = this.order;
    // First, because a policy that goes by owner denies an app that it cannot find.
    const { entity, proposal, isOwn } = await this.#identify();
    const reader = isOwn ? this.portal : this.#user;
    const failure = (error: unknown) =>
      new ForwardedError(`${app} could not be released`, causeOf(error));
    const result = await this.#patience
      .persist(() =>
        // The idempotency key makes it safe to ask again, even if only the answer was lost.
        this.#user.call((client, options) =>
          client.createRelease(app, request, options),
        ),
      )
      .catch((error: unknown) => ({ error }));

    if (!('error' in result)) {
      const { release, created, warnings } = result;
      for (const warning of warnings) logger.warn(formatProblem(warning));
      const summary = await this.#awaitStart(reader, release.id);
      return { entity, release: release.id, created, summary };
    }

    // If the step adds nothing to the files, the portal does all that it asked for by itself.
    const code = statusCodeOf(result.error);
    const addsNothing =
      Object.keys({ ...request.images, ...request.artifacts }).length === 0;
    const isForOthers = code === 403 && isOwn;
    if (!addsNothing || !(isForOthers || code === 400))
      throw failure(result.error);
    const { release, waitsForCi, source } = await this.#awaitRead(proposal);
    const lacksVersions =
      waitsForCi &&
      waitsForCi.workloads.length + waitsForCi.artifacts.length > 0;
    if (waitsForCi && !release && (isForOthers || lacksVersions))
      return { entity, created: false, summary: describeCiWait(waitsForCi) };
    if (!isForOthers) throw failure(result.error);
    if (!release)
      throw new InputError(
        [
          `No release of ${app} was cut from its files.`,
          ...source.problems.map(formatProblem),
        ].join('\n'),
      );
    logger.info(
      `You may not release ${app}, so the portal has released it from its files.`,
    );
    const summary = await this.#awaitStart(reader, release.id);
    return { entity, release: release.id, created: false, summary };
  }

  /** The entity that holds the app. Throws if the run's files describe another. */
  async #identify(): Promise<{
    entity: Entity;
    proposal: AppProposal;
    isOwn: boolean;
  }> {
    const { app, workspacePath, credentials } = this.order;
    const described = await findDescribed(workspacePath, app);
    if (described?.commit) {
      const { entity, commit } = described;
      const proposal = { ...proposalOf(app, entity), commit };
      await awaitOwnApp(this.portal, proposal, this.#patience);
      return { entity, proposal, isOwn: true };
    }
    const holder = async () => (await this.#status(this.portal)).entityRef;
    const entity = await awaitEntity(
      this.services.catalog,
      { app, holder, credentials },
      this.#patience,
    );
    if (
      described &&
      stringifyEntityRef(described.entity) !== stringifyEntityRef(entity)
    )
      throw nameTaken(app);
    const location = entity.metadata.annotations?.[ANNOTATION_SOURCE_LOCATION];
    const repo = location?.replace(/^url:/, '');
    return {
      entity,
      proposal: { ...proposalOf(app, entity), repo },
      isOwn: false,
    };
  }

  /** The status, once the portal has read the app's files. */
  async #awaitRead(proposal: AppProposal): Promise<AppStatus> {
    await this.#patience.persist(() =>
      this.portal.call((client, options) =>
        client.rehearseApp({ ...proposal, readSource: true }, options),
      ),
    );
    for (;;) {
      const status = await this.#status(this.portal);
      const { readAt, problems } = status.source;
      const isRead = readAt !== undefined || problems.length > 0;
      if (isRead || !(await this.#patience.pause())) return status;
    }
  }

  /** Throws if the release is turned away at the start of the pipeline. */
  async #awaitStart(reader: Backend, release: number): Promise<string> {
    const { app, timeoutSeconds, signal } = this.order;
    const patience = new Patience(
      Math.min(START_SECONDS, timeoutSeconds),
      signal,
    );
    for (;;) {
      const status = await this.#status(reader).catch(error => {
        if (statusCodeOf(error) !== 403) throw error;
      });
      if (!status) return `Release ${release} of ${app} is cut.`;
      const { state, summary } = judgeStart(status, release);
      if (state === 'failed') throw new Error(summary);
      if (state === 'begun' || !(await patience.pause())) return summary;
    }
  }

  #status(reader: Backend): Promise<AppStatus> {
    return this.#patience.persist(() =>
      reader.call((client, options) =>
        client.getStatus(this.order.app, options),
      ),
    );
  }
}
