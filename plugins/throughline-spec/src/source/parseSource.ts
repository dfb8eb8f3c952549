import type { Problem } from '@throughline/backstage-plugin-common';
import { checkRolloutSize } from '../checks/checkRolloutSize';
import { checkLists } from '../checks/lists';
import {
  checkAppName,
  chooseContext,
  type AppContextReading,
} from '../context/appContext';
import { checkMatrix, chooseMatrix, readMatrix } from '../context/matrix';
import { applyRemovalsAndRenames } from '../context/removalsAndRenames';
import type { AppDefinition, CheckDefinitions } from '../definition';
import { checkNamedTasks } from '../delivery/checkNamedTasks';
import { readArtifacts } from '../delivery/readDelivery';
import { checkGroups, subscriptionsOf } from '../delivery/subscriptions';
import type { AttachedFile, SourceFile } from '../documents/files';
import { arrangeProblems, hasError } from '../documents/problems';
import { withRole } from '../documents/roles';
import { NAME_FIX } from '../formats/fields';
import { readKeptnApp } from '../keptn/app';
import { error, quote } from '../lint/finding';
import { withoutNamedInputs } from './namedInputs';
import { readManifests } from '../manifests/readManifests';
import type { Platform } from '../platform/platform';
import { explainInvalidName, sortedByName, toName } from '../values/names';
import { stated } from '../values/stated';
import { Attachments } from './Attachments';
import { readCanaries } from './readCanaries';
import { checkReferences, readChecks, withShared } from './readChecks';
import { readContexts } from './readContexts';
import { readDocuments, type SourceDocuments } from './readDocuments';
import { readWorkloads } from './workloads';

const DEPLOYED = ['spec', 'Workload', 'Artifact', 'Manifests'] as const;

export interface ParseOptions {
  /** The app's name in the catalog. It names the workload of `fiaas.yml` or `paas.yml`. */
  app?: string;
  /** What to make a name of, such as the folder's, when neither `app` nor an AppContext gives one. */
  fallbackApp?: string;
  /** The files are a repo's root, where only `fiaas.yml` and `paas.yml` are specs. */
  repoRoot?: boolean;
  /** The source folder's path in its repo, empty for the root. Paths of Manifests are then checked to stay in the repo. */
  folder?: string;
  /** The folder's files that `strayFilter` picks. They are not read as the source, so a spec or context among them is an error. */
  strays?: SourceFile[];
  /** What there is at the `attachmentPaths`, unless it is among the files. With `unread`, where there is no repo to ask, each counts as empty: do not release the result. */
  attachments?: AttachedFile[] | 'unread';
  /** The files are only part of a source, so checks and workloads may be defined elsewhere. */
  partial?: boolean;
  /** A pipeline's stage names, or undefined if there is no such pipeline. */
  stages?: (pipeline: string) => string[] | undefined;
  /** The stages that a pipeline has had for this app. A check that names one of them gets a warning, and not an error. */
  formerStages?: (pipeline: string) => string[];
  /** The platform of each of a pipeline's stages, in their order, or undefined for one that renders nothing. Specs are then checked against what the operator offers. */
  platforms?: (pipeline: string) => Array<Platform | undefined> | undefined;
  /** Without `stages`, the stage that a lone platform is for. */
  stage?: string;
  /** Whether something else deploys a pipeline's apps, so that they need no spec. Without it, any pipeline may be such. */
  observed?: (pipeline: string) => boolean;
  /** The operator's checks. Those that the app names, and does not define, are copied into its definition. */
  shared?: CheckDefinitions;
}

export interface ParsedSource {
  app: string;
  /** Absent if any problem is an error. */
  definition?: AppDefinition;
  /** In order of file and line. */
  problems: Problem[];
}

