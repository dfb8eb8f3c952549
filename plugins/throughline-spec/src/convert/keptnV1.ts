import type { SourceDocument } from '../documents/SourceDocument';
import { findContextOf, readKeptnApp } from '../keptn/app';
import { isMap } from '../values/maps';
import { sortedEntries } from '../values/names';
import { stated } from '../values/stated';
import type { Conversion } from './rewrite';

/** An alpha KeptnApp as Keptn's own converter writes it: a KeptnApp and, unless one of `contexts` is its own, a KeptnAppContext. */
export function splitKeptnApp(
  document: SourceDocument,
  contexts: SourceDocument[],
): Conversion[] {
  const { name, matrix, written, context } = readKeptnApp(document, contexts);
  const [namespace, labels, annotations] = [
    'namespace',
    'labels',
    'annotations',
  ].map(key => document.at(['metadata', key])?.value);
  const identity = { creationTimestamp: null, name, ...stated({ namespace }) };
  const resource = (
    kind: string,
    metadata: object,
    spec: object,
  ): Conversion => ({
    value: {
      apiVersion: 'lifecycle.keptn.sh/v1',
      kind,
      metadata,
      spec,
      status: {},
    },
    origin: path => path,
  });
  const [app, itsContext] = [
    resource(
      'KeptnApp',
      {
        annotations: {
          ...(isMap(annotations) && annotations),
          'app.kubernetes.io/managed-by': 'keptn',
        },
        ...stated({ labels }),
        ...identity,
      },
      stated({
        revision: document.has(['spec', 'revision'])
          ? matrix.revision
          : undefined,
        version: matrix.version,
        workloads: written,
      }),
    ),
    resource(
      'KeptnAppContext',
      identity,
      Object.fromEntries(sortedEntries(context?.stated ?? {})),
    ),
  ];
  return findContextOf(document, contexts) ? [app] : [app, itsContext];
}
