import type { Problem } from '@throughline/backstage-plugin-common';
import {
  gatherInputs,
  RemoteOutage,
  type Inputs,
} from '@throughline/backstage-plugin-manifests';
import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import {
  sourceFor,
  type ManifestsDefinition,
  type ManifestsOverride,
} from '@throughline/backstage-plugin-spec';
import type { Sealer } from '../../../database/sealing/Sealer';
import type { App } from '../../../model/apps';
import { SealFailure } from '../../../model/errors/SealFailure';
import type { Contents } from '../../../model/releases/inputs';
import { digest } from '../../../runtime/digest';
import type { Reading } from '../../../sources/SourceReader';
import { SourceError } from '../../../sources/SourceError';
import type { Repo } from '../../../sources/trees/types';
import { renderingStagesOf } from '../../hosts/wantedHostsOf';
import { isError } from '../../rendering/stageProblems';
import { isOnlyDiscovered } from '../isOnlyDiscovered';
import { rehearsePipeline } from '../rehearse';
import { chartsAmong } from './chartsAmong';
import { withFollowedCharts } from './followedCharts';
import { PinnedRemotes } from './PinnedRemotes';
import { refuseEmptied } from './refuseEmptied';
import { refuseUnfitStages } from './refuseUnfitStages';
import type { ManifestServices } from './types';

/** A reading whose Manifests have their `inputs`, and whose digest and ETag cover those. */
export interface Gathered extends Reading {
  /** Absent if there is nothing to render. */
  contents?: Contents;
}

interface Outcome {
  manifests?: ManifestsDefinition;
  contents?: Contents;
  problems: Problem[];
  /** The same files may do later. */
  mayPass?: boolean;
}

/** Reads what a source's Manifests need in all stages. It runs no program. What may pass is thrown as a `SourceError`. */
export async function gatherManifests(
  services: ManifestServices,
  app: App,
  reading: Reading,
  requestedArtifacts?: Record<string, string>,
): Promise<Gathered> {
  const { pipelines, store } = services;
  const { definition, withRepo } = reading;
  if (!definition?.manifests || !withRepo) return reading;
  const { manifests: written, context } = definition;
  // Discovered releases take only the context from it, and inline values must not be stored unsealed.
  if (isOnlyDiscovered(services, app, definition))
    return { ...reading, definition: { ...definition, manifests: undefined } };
  const refuse = (problems: Problem[]): Gathered => ({
    ...reading,
    definition: undefined,
    problems: [...problems, ...reading.problems],
  });
  const unfit = [
    ...rehearsePipeline(app, context.pipeline, pipelines),
    ...refuseUnfitStages(
      written,
      pipelines.stagesOf(context.pipeline, app.name) ?? [],
    ),
  ];
  if (unfit.length > 0) return refuse(unfit);

  const stages = renderingStagesOf(pipelines, app, { definition }).map(
    ({ name }) => name,
  );
  const { manifests: documents = [] } = await withFollowedCharts(
    services,
    app,
    definition,
    requestedArtifacts,
  );
  const newest = await store.releases.newestOnBranch(app.name);
  try {
    const { value: outcomes, tag } = await withRepo(async repo => {
      const all: Outcome[] = [];
      for (const manifests of documents)
        all.push(
          await gatherOne(services, app.name, manifests, {
            repo,
            stages,
            earlier: newest?.snapshot.definition.manifests?.find(
              ({ name }) => name === manifests.name,
            ),
          }),
        );
      return all;
    });
    const problems = outcomes.flatMap(each => each.problems);
    const etag = outcomes.some(({ mayPass }) => mayPass)
      ? undefined
      : reading.etag && { ...reading.etag, inputs: tag };
    if (problems.some(isError)) return { ...refuse(problems), etag };
    const manifests = outcomes.flatMap(each => each.manifests ?? []);
    const contents: Contents = new Map(
      outcomes.flatMap(each => [...(each.contents ?? [])]),
    );
    const emptied = await refuseEmptied(
      { manifests, contents },
      newest?.snapshot.definition.manifests ?? [],
      ids => readStored(store, app.name, ids),
    );
    if (emptied.length > 0)
      return { ...refuse([...emptied, ...problems]), etag };
    return {
      ...reading,
      definition: { ...definition, manifests },
      problems: [...reading.problems, ...problems],
      etag,
      digest: store.sealer.fingerprint(
        app.name,
        digest([reading.digest, manifests.map(({ inputs }) => inputs?.files)]),
      ),
      contents,
    };
  } catch (error) {
    if (error instanceof SealFailure)
      return refuse([{ severity: 'error', ...error.problem }]);
    if (error instanceof StepFailure)
      throw new SourceError(
        `A base cannot be read: ${error.message}.`,
        'What runs is left alone meanwhile.',
      );
    if (!(error instanceof RemoteOutage || error instanceof StepDelay))
      throw error;
    throw Object.assign(
      new SourceError(
        `The inputs of the Manifests cannot be read: ${error.message}.`,
        'It is tried again. What runs is left alone.',
        true,
      ),
      { notBefore: error.notBefore },
    );
  }
}