/** Reads and lints an app's source. Bad content never throws: every problem is returned, all at once. */
export function parseSource(
  files: SourceFile[],
  options: ParseOptions = {},
): ParsedSource {
  const problems: Problem[] = [];
  const attachments = new Attachments(
    files,
    options.attachments,
    options.repoRoot,
  );
  const withoutInputs = withoutNamedInputs(files);
  const unnamed = (some: SourceFile[]) =>
    withoutInputs(attachments.exclude(some));
  const documents = readDocuments(
    unnamed(files),
    { ...options, strays: unnamed(options.strays ?? []) },
    problems,
  );

  const { found, complete, checksHidden } = documents;
  const specs = withRole(found, 'spec');
  const artifacts = readArtifacts(withRole(found, 'Artifact'));
  const deploys = withRole(found, ...DEPLOYED).length > 0;

  const keptnApps = withRole(found, 'KeptnApp').map(document =>
    readKeptnApp(document, withRole(found, 'KeptnAppContext')),
  );
  const contexts = [
    ...readContexts(found),
    ...keptnApps.flatMap(({ context }) => context ?? []),
  ];
  const appContext = chooseContext(contexts);
  const matrix = chooseMatrix([
    ...withRole(found, 'ReleaseMatrix').map(readMatrix),
    ...keptnApps,
  ]);
  const app = nameApp(
    appContext.document ? appContext : { name: matrix?.name },
    options,
    problems,
  );

  const discovered =
    complete &&
    found.length > 0 &&
    !deploys &&
    (options.observed?.(appContext.context.pipeline) ?? true);
  const hidden = checksHidden || options.partial;
  const unknown = discovered ? 'warning' : 'error';
  const { own, known } = readChecks(
    found,
    options.shared,
    hidden ? undefined : unknown,
  );
  for (const { stated: lists, document } of contexts)
    checkLists(lists, 'app', document, known);

  // The pipeline is the default only if no AppContext can be in a file that was not read, and the app is not discovered in another.
  const knowsPipeline = discovered
    ? appContext.statesPipeline
    : appContext.document || (complete && !options.partial);
  const stages = knowsPipeline
    ? findStages(appContext, options, problems)
    : undefined;
  const formerStages = options.formerStages?.(appContext.context.pipeline);
  const declared = artifacts.map(({ artifact }) => artifact);
  const { manifests, followed } = readManifests(withRole(found, 'Manifests'), {
    stages,
    formerStages,
    folder: options.folder,
    artifacts: declared.map(({ name }) => name),
  });
  // Until they are rendered, any name may be that of a workload of the manifests.
  const hasManifests = manifests.length > 0;
  const workloads = readWorkloads(specs, {
    hasManifests,
    app,
    checks: known,
    named: withRole(found, 'Workload'),
    artifacts,
    attachments,
    stages,
    compatibility: appContext.compatibility,
    targets: options
      .platforms?.(appContext.context.pipeline)
      ?.flatMap((platform, index) =>
        platform
          ? { stage: stages?.[index] ?? options.stage ?? 'default', platform }
          : [],
      ),
  });
  const lists = [
    appContext.context,
    ...workloads.map(({ context }) => context),
  ];
  const seesWorkloads =
    complete && !options.partial && deploys && !hasManifests;
  const names = {
    stages,
    formerStages,
    workloads: seesWorkloads ? workloads.map(({ name }) => name) : undefined,
  };
  const canaries = readCanaries(withRole(found, 'Canary'), {
    ...names,
    context: appContext,
    known,
    shared: options.shared?.canaries,
    discovered: discovered && !options.partial,
  });
  const { tasks, evaluations } = withShared(known, lists, canaries);
  checkRolloutSize(lists, known, problems);
  checkReferences(own, tasks, names, problems);
  if (!hasManifests) checkNamedTasks(own, tasks, workloads, problems);
  const withRemovalsAndRenames = applyRemovalsAndRenames(
    appContext,
    workloads,
    seesWorkloads,
  );
  if (matrix) checkMatrix(matrix, workloads, !hasManifests);
  if (
    matrix &&
    matrix.document !== appContext.document &&
    !explainInvalidName(app)
  )
    checkAppName(matrix.name, app, matrix.document);
  if (!discovered) checkNotEmpty(documents, options, problems);
  const versioned = sortedByName([...declared, ...followed]);
  // A member of a group may be in a file that was not read.
  if (complete && !options.partial && !hasError(problems))
    problems.push(
      ...checkGroups(subscriptionsOf({ workloads, artifacts: versioned })),
    );

  if (hasError(problems)) return { app, problems: arrangeProblems(problems) };
  return {
    app,
    definition: {
      context: appContext.context,
      tasks,
      ...(evaluations.length > 0 && { evaluations }),
      ...stated({ canaries }),
      ...withRemovalsAndRenames,
      ...(hasManifests && stated({ manifests, renamed: appContext.renamed })),
      ...(matrix && { matrix: matrix.matrix }),
      ...stated({ artifacts: versioned }),
    },
    problems: arrangeProblems(problems),
  };
}

function nameApp(
  { name, document }: Pick<AppContextReading, 'name' | 'document'>,
  options: ParseOptions,
  problems: Problem[],
): string {
  const { app, fallbackApp = '' } = options;
  if (app === undefined)
    return name && !explainInvalidName(name)
      ? name
      : toName(name ?? fallbackApp) || 'app';

  const cause = explainInvalidName(app);
  if (cause) {
    const fix = `Name it with the annotation throughline.dev/app. ${NAME_FIX}`;
    problems.push({
      severity: 'error',
      message: `the app cannot be named ${quote(app)}: ${cause}`,
      fix,
    });
  } else if (document) checkAppName(name, app, document);
  return app;
}

function findStages(
  reading: AppContextReading,
  options: ParseOptions,
  problems: Problem[],
): string[] | undefined {
  if (!options.stages) return undefined;
  const { pipeline } = reading.context;
  const stages = options.stages(pipeline);
  if (stages) return stages;

  const message = `there is no pipeline named ${quote(pipeline)}`;
  const fix =
    "Set the AppContext's spec.pipeline to one of the portal's throughline.pipelines.";
  if (reading.document)
    reading.document.report(error(['spec', 'pipeline'], message, fix));
  else problems.push({ severity: 'error', message, fix });
  return undefined;
}

function checkNotEmpty(
  { found, complete }: SourceDocuments,
  { partial, repoRoot }: ParseOptions,
  problems: Problem[],
): void {
  if (!complete || withRole(found, ...DEPLOYED).length > 0) return;
  if (partial && found.length > 0) return;
  const file = repoRoot
    ? 'fiaas.yml'
    : 'a file that is named for the workload, such as api.yaml,';
  problems.push({
    severity: 'error',
    message: partial
      ? 'there is no spec or context here'
      : 'the source has no workload',
    fix: `Add ${file} with at least the line "version: 3", or a Manifests document for a chart, an overlay or plain manifests. If Argo CD or Flux renders those, add a Workload or an Artifact. If something else deploys the app, give it an AppContext whose pipeline observes its stages.`,
  });
}
