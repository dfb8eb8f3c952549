import { CHECK_LISTS, type CheckLists } from '../checks/lists';
import type { CheckKind, CheckReading } from '../checks/reading';
import { withContextDefaults, type StatedContext } from '../context/appContext';
import type {
  AppContext,
  CheckDefinition,
  EvaluationDefinition,
  ReleaseMatrix,
  TaskDefinition,
} from '../definition';
import type { SourceDocument } from '../documents/SourceDocument';
import { SOURCE_LIMITS } from '../limits';
import { asSentences, quote, type Finding } from '../lint/finding';
import { suggest } from '../lint/suggest';
import { isMap } from '../values/maps';
import { isResourceName } from '../values/names';
import { readKeptnApp, readKeptnContext } from './app';
import { ClusterScope } from './ClusterScope';
import { readKeptnEvaluation } from './evaluations';
import { identify } from './Scope';
import { readKeptnTask } from './tasks';

export interface KeptnResources {
  context?: Omit<AppContext, 'pipeline' | 'releaseOn'>;
  matrix?: ReleaseMatrix;
  /** Sorted by name. */
  tasks: TaskDefinition[];
  /** Sorted by name. */
  evaluations: EvaluationDefinition[];
  /** Checks that cannot run. A rollout that names one must fail with its reason. */
  faults: Array<{ kind: 'task' | 'evaluation'; name: string; reason: string }>;
  /** About the app's context and KeptnApp. */
  warnings: string[];
}

type Faults = KeptnResources['faults'];

/** What Keptn's live objects say of one app in one namespace. Bad content never throws. */
export function readKeptnResources(
  resources: unknown[],
  {
    app,
    namespace,
    keptnNamespace,
  }: { app: string; namespace: string; keptnNamespace: string },
): KeptnResources {
  const scope = new ClusterScope(resources, [namespace, keptnNamespace]);
  const faults: Faults = [];
  const tasks = keepSound(
    'task',
    scope
      .visible('KeptnTaskDefinition')
      .map(document => readKeptnTask(document, scope)),
    faults,
  );
  const evaluations = keepSound(
    'evaluation',
    scope
      .visible('KeptnEvaluationDefinition')
      .map(document => readKeptnEvaluation(document, scope)),
    faults,
  );

  const appDocument = scope.get('KeptnApp', namespace, app);
  const contextDocument = scope.get('KeptnAppContext', namespace, app);
  const keptnApp = appDocument && readKeptnApp(appDocument);
  const context = contextDocument && readKeptnContext(contextDocument);
  const documents = [contextDocument, appDocument].flatMap(
    document => document ?? [],
  );
  const lists = salvageLists(documents, faults);
  // An error in a list of checks says nothing against the versions.
  const matrixIsSound = appDocument?.errors.every(({ path }) =>
    CHECK_LISTS.some(([key]) => key === path[1]),
  );

  return {
    ...((context || Object.keys(lists).length > 0) && {
      context: defineContext({ ...context?.stated, ...lists }),
    }),
    ...(matrixIsSound && { matrix: keptnApp?.matrix }),
    tasks,
    evaluations,
    faults,
    warnings: documents.flatMap(document =>
      document.findings.map(finding => describe(document, finding)),
    ),
  };
}

function describe(document: SourceDocument, finding: Finding): string {
  const { name, namespace } = identify(document);
  return `${document.at(['kind'])?.value} ${namespace}/${name}: ${asSentences(finding)}`;
}

function keepSound<T extends CheckDefinition>(
  kind: CheckKind,
  readings: CheckReading<T>[],
  faults: Faults,
): T[] {
  return readings.flatMap(({ definition, document, partsFrom = [] }) => {
    const errors = [...new Set([document, ...partsFrom])].flatMap(part =>
      part.errors.map(finding => describe(part, finding)),
    );
    if (errors.length === 0) return [definition];
    faults.push({
      kind,
      name: identify(document).name ?? '',
      reason: errors.slice(0, 3).join(' '),
    });
    return [];
  });
}

/** The lists as they were written. An entry that lint refuses stays, as a check that fails, so that none is skipped. */
function salvageLists(documents: SourceDocument[], faults: Faults): CheckLists {
  const lists: CheckLists = {};
  for (const [key, kind] of CHECK_LISTS) {
    const names = documents
      .flatMap(document => writtenUnder(key, document))
      .map(entry =>
        typeof entry === 'string' && isResourceName(entry)
          ? entry
          : salvageEntry(entry, key, kind, faults),
      );
    if (names.length > 0) lists[key] = [...new Set(names)];
  }
  return lists;
}

/** The entries under a list's key, or under a misspelling of it. */
function writtenUnder(key: string, document: SourceDocument): unknown[] {
  const spec = document.at(['spec'])?.value;
  const keys = CHECK_LISTS.map(([list]) => list);
  return Object.entries(isMap(spec) ? spec : {})
    .filter(([written]) => suggest(written, keys) === key)
    .flatMap(([, entries]) => entries ?? []);
}

function salvageEntry(
  entry: unknown,
  key: string,
  kind: CheckKind,
  faults: Faults,
): string {
  const written = typeof entry === 'string' ? entry : JSON.stringify(entry);
  const name = written.replace(/[^ -~]/g, '?').slice(0, 253) || '""';
  if (!faults.some(fault => fault.kind === kind && fault.name === name))
    faults.push({
      kind,
      name,
      reason: `${key} holds ${quote(written)}, which no definition can be named. Correct it, or remove it.`,
    });
  return name;
}

function defineContext({
  promotionTasks = [],
  traceLinks = [],
  metadata = {},
  ...lists
}: StatedContext['stated']): KeptnResources['context'] {
  const kept = Object.entries(metadata).slice(0, SOURCE_LIMITS.metadataKeys);
  return {
    ...withContextDefaults({ ...lists, metadata: Object.fromEntries(kept) }),
    promotionTasks,
    traceLinks,
  };
}
