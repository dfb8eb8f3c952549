import {
  formatProblem,
  type Problem,
} from '@throughline/backstage-plugin-common';
import {
  findPrograms,
  renderSteadily,
  type Inputs,
  type RenderTarget,
  type SteadyRendering,
} from '@throughline/backstage-plugin-manifests';
import { StepFailure } from '@throughline/backstage-plugin-node';
import {
  checkBounds,
  shapeObjects,
  sourceFor,
  type Manifest,
  type ManifestsDefinition,
  type ManifestsSource,
  type ShapedObjects,
  type SuppliedImages,
} from '@throughline/backstage-plugin-spec';
import { LRUCache } from 'lru-cache';
import { createHash } from 'node:crypto';
import type { Settings } from '../../config/settings';
import type { Store } from '../../database/Store';
import type { Clusters } from '../../kubernetes/Clusters';
import { handOverProblems } from '../../model/manifests/handOver';
import type { Contents } from '../../model/releases/inputs';
import { inStage } from '../../model/releases/inStage';
import type { Placement, Snapshot } from '../../model/releases/types';
import { digest } from '../../runtime/digest';
import { FairSlots } from '../../runtime/FairSlots';
import { refuseSealed, sealShaped } from '../secrets/sealShaped';
import type { StageGenerated } from '../secrets/StageGenerated';
import { LookAhead } from './LookAhead';
import { pinManifests } from './pinManifests';
import { inStages, isError } from './stageProblems';

const CACHE_CHARACTERS = 32 * 2 ** 20;
/** For a failure, and for what rests on chance or the clock. The rest follows from its key, and never gets old. */
const UNSURE_KEPT_MS = 60 * 60_000;
const QUICK_MS = 2_000;
const PROBLEMS_TOLD = 3;

/** What Helm is told of the cluster and of the release's past. */
export type ChartFacts = Omit<
  RenderTarget,
  'stage' | 'releaseName' | 'namespace' | 'set' | 'lookup'
> & { revision?: number };

export interface ManifestOptions {
  /** By the name of a Manifests. */
  factsFor?(manifests: string): ChartFacts;
  /** Needed for objects that are to be written. Without it, generated values are placeholders and `lookup` finds nothing. */
  generated?: StageGenerated;
  /** The name of the one Manifests to render. */
  only?: string;
  signal?: AbortSignal;
  /** For a release that is not stored yet. */
  rehearsal?: {
    contents: Contents;
    /** Nobody has asked for it, so what has failed is not run again. */
    routine: boolean;
  };
}

/** The stage that a rehearsal comes to next. The signal aborts when the rehearsal ends. */
export interface NextStage {
  place: Place;
  signal: AbortSignal;
}

/** One Manifests in one stage, shaped, within the operator's bounds, and with Secrets' values sealed. */
export interface RenderedManifests extends ShapedObjects {
  name: string;
}

type Place = Omit<Placement, 'snapshot'>;

interface Wanted {
  manifests: ManifestsDefinition[];
  supplied: SuppliedImages;
}

