import type {
  Problem,
  ReleaseRequest,
} from '@throughline/backstage-plugin-common';
import {
  SOURCE_LIMITS,
  type AppDefinition,
} from '@throughline/backstage-plugin-spec';
import type { Awaited } from '../../model/apps';
import type {
  RequestContext,
  Snapshot,
  WorkloadVersion,
} from '../../model/releases/types';
import { findUnknownArtifacts } from './unknownArtifacts';

/** What an earlier release leaves to the next, of one workload or artifact. */
export interface Inherited<T> {
  /** The image or version that its file named then. */
  inFile?: string;
  /** Absent if the last one is withheld, and there is no good one before it. */
  value?: T;
  /** The last one, if it was rejected or rolled back. */
  withheld?: {
    version: string;
    why: string;
    /** A later stage that still runs it, so that neither it nor the one before is safe to assume. */
    runsIn?: string;
  };
}

/** By name. */
export interface Heritage {
  workloads: Map<string, Inherited<WorkloadVersion>>;
  artifacts: Map<string, Inherited<string>>;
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
      [...supplied.keys(), ...commits.keys(), request.workload ?? []].flat(),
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
          : 'It has only artifacts, so use --artifact NAME=VERSION.'),
    }));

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
      const choice = choose(
        supplied.get(name),
        workload.image,
        inherited && { ...inherited, value: before?.image },
      );
      problems.push(
        ...explainChoice(choice, {
          subject: `Workload ${name}`,
          noun: 'image',
          flag: `throughline release ${app} --image ${name}`,
          file,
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

function explainRename(
  { workloads }: AppDefinition,
  name: string,
): string | undefined {
  const renamed = workloads.find(each => each.formerNames?.includes(name));
  return renamed && `It has been renamed. Use ${renamed.name}.`;
}

/** A supplied image or version stays until the file names a different one than it did. */
function choose(
  supplied: string | undefined,
  inFile: string | undefined,
  inherited: Inherited<string> | undefined,
): { version?: string; withheld?: Inherited<string>['withheld'] } {
  if (supplied !== undefined) return { version: supplied };
  if (inFile !== undefined && inFile !== inherited?.inFile)
    return { version: inFile };
  return { version: inherited?.value, withheld: inherited?.withheld };
}

/** It has never had a version, as opposed to having only bad ones. */
function isAwaited({ version, withheld }: ReturnType<typeof choose>): boolean {
  return version === undefined && !withheld;
}

/** Why a release has no version of something, or not the one before. `flag` is how a request names one. */
function explainChoice(
  { version, withheld }: ReturnType<typeof choose>,
  {
    subject,
    noun,
    flag,
    file,
  }: { subject: string; noun: string; flag: string; file?: string },
): Problem[] {
  const fix = `Set "${noun}" in its file, or run: ${flag}=${noun.toUpperCase()}`;
  if (!withheld)
    return version === undefined
      ? [
          {
            severity: 'error',
            file,
            message: `${subject} has no ${noun} yet.`,
            fix,
          },
        ]
      : [];
  const cause = `${withheld.version} ${withheld.why}`;
  if (withheld.runsIn)
    return [
      {
        severity: 'error',
        file,
        message: `${subject} needs its ${noun} named: ${cause}, but ${withheld.runsIn} still runs it.`,
        fix: `To keep it, run: ${flag}=${withheld.version}. If it is bad, reject that release, or roll ${withheld.runsIn} back too.`,
      },
    ];
  const again = `To use it all the same, run: ${flag}=${withheld.version}`;
  return [
    version === undefined
      ? {
          severity: 'error',
          file,
          message: `${subject} has no good ${noun}: ${cause}, and none has succeeded before it.`,
          fix: `Name another ${noun}. ${again}`,
        }
      : {
          severity: 'warning',
          file,
          message: `${subject} goes back to the ${noun} ${version}, because ${cause}.`,
          fix: again,
        },
  ];
}
