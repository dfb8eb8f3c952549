import { explainInvalidTraceparent } from '@throughline/backstage-plugin-common';
import type { StatedContext } from '../context/appContext';
import { defineMatrix, type MatrixReading } from '../context/matrix';
import type { SourceDocument } from '../documents/SourceDocument';
import { TRACEPARENT_FIX } from '../formats/context';
import { error, formatPath, quote, warning } from '../lint/finding';
import { explainInvalidMetadata } from '../values/metadata';
import { sortedEntries } from '../values/names';
import { stated } from '../values/stated';
import { keptnApp, keptnAppContext } from './formats';
import { identify } from './Scope';
import { isAlpha } from './versions';

export function readKeptnContext(document: SourceDocument): StatedContext {
  const {
    name,
    metadata: identity,
    spec = {},
  } = document.read(keptnAppContext);
  const { metadata = {}, spanLinks, traceLinks, ...lists } = spec;
  if (!name && !identity?.name)
    document.report(
      error(
        ['metadata', 'name'],
        'metadata.name is missing',
        "Add the app's name.",
        [['name']],
      ),
    );
  const links = [
    ...readLinks('spanLinks', spanLinks, document),
    ...readLinks('traceLinks', traceLinks, document),
  ];
  return {
    name: identity?.name ?? name,
    document,
    stated: {
      ...lists,
      metadata: Array.isArray(metadata)
        ? mergeMetadata(metadata, document)
        : metadata,
      traceLinks: [...new Set(links)],
    },
  };
}

function readLinks(
  key: string,
  links: unknown[] | undefined,
  document: SourceDocument,
): string[] {
  return (links ?? []).flatMap((link, index) => {
    const cause =
      typeof link === 'string'
        ? explainInvalidTraceparent(link)
        : 'it is not text';
    if (!cause) return String(link).trim();
    // Keptn never checked these, and a pipeline often leaves a placeholder in the first stage.
    const path = ['spec', key, index];
    document.add(
      warning(
        path,
        `${formatPath(path)} is left out: ${cause}`,
        TRACEPARENT_FIX,
      ),
    );
    return [];
  });
}

function mergeMetadata(
  maps: Record<string, string>[],
  document: SourceDocument,
): Record<string, string> {
  const entries = new Map<string, string>();
  maps.forEach((map, index) => {
    for (const [key, value] of Object.entries(map)) {
      if (entries.has(key))
        document.report(
          error(
            ['spec', 'metadata', index, key],
            `the key ${quote(key)} is repeated`,
            'Keep only one.',
          ),
        );
      entries.set(key, value);
    }
  });
  const metadata = Object.fromEntries(
    sortedEntries(Object.fromEntries(entries)),
  );
  const cause = explainInvalidMetadata(metadata);
  if (cause)
    document.report(
      error(
        ['spec', 'metadata'],
        `spec.metadata is not valid: ${cause}`,
        'Remove some.',
      ),
    );
  return metadata;
}

/** A KeptnApp is a release matrix; one of an alpha version may be the app's context too. `contexts` are the KeptnAppContexts. */
export function readKeptnApp(
  document: SourceDocument,
  contexts: SourceDocument[] = [],
): MatrixReading & { context?: StatedContext } {
  const { metadata, spec } = document.read(keptnApp);
  const { version, revision, workloads, ...rest } = spec ?? {};
  const name = metadata?.name;
  const reading = defineMatrix(
    name,
    { version, revision, workloads },
    document,
  );
  const lists = stated(rest);
  if (Object.keys(lists).length === 0) return reading;
  if (isAlpha(document)) {
    const context = findContextOf(document, contexts);
    if (!context)
      return { ...reading, context: { name, document, stated: lists } };
    warnOfOverriddenLists(document, lists, context);
    return reading;
  }

  for (const key of Object.keys(lists))
    document.report(
      error(
        ['spec', key],
        `only a KeptnApp of v1alpha1 to v1alpha3 has ${key}, so these checks would never run`,
        'Move it to a KeptnAppContext.',
      ),
    );
  return reading;
}

/** Keptn pairs the two by name. */
export function findContextOf(
  app: SourceDocument,
  contexts: SourceDocument[],
): SourceDocument | undefined {
  return contexts.find(
    context =>
      (identify(context).name ?? context.at(['name'])?.value) ===
      identify(app).name,
  );
}

function warnOfOverriddenLists(
  app: SourceDocument,
  lists: Partial<Record<string, string[]>>,
  context: SourceDocument,
): void {
  for (const [key, names = []] of Object.entries(lists)) {
    const kept = context.at(['spec', key])?.value;
    const lost = names.filter(
      name => !(Array.isArray(kept) && kept.includes(name)),
    );
    const loss =
      lost.length > 0 ? `, so ${lost.map(quote).join(', ')} will not run` : '';
    app.add(
      warning(
        ['spec', key],
        `spec.${key} is ignored, as it is by Keptn: the KeptnAppContext at ${context.place} has the app's checks${loss}`,
        'Name the checks only in the KeptnAppContext.',
      ),
    );
  }
}
