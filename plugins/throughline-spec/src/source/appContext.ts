import type { AppContext, WorkloadContext } from '../definition';
import type { Settings } from '../formats/appSpec';
import { appContextDocument } from '../formats/context';
import { readKeptnContext } from '../keptn/app';
import { error, quote, warning } from '../lint/finding';
import { stated } from '../values/stated';
import type { FoundDocument } from './files';
import type { SourceDocument } from './SourceDocument';
import type { Departures } from './departures';

/** What one document says of the app, without defaults. */
export interface StatedContext {
  name?: string;
  document: SourceDocument;
  stated: Partial<AppContext> & Pick<Settings, 'compatibility'> & Departures;
}

export interface AppContextReading extends Departures {
  context: AppContext;
  /** Both are absent for an app with no AppContext, which has every default. */
  name?: string;
  document?: SourceDocument;
  statesPipeline: boolean;
  /** For each workload that does not say. */
  compatibility?: Settings['compatibility'];
}

export function readContexts(found: FoundDocument[]): StatedContext[] {
  return found.flatMap(({ role, document }) => {
    if (role === 'KeptnAppContext') return readKeptnContext(document);
    if (role !== 'AppContext') return [];
    const { metadata, spec = {} } = document.read(appContextDocument);
    return { name: metadata?.name, document, stated: spec };
  });
}

/** The app's one context, with its defaults. */
export function chooseContext(contexts: StatedContext[]): AppContextReading {
  for (const { document } of contexts.slice(1)) {
    const message = `the app already has an AppContext, at ${contexts[0].document.place}`;
    document.add(error(['kind'], message, 'Merge the two into one.'));
  }

  const { name, document, stated: spec = {} } = contexts.at(0) ?? {};
  const context: AppContext = {
    pipeline: spec.pipeline ?? 'default',
    releaseOn: spec.releaseOn ?? 'change',
    ...withContextDefaults(spec),
    promotionTasks: spec.promotionTasks ?? [],
    traceLinks: (spec.traceLinks ?? []).map(link => link.trim()),
  };
  return {
    context,
    name,
    document,
    statesPipeline: spec.pipeline !== undefined,
    compatibility: spec.compatibility,
    removed: spec.removed,
    renamed: spec.renamed,
  };
}

export function withContextDefaults({
  preDeploymentTasks = [],
  postDeploymentTasks = [],
  preDeploymentEvaluations,
  postDeploymentEvaluations,
  metadata = {},
}: Partial<WorkloadContext>): WorkloadContext {
  return {
    preDeploymentTasks,
    postDeploymentTasks,
    ...stated({ preDeploymentEvaluations, postDeploymentEvaluations }),
    metadata,
  };
}

/** Warns of a document that is named for another app. */
export function checkAppName(
  name: string | undefined,
  app: string,
  document: SourceDocument,
): void {
  if (name === undefined || name === app) return;
  const message = `the ${document.at(['kind'])?.value} is named ${quote(name)}, but the app is ${quote(app)}`;
  const path = document.has(['metadata', 'name'])
    ? ['metadata', 'name']
    : ['name'];
  document.add(warning(path, message, `Write name: ${app}.`));
}
