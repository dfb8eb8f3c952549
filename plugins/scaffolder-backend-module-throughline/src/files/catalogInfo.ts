import { ConflictError, InputError } from '@backstage/errors';
import { KUBERNETES_ANNOTATION } from '@backstage/plugin-kubernetes-common';
import {
  ANNOTATION_APP,
  ANNOTATION_SOURCE,
  type AnnotatedEntity,
} from '@throughline/backstage-plugin-common';
import { editorOf } from './documents';
import type { TextFile } from './Workspace';

export interface AppAnnotations {
  app: string;
  /** The value of `throughline.dev/source`. */
  location: string;
  overwrite: boolean;
}

/** The file's text with the app's annotations on its entity, and every other byte as it was. */
export function annotateCatalogInfo(
  file: TextFile,
  { app, location, overwrite }: AppAnnotations,
): string {
  const editor = editorOf(
    file,
    `The annotations in ${file.path} cannot be changed safely. Write the entity's metadata and annotations as plain maps, without anchors or aliases.`,
  );
  const { documents } = editor;
  const entity = chooseEntity(documents, app, file.path);
  const existing = entity.metadata.annotations ?? {};

  const wanted: Record<string, string> = { [ANNOTATION_SOURCE]: location };
  if ((existing[ANNOTATION_APP] ?? entity.metadata.name) !== app)
    wanted[ANNOTATION_APP] = app;
  if (!existing[KUBERNETES_ANNOTATION]) wanted[KUBERNETES_ANNOTATION] = app;

  for (const [key, value] of Object.entries(wanted)) {
    if (existing[key] === value) continue;
    if (existing[key] && !overwrite) {
      throw new ConflictError(
        `Nothing was written, because ${file.path} already has another ${key}. Set overwrite: true to replace it.`,
      );
    }
    editor.set(
      [documents.indexOf(entity), 'metadata', 'annotations', key],
      value,
    );
  }
  return editor.text;
}

function chooseEntity(
  documents: unknown[],
  app: string,
  path: string,
): AnnotatedEntity {
  const entities = documents.filter(canBeApp);
  const matches = [
    entities.filter(
      ({ metadata }) =>
        metadata.annotations?.[ANNOTATION_SOURCE] && appOf(metadata) === app,
    ),
    entities.filter(({ metadata }) => appOf(metadata) === app),
    entities,
  ].find(candidates => candidates.length > 0);
  if (matches?.length === 1) return matches[0];
  throw new InputError(
    matches
      ? `${path} has several entities that could be the app. Give only one of them the name ${app}.`
      : `${path} has no Component or System to annotate. Add one, or set catalogInfoPath.`,
  );
}

function appOf({ name, annotations }: AnnotatedEntity['metadata']): string {
  return annotations?.[ANNOTATION_APP] ?? name;
}

function canBeApp(document: unknown): document is AnnotatedEntity {
  const { kind, metadata } = (document ?? {}) as Partial<AnnotatedEntity>;
  return (
    /^(component|system)$/i.test(String(kind)) &&
    typeof metadata?.name === 'string'
  );
}
