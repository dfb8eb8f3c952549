import type { UrlReaderService } from '@backstage/backend-plugin-api';
import type { ScmIntegrationRegistry } from '@backstage/integration';
import {
  ANNOTATION_APP,
  type Problem,
} from '@throughline/backstage-plugin-common';
import {
  explainInvalidName,
  holdsEntity,
  parseSource,
  type AppDefinition,
  type AttachedFile,
  type CheckDefinitions,
  type ParsedSource,
  type ParseOptions,
  type SourceFile,
} from '@throughline/backstage-plugin-spec';
import { LRUCache } from 'lru-cache';
import type { Pipelines } from '../config/Pipelines';
import type { App, SourceState } from '../model/apps';
import { onlySetsValues } from '../model/drivers';
import { digest } from '../runtime/digest';
import { messageOf } from '../runtime/messageOf';
import { withDeadline } from '../runtime/withDeadline';
import { assertAllowed, isAllowed } from './allowedSources';
import type { SourceFiles } from './files';
import type {
  HostedPlace,
  HostedRead,
  HostedSources,
} from './hosted/HostedSources';
import type { Round } from './hosted/Round';
import {
  haveAttachmentsChanged,
  readAttachments,
  type SourceAccess,
} from './readAttachments';
import { readFolder } from './readFolder';
import { readRepo } from './readRepo';
import { resolveSource, type SourcePlace } from './resolveSource';
import { SourceError } from './SourceError';
import { haveInputsChanged } from './trees/diskRepo';
import { repoOf } from './trees/repoOf';
import type { WithRepo } from './trees/types';

const DEADLINE_MS = 60_000;
/** Raise it when lint changes what it refuses: each source is then read once more, and shows its problems. */
const LINT_RULES = 3;
const PARSED_KEPT = 1_000;
/** A larger source is parsed each time, so that what is kept stays small. */
const LARGEST_KEPT_BYTES = 16 * 1024;

export interface SourceReaderOptions {
  urlReader: UrlReaderService;
  /** It reads the places that it knows, and the URL reader all others. */
  hosted?: HostedSources;
  integrations: ScmIntegrationRegistry;
  pipelines: Pipelines;
  allowedSources: string[];
  sharedChecks: CheckDefinitions;
  /** By pipeline, the stages that the app is known to have had. */
  formerStages(app: App): Promise<Map<string, string[]>>;
}

export interface Reading {
  /** Absent if the files have an error. */
  definition?: AppDefinition;
  problems: Problem[];
  commit?: string;
  etag?: SourceState['etag'];
  /** Of the files' bytes. */
  digest: string;
  /** Present if the definition has Manifests, whose inputs are still to be read. */
  withRepo?: WithRepo;
}

/** The branch that holds a source. */
export interface SourceBranch {
  /** The same for all apps on it. */
  key: string;
  host: string;
  /** Of the host's integration, such as `github`. */
  type: string;
}

