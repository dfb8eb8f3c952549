import type { Entity } from '@backstage/catalog-model';
import {
  ANNOTATION_SOURCE,
  getAppName,
} from '@throughline/backstage-plugin-common';
import { parseAllDocuments } from 'yaml';

/** The entity in a file that asks for the app with a source of its own. What is no valid YAML has none. */
export function findAppEntity(text: string, app: string): Entity | undefined {
  if (!text.includes(ANNOTATION_SOURCE)) return undefined;
  return parseAllDocuments(text)
    .filter(({ errors }) => errors.length === 0)
    .map((document): unknown => document.toJS())
    .filter(hasSource)
    .find(entity => getAppName(entity) === app);
}

function hasSource(document: unknown): document is Entity {
  const { kind, metadata } = (document ?? {}) as Partial<Entity>;
  return (
    typeof kind === 'string' &&
    typeof metadata?.name === 'string' &&
    typeof metadata.annotations?.[ANNOTATION_SOURCE] === 'string'
  );
}