/** Renders a release's Manifests from its stored inputs. It is slow, so call it beside the workers, and in no transaction. */
export class ManifestRenderer {
  /** What the programs printed, as JSON. */
  readonly #printed = new LRUCache<string, string>({
    maxSize: CACHE_CHARACTERS,
    sizeCalculation: ({ length }) => length,
  });
  /** Apart, so that no rollback waits behind a push to a repo of many apps. */
  readonly #slots: Record<'rehearsals' | 'rollouts', FairSlots>;
  readonly #ahead = new LookAhead(QUICK_MS);

  constructor(
    private readonly store: Pick<Store, 'inputs' | 'sealer'>,
    private readonly settings: Pick<
      Settings['manifests'],
      'programs' | 'limits'
    >,
    private readonly clusters?: Pick<Clusters, 'has' | 'open'>,
  ) {
    const slots = () => new FairSlots(settings.limits.renderings, QUICK_MS);
    this.#slots = { rehearsals: slots(), rollouts: slots() };
  }

  /** One for each Manifests, with only warnings among its problems. Throws a `StepFailure` that names the stage, file and line. */
  async render(
    placement: Placement,
    options: ManifestOptions = {},
  ): Promise<RenderedManifests[]> {
    const rendered = await this.attempt(placement, options);
    const errors = rendered.flatMap(({ problems }) => problems).filter(isError);
    if (errors.length === 0) return rendered;
    const told = errors
      .slice(0, PROBLEMS_TOLD)
      .map(problem => formatProblem(inStages(problem, [placement.stage])));
    throw new StepFailure(
      ['The release cannot be rendered.', ...told].join('\n'),
    );
  }

  /** The same, with errors among the problems. Those do not name the stage. */
  async attempt(
    placement: Placement,
    options: ManifestOptions = {},
  ): Promise<RenderedManifests[]> {
    const { app, stage, target } = placement;
    const { manifests, pins, supplied } = partsOf(
      placement,
      options.rehearsal !== undefined,
    );
    const rendered: RenderedManifests[] = [];
    for (const each of manifests) {
      if ((options.only ?? each.name) !== each.name) continue;
      const { lookedUpValues = [], ...shaped } = await this.shape(
        placement,
        each,
        supplied,
        options,
      );
      pins.apply(shaped);
      const place = { app, stage, namespace: target.namespace };
      let refused = shaped.problems.some(isError)
        ? []
        : checkBounds(shaped, target.platform, place);
      // What it was refused may be an account or a Secret that another Manifests brings.
      if (refused.length > 0 && manifests.length > 1) {
        const beside: Manifest[] = [];
        for (const other of manifests.filter(one => one !== each)) {
          const { others } = await this.shape(placement, other, supplied, {
            ...options,
            ...(options.only && { factsFor: undefined }),
          });
          beside.push(...others);
        }
        refused = checkBounds(shaped, target.platform, place, beside);
      }
      const { sealer } = this.store;
      const seal = (objects: ShapedObjects) =>
        sealShaped(objects, lookedUpValues, value => sealer.seal(app, value));
      let sealed: ShapedObjects;
      // A rehearsal stores no object, and refuses what cannot be sealed or committed by its name.
      if (options.rehearsal) sealed = sealer.problem ? shaped : seal(shaped);
      else if (target.traits.ownsObjects) sealed = seal(shaped);
      else {
        // A chart may give a rollout a Secret, or a hook, that it gave no rehearsal.
        const unfit = handOverProblems(stage, shaped).filter(isError);
        sealed = seal({ ...shaped, hooks: [] });
        refused.push(...(unfit.length > 0 ? unfit : refuseSealed(sealed)));
      }
      rendered.push({
        ...sealed,
        name: each.name,
        problems: [...refused, ...shaped.problems],
      });
    }
    return rendered;
  }

  /** One Manifests with these images, neither held against the bounds nor sealed, and so not for writing, storing or showing. */
  async shape(
    place: Place,
    manifests: ManifestsDefinition,
    supplied: SuppliedImages,
    options: ManifestOptions,
  ): Promise<ShapedObjects & Pick<SteadyRendering, 'lookedUpValues'>> {
    const { app, stage, target } = place;
    const opened = this.store.sealer.open(app, manifests);
    const source = sourceFor(opened, stage, supplied);
    const { objects, problems, lookedUpValues } = await this.#print(
      place,
      manifests,
      source,
      options,
    );
    const { file } = manifests;
    const shaped = shapeObjects(
      objects.map(each => ({
        ...each,
        origin: { file: each.file ?? file, line: each.line },
      })),
      {
        ...supplied,
        app,
        stage,
        namespace: target.namespace,
        entity: target.entity,
        manifests,
      },
    );
    const placed = problems.map((problem): Problem => ({ file, ...problem }));
    return {
      ...shaped,
      lookedUpValues,
      problems: [...placed, ...shaped.problems],
    };
  }

  /** If someone waits for the rehearsal and no other runs, starts the programs that its next stage will need. */
  lookAhead(
    { place, signal }: NextStage,
    what: { snapshot: Snapshot } | Wanted,
    rehearsal: NonNullable<ManifestOptions['rehearsal']>,
  ): void {
    if (rehearsal.routine || this.settings.limits.renderings < 2) return;
    const { app, stage } = place;
    this.#ahead.offer(`${app}/${stage}`, signal, async stop => {
      const { manifests, supplied } =
        'snapshot' in what ? partsOf({ ...what, stage }, true) : what;
      for (const each of manifests) {
        const opened = this.store.sealer.open(app, each);
        const source = sourceFor(opened, stage, supplied);
        // Plain files need no program, so nothing would run beside anything.
        if (source.files) continue;
        await this.#print(
          place,
          each,
          source,
          { rehearsal, signal: stop },
          true,
        );
      }
    });
  }

  async #print(
    { app, stage, target }: Place,
    manifests: ManifestsDefinition,
    source: ManifestsSource,
    { factsFor, generated, signal, rehearsal }: ManifestOptions,
    isAhead = false,
  ): Promise<SteadyRendering> {
    if (source.files?.length === 0) return { objects: [], problems: [] };
    const release = {
      ...(source.helm &&
        (await this.#withCapabilities(
          target.cluster,
          factsFor?.(manifests.name),
        ))),
      releaseName: source.helm?.releaseName ?? manifests.name,
      namespace: target.namespace,
    };
    // A rehearsal gives no history, and so renders an install. It never serves an upgrade: a template can reach `.Release`
    // in ways that its text does not show.
    const { revision = 1, isUpgrade = false, ...rest } = release;
    const input = digest([app, stage, manifests.inputs, source, rest]);
    const key = `${input}/${revision}/${isUpgrade}`;
    const cached = () => {
      const json = this.#printed.get(key);
      const known: SteadyRendering | undefined = json
        ? JSON.parse(json)
        : undefined;
      if (generated && known?.dependsOnStage) return undefined;
      return rehearsal?.routine || !known?.problems.some(isError)
        ? known
        : undefined;
    };
    const run = async () => {
      signal?.throwIfAborted();
      const rendering = await renderSteadily(
        await this.#inputsOf(app, manifests, rehearsal?.contents),
        source,
        release,
        {
          programs: findPrograms(this.settings.programs),
          limits: this.settings.limits,
          signal,
          stage: await generated?.liveStageOf(manifests.name),
          fingerprint: text => this.store.sealer.fingerprint(app, text),
        },
      );
      if (rendering.generated)
        generated?.note(manifests.name, rendering.generated);
      const isUnsure =
        rendering.dependsOnStage || rendering.problems.some(isError);
      if (!generated || !rendering.dependsOnStage)
        this.#printed.set(key, JSON.stringify(rendering), {
          ttl: isUnsure ? UNSURE_KEPT_MS : 0,
        });
      return rendering;
    };
    const slots = this.#slots[rehearsal ? 'rehearsals' : 'rollouts'];
    const inSlot = () => slots.run(app, async () => cached() ?? run());
    if (isAhead) return cached() ?? run();
    return (
      cached() ??
      (rehearsal ? this.#ahead.inTurn(`${app}/${stage}`, inSlot) : inSlot())
    );
  }

  /** A rollout brings its own. For anything else, a cluster that does not answer is no obstacle. */
  async #withCapabilities(
    cluster: string,
    facts: ChartFacts = {},
  ): Promise<ChartFacts> {
    if (facts.capabilities || !this.clusters?.has(cluster)) return facts;
    const capabilities = await this.clusters.open(cluster).capabilities.guess();
    return { ...facts, capabilities };
  }

  async #inputsOf(
    app: string,
    { name, inputs }: ManifestsDefinition,
    given?: Contents,
  ): Promise<Inputs> {
    const { folder = '', files = {}, remotes = {} } = inputs ?? {};
    const contents =
      given ??
      (await this.store.inputs.get(app, [
        ...Object.values(files),
        ...Object.values(remotes),
      ]));
    const load = (digests: Record<string, string>) =>
      Object.entries(digests).map(([path, id]) => {
        const content = contents.get(id);
        if (content) return [path, content] as const;
        throw new StepFailure(
          `The database lacks ${path}, which ${name} is rendered from. Cut a new release`,
        );
      });
    return {
      folder,
      files: new Map(load(files)),
      remotes: new Map(
        load(remotes).map(([address, archive]) => {
          const hash = createHash('sha256').update(archive).digest('hex');
          return [address, { archive, digest: `sha256:${hash}` }];
        }),
      ),
    };
  }
}

function partsOf(
  { snapshot: whole, stage }: Pick<Placement, 'snapshot' | 'stage'>,
  isRehearsal: boolean,
) {
  const snapshot = inStage(whole, stage);
  const { manifests = [], workloads } = snapshot.definition;
  const pins = pinManifests(snapshot, stage, isRehearsal);
  return { manifests, pins, supplied: { images: pins.images, workloads } };
}