/** Reads and lints an app's source. All that stops the read itself is thrown as a `SourceError`. */
export class SourceReader {
  /** Most releases bring a new image, and the files of the one before. */
  readonly #parsed = new LRUCache<string, ParsedSource, () => ParsedSource>({
    max: PARSED_KEPT,
    memoMethod: (_key, _stale, { context: parse }) => parse(),
  });

  /** What follows from an app's entity and the settings, for as long as polls bring the same object. */
  readonly #settings = new WeakMap<
    App,
    { place: SourcePlace; context: string }
  >();
  readonly #branches = new WeakMap<App, SourceBranch | undefined>();

  constructor(private readonly options: SourceReaderOptions) {}

  async read(app: App, commit?: string): Promise<Reading> {
    const reading = await this.#read(app, { commit });
    if (!reading)
      throw new SourceError(
        'The host answered "not modified" to a plain read.',
        'Try again.',
        true,
      );
    return reading;
  }

  /** Undefined if nothing has changed since the read that gave the ETag. */
  readIfChanged(
    app: App,
    etag: SourceState['etag'],
    round?: Round,
  ): Promise<Reading | undefined> {
    return this.#read(app, { etag, round });
  }

  /** Says that the source is about to be read. Gives a key that it has in common with all that can share a round. */
  expect(app: App): string | undefined {
    const at = this.#hostedPlaceOf(app);
    if (at) this.options.hosted?.expect(at);
    return at?.key;
  }

  /** Makes no call. Undefined for a source that is not read through a Git host's API. */
  branchOf(app: App): SourceBranch | undefined {
    if (!this.#branches.has(app)) {
      const at = this.#hostedPlaceOf(app);
      this.#branches.set(
        app,
        at && {
          key: at.key,
          host: new URL(at.place.folder).host,
          type: this.options.integrations.byUrl(at.place.folder)?.type ?? '',
        },
      );
    }
    return this.#branches.get(app);
  }

  /** Lints files that are in no repo yet. */
  parse(app: App, files: SourceFile[]): ParsedSource {
    const repoRoot = holdsEntity(files.map(({ path }) => path));
    return this.#parse(app, files, { repoRoot, attachments: 'unread' });
  }

  /** Why an entity's source would not be read. One whose location is unknown is not judged. */
  examinePlace(entity: App['entity']): Problem[] {
    const { integrations, allowedSources } = this.options;
    if (entity.location === undefined) return [];
    try {
      assertAllowed(resolveSource(entity, integrations).folder, allowedSources);
      return [];
    } catch (error) {
      if (error instanceof SourceError) return [error.problem];
      throw error;
    }
  }

  #hostedPlaceOf(app: App): HostedPlace | undefined {
    const { hosted, integrations, allowedSources } = this.options;
    try {
      const place =
        this.#settings.get(app)?.place ??
        resolveSource(app.entity, integrations);
      const at = hosted?.locate(place);
      return at && isAllowed(place.folder, allowedSources) ? at : undefined;
    } catch {
      // The read tells the app's team what is wrong with its annotation.
      return undefined;
    }
  }

  #settingsOf(app: App): { place: SourcePlace; context: string } {
    const known = this.#settings.get(app);
    if (known) return known;
    const { integrations, pipelines, allowedSources, sharedChecks } =
      this.options;
    const invalid = explainInvalidName(app.name);
    if (invalid) {
      throw new SourceError(
        `"${app.name}" cannot be an app's name: ${invalid}`,
        `Give the entity the annotation ${ANNOTATION_APP} with a name that can.`,
      );
    }
    const place = resolveSource(app.entity, integrations);
    const stages = pipelines
      .allStagesOf(app.name)
      .map(({ pipeline, name, platform, traits }) => [
        pipeline,
        name,
        platform,
        traits,
      ]);
    const context = digest([
      LINT_RULES,
      app.entity,
      allowedSources,
      stages,
      sharedChecks,
    ]);
    this.#settings.set(app, { place, context });
    return { place, context };
  }

  async #read(
    app: App,
    {
      commit,
      etag,
      round,
    }: { commit?: string; etag?: SourceState['etag']; round?: Round },
  ): Promise<Reading | undefined> {
    const { integrations } = this.options;
    const { place, context } = this.#settingsOf(app);
    const access: SourceAccess = {
      place,
      integration:
        place.type === 'url'
          ? integrations.byUrl(place.folder)?.type
          : undefined,
      fetch: (...read) => this.#fetch(...read),
    };
    const mayBeSame =
      etag?.context === context &&
      !(etag.inputs && (await haveInputsChanged(place, etag.inputs))) &&
      !(
        etag.attachments &&
        (await haveAttachmentsChanged(access, etag.attachments))
      );
    const source = await this.#fetch(
      place,
      commit,
      mayBeSame ? etag.value : undefined,
      { round, stored: app.source.etag?.value ?? app.source.commit },
    ).catch(error => {
      if (error instanceof SourceError && error.commit && !commit)
        error.etag = { value: error.commit, context };
      throw error;
    });
    if (!source) return undefined;

    const { repoRoot } = source;
    const { files: attachments, tag } = await readAttachments(access, source);
    const [files, strays] = [source.files, source.strays].map(list =>
      [...list].sort((a, b) => (a.path < b.path ? -1 : 1)),
    );
    const parse = (former?: Map<string, string[]>) =>
      this.#parse(app, files, {
        repoRoot,
        strays,
        attachments,
        formerStages: pipeline => former?.get(pipeline) ?? [],
      });
    const all = [...files, ...attachments];
    const bytes = digestOf(all);
    const size = all.reduce((sum, { content }) => sum + content.length, 0);
    const key = [app.name, context, repoRoot, bytes, digestOf(strays)].join();
    const parsed =
      size > LARGEST_KEPT_BYTES
        ? parse()
        : this.#parsed.memo(key, { context: parse });
    // The app's past can only excuse an error, so it is not read for a source that has none.
    const { definition, problems } = parsed.definition
      ? parsed
      : parse(await this.options.formerStages(app));
    return {
      definition,
      problems,
      // A folder on disk has no commits, so the caller's word is all there is.
      commit: source.commit ?? commit,
      etag:
        source.etag === undefined
          ? undefined
          : { value: source.etag, context, attachments: tag },
      digest: bytes,
      ...(definition?.manifests && {
        withRepo: repoOf(this.options, access, source, definition.manifests),
      }),
    };
  }

  #parse(
    app: App,
    files: SourceFile[],
    folder: Pick<
      ParseOptions,
      'repoRoot' | 'strays' | 'attachments' | 'formerStages'
    >,
  ): ParsedSource {
    const { pipelines, sharedChecks } = this.options;
    return parseSource(files, {
      app: app.name,
      ...folder,
      shared: sharedChecks,
      // A context that names no pipeline fits whichever discovers the app.
      observed: pipeline =>
        pipeline === 'default'
          ? pipelines
              .allStagesOf(app.name)
              .some(({ traits }) => !traits.promotable)
          : pipelines.isObserved(pipeline, app.name),
      stages: pipeline =>
        pipelines.stagesOf(pipeline, app.name)?.map(stage => stage.name),
      platforms: pipeline =>
        pipelines.stagesOf(pipeline, app.name)?.map(stage =>
          // Only the database knows what is closed to this app, so the rehearsal says that.
          onlySetsValues(stage.traits)
            ? undefined
            : { ...stage.platform, kept: 'all' },
        ),
    });
  }

  async #fetch(
    place: SourcePlace,
    commit?: string,
    etag?: string,
    poll?: Pick<HostedRead, 'round' | 'stored'>,
  ): Promise<SourceFiles | undefined> {
    const { urlReader, hosted, integrations, allowedSources } = this.options;
    try {
      if (place.type === 'file')
        return await withDeadline(
          'The read',
          DEADLINE_MS,
          readFolder(place, allowedSources, etag),
        );
      assertAllowed(place.folder, allowedSources);
      const at = hosted?.locate(place);
      if (hosted && at) {
        const read = hosted.read(at, { ...poll, commit, etag });
        // Nobody waits for a poll, which may take as long as the download of a large repo may.
        return await (poll?.round
          ? read
          : withDeadline('The read', DEADLINE_MS, read));
      }
      const integration = integrations.byUrl(place.folder)?.type;
      return await withDeadline('The read', DEADLINE_MS, signal =>
        readRepo(place, {
          reader: urlReader,
          integration,
          signal,
          etag,
          commit,
        }),
      );
    } catch (error) {
      if (error instanceof SourceError) throw error;
      throw new SourceError(
        `${place.folder} cannot be read: ${messageOf(error)}`,
        "Check that the host is up, and the portal's credentials for it. What runs is left alone.",
        true,
      );
    }
  }
}

function digestOf(files: AttachedFile[]): string {
  return digest(
    files.map(({ path, content, unread }) => [
      path,
      unread ? { unread } : Buffer.from(content).toString('base64'),
    ]),
  );
}
