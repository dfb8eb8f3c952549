import type { z } from 'zod';
import type { SourceDocument } from '../documents/SourceDocument';
import type { Finding, Path } from '../lint/finding';
import { keptnTaskDefinition } from './formats';
import { readMetric, readProvider } from './metrics';

export type ReferredKind =
  | 'KeptnTaskDefinition'
  | 'KeptnMetric'
  | 'KeptnMetricsProvider'
  | 'KeptnEvaluationProvider';

export interface Reference {
  kind: ReferredKind;
  name: string;
  namespace?: string;
  /** The document that holds the reference, and where. */
  from: SourceDocument;
  path: Path;
}

export function identify(document: SourceDocument): {
  name?: string;
  namespace?: string;
} {
  const [name, namespace] = ['name', 'namespace'].map(key => {
    const value = document.at(['metadata', key])?.value;
    return typeof value === 'string' && value ? value : undefined;
  });
  return { name, namespace };
}

function once<T>(
  read: (document: SourceDocument) => T,
): (document: SourceDocument) => T {
  const readings = new Map<SourceDocument, T>();
  return document => {
    if (!readings.has(document)) readings.set(document, read(document));
    return readings.get(document) as T;
  };
}

/** Where Keptn's documents find each other. Each is read once, however many refer to it. */
export abstract class Scope {
  readonly task = once((document): z.output<typeof keptnTaskDefinition> =>
    document.read(keptnTaskDefinition),
  );
  readonly metric = once(readMetric);
  readonly provider = once(readProvider);

  abstract find(reference: Reference): SourceDocument | undefined;

  /** What to say of a reference that `find` could not follow. */
  abstract explainMissing(reference: Reference): Finding;
}
