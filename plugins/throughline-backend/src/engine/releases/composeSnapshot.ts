import type {
  Problem,
  ReleaseRequest,
} from '@throughline/backstage-plugin-common';
import {
  SOURCE_LIMITS,
  type AppDefinition,
} from '@throughline/backstage-plugin-spec';
import type { Awaited } from '../../model/apps';
import type { ContainerImage } from '../../model/releases/containers';
import type {
  RequestContext,
  Snapshot,
  WorkloadVersion,
} from '../../model/releases/types';
import { choose, explainChoice, isAwaited, type Inherited } from './choice';
import {
  chooseImages,
  explainUnknownContainer,
} from './manifests/chooseImages';
import { findUnknownArtifacts } from './unknownArtifacts';

/** By name. */
export interface Heritage {
  workloads: Map<string, Inherited<WorkloadVersion>>;
  /** Of the workloads of Manifests, by `WORKLOAD/CONTAINER`. */
  containers?: Map<string, Inherited<ContainerImage>>;
  artifacts: Map<string, Inherited<string>>;
  /** The last release was cut while some registry was listed. */
  hasPins?: boolean;
}

export interface Ingredients {
  app: string;
  definition: AppDefinition;
  commit?: string;
  offBranch?: true;
  request: ReleaseRequest;
  heritage: Heritage;
}

export interface Composed {
  snapshot?: Snapshot;
  problems: Problem[];
  /** Present if these are all that stands in the way. */
  awaited?: Awaited;
}

/** What a release would hold, or why there can be none. */
export function composeSnapshot({
  app,
  definition,
  commit,
  offBranch,
  request,
  heritage,
}: Ingredients): Composed {
  const awaited: Awaited = { workloads: [], artifacts: [] };
  const supplied = new Map(Object.entries(request.images ?? {}));
  const commits = new Map(Object.entries(request.originCommits ?? {}));
  const names = definition.workloads.map(({ name }) => name);
  const problems: Problem[] = [
    ...new Set(
      [
        [...supplied.keys()].map(key => key.split('/')[0]),
        ...commits.keys(),
        request.workload ?? [],
      ].flat(),
    ),
  ]
    .filter(name => !names.includes(name))
    .map(name => ({
      severity: 'error',
      message: `${app} has no workload "${name}".`,
      fix:
        explainRename(definition, name) ??
        (names.length > 0
          ? `Use one of ${names.join(', ')}.`
          : explainNoWorkloads(definition)),
    }));
  for (const key of supplied.keys())
    problems.push(...explainUnknownContainer(app, definition, key));

  const said: RequestContext = {
    metadata: request.metadata ?? {},
    traceparent: request.traceparent?.trim(),
    tracestate: request.tracestate,
  };
  const saysAnything =
    Object.keys(said.metadata).length > 0 || said.traceparent !== undefined;
  const workloads = definition.workloads.flatMap(
    (workload): WorkloadVersion[] => {
      const { name, file } = workload;
      const inherited = heritage.workloads.get(name);
      const before = inherited?.value;
      const ofManifests = workload.manifests
        ? chooseImages(app, workload, supplied, heritage.containers)
        : undefined;
      const choice =
        ofManifests?.main ??
        choose(
          supplied.get(name),
          workload.image,
          inherited && { ...inherited, value: before?.image },
        );
      problems.push(
        ...(ofManifests?.problems ?? []),
        ...explainChoice(choice, {
          subject: `Workload ${name}`,
          noun: 'image',
          flag: `throughline release ${app} --image ${ofManifests?.mainKey ?? name}`,
          file,
          isFollowed: workload.follows?.some(({ container }) => !container),
        }),
      );
      if (isAwaited(choice)) awaited.workloads.push(name);
      const image = choice.version;
      if (image === undefined) return [];
      const kept = image === before?.image ? before : undefined;
      const built = commits.get(name) ?? kept?.commit;
      return [
        {
          name,
          image,
          ...(ofManifests?.supplied && { supplied: ofManifests.supplied }),
          ...(kept?.origin && { origin: kept.origin }),
          ...(built && { commit: built }),
          request:
            request.workload === name && saysAnything ? said : kept?.request,
        },
      ];
    },
  );
  const requested = new Map(Object.entries(request.artifacts ?? {}));
  const declared = new Map(
    definition.artifacts?.map(({ name, version }) => [name, version]),
  );
  problems.push(
    ...findUnknownArtifacts(app, {
      requested: [...requested.keys()],
      declared: [...declared.keys()],
      recorded: [...heritage.artifacts.keys()],
    }),
  );
  const artifacts = new Map<string, string>();
  for (const name of new Set(
    [heritage.artifacts, declared, requested].flatMap(map => [...map.keys()]),
  )) {
    const choice = choose(
      requested.get(name),
      declared.get(name),
      heritage.artifacts.get(name),
    );
    if (choice.version !== undefined) artifacts.set(name, choice.version);
    if (declared.has(name) && isAwaited(choice)) awaited.artifacts.push(name);
    // One that is only recorded deploys nothing, so a release can do without it.
    if (declared.has(name))
      problems.push(
        ...explainChoice(choice, {
          subject: `Artifact ${name}`,
          noun: 'version',
          flag: `throughline release ${app} --artifact ${name}`,
          isFollowed: definition.artifacts?.some(
            each => each.name === name && each.follow,
          ),
        }),
      );
  }
  // Undeclared ones pass from release to release, so requests could add to them without end.
  if (
    artifacts.size > SOURCE_LIMITS.recordedArtifacts &&
    [...requested.keys()].some(name => !heritage.artifacts.has(name))
  )
    problems.push({
      severity: 'error',
      message: `The release would record ${artifacts.size} artifacts, and the limit is ${SOURCE_LIMITS.recordedArtifacts}.`,
      fix: 'Give each artifact one name that stays, and put what changes into its version.',
    });
  const errors = problems.filter(({ severity }) => severity === 'error');
  if (errors.length > awaited.workloads.length + awaited.artifacts.length)
    return { problems };
  if (errors.length > 0) return { problems, awaited };

  const own = request.workload === undefined ? said : { metadata: {} };
  return {
    snapshot: {
      definition,
      workloads,
      artifacts: Object.fromEntries(artifacts),
      commit,
      offBranch,
      ...own,
    },
    problems,
  };
}

function explainNoWorkloads({ manifests }: AppDefinition): string {
  return manifests
    ? 'Its Manifests hold nothing that runs pods, so leave the image out.'
    : 'It has only artifacts, so use --artifact NAME=VERSION.';
}

function explainRename(
  { workloads }: AppDefinition,
  name: string,
): string | undefined {
  const renamed = workloads.find(each => each.formerNames?.includes(name));
  return renamed && `It has been renamed. Use ${renamed.name}.`;
}