/** Remote inputs stay as the earlier release has them, until the Manifests' own files change. Exact versions stay even then. */
async function gatherOne(
  { store, remoteHosts, settings }: ManifestServices,
  app: string,
  document: ManifestsDefinition,
  {
    repo,
    stages,
    earlier,
  }: { repo: Repo; stages: string[]; earlier?: ManifestsDefinition },
): Promise<Outcome> {
  const pins = Object.entries(earlier?.inputs?.pins ?? {});
  const stored = await readStored(
    store,
    app,
    pins.map(([, id]) => id),
  );
  const answers: Contents = new Map(
    pins.flatMap(([question, id]) => {
      const answer = stored.get(id);
      return answer ? [[question, answer]] : [];
    }),
  );
  const sources = Object.fromEntries(
    stages
      .map(stage => [stage, sourceFor(document, stage)] as const)
      .filter(([, { files }]) => files?.length !== 0),
  );
  const gather = async (remotes: PinnedRemotes): Promise<Outcome> => {
    const { inputs, problems } = await gatherInputs(sources, {
      ...repo,
      document: document.file,
      remotes,
      limits: settings.manifests.limits,
    });
    return {
      ...(inputs &&
        toStored(store.sealer, app, document, inputs, await remotes.answers())),
      problems: problems.map(problem => ({ file: document.file, ...problem })),
      mayPass: remotes.wasRefused,
    };
  };
  const pinned = new PinnedRemotes(remoteHosts, answers);
  const outcome = await gather(pinned);
  return pinned.mayBeStale &&
    ownPartOf(outcome.manifests) !== ownPartOf(earlier)
    ? gather(new PinnedRemotes(remoteHosts, answers, true))
    : outcome;
}

function readStored(
  store: ManifestServices['store'],
  app: string,
  ids: string[],
): Promise<Contents> {
  return store.inputs.get(app, ids).catch(error => {
    // A new release is the way out once a key is lost.
    if (error instanceof SealFailure) return new Map<string, Buffer>();
    throw error;
  });
}

function ownPartOf(manifests: ManifestsDefinition | undefined): string {
  const { source, stages, inputs } = manifests ?? {};
  return digest([source, stages, inputs?.files]);
}

/** Any inline value may be a Secret's, so all are sealed where there is a key. */
function toStored(
  sealer: Sealer,
  app: string,
  document: ManifestsDefinition,
  { folder, files, remotes }: Inputs,
  answers: Contents,
): Pick<Outcome, 'manifests' | 'contents'> {
  const contents: Contents = new Map();
  const keep = (named: Iterable<[string, Buffer]>) =>
    Object.fromEntries(
      [...named]
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([name, content]) => {
          const id = sealer.fingerprint(app, content);
          contents.set(id, content);
          return [name, id];
        }),
    );
  const mapValues = <A, B>(map: Record<string, A>, change: (value: A) => B) =>
    Object.fromEntries(
      Object.entries(map).map(([key, value]) => [key, change(value)]),
    );
  const seal = (source: ManifestsOverride): ManifestsOverride => {
    if (!source.helm?.values || !sealer.hasKey) return source;
    const values = mapValues(source.helm.values, value =>
      sealer.seal(app, value),
    );
    return { ...source, helm: { ...source.helm, values } };
  };
  const { source, stages } = document;
  const charts = chartsAmong({ folder, files, remotes });
  const inputs = {
    folder,
    files: keep(files),
    ...(charts.length > 0 && { charts }),
    ...(answers.size > 0 && {
      remotes: keep([...remotes].map(([name, { archive }]) => [name, archive])),
      pins: keep(answers),
    }),
  };
  return {
    contents,
    manifests: {
      ...document,
      source: source && seal(source),
      stages: stages && mapValues(stages, seal),
      inputs,
    },
  };
}
