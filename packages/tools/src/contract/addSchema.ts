import { createHash } from 'node:crypto';
import {
  alternativesOf,
  kindOf,
  valuesOf,
  type Schema,
} from '../inputs/Schema';
import type { Surface } from './Surface';

/** Whether consumers write the value or read it. */
export type Direction = 'in' | 'out';

const BOUNDS = [
  'maxLength',
  'maxItems',
  'maxProperties',
  'maximum',
  'minLength',
  'minItems',
  'minimum',
] as const;

export interface SchemaWalk {
  surface: Surface;
  direction: Direction;
  /** Records a `$ref`'s target elsewhere, and returns its name. */
  onRef?(ref: string): string;
}

/** Records what a schema takes or gives, at `path` and below. */
export function addSchema(
  walk: SchemaWalk,
  path: string[],
  schema: Schema,
  isOnlyShape = true,
): void {
  const { surface, direction, onRef } = walk;
  const values = valuesOf(schema);
  const types = [schema.type ?? []].flat();
  if (schema.$ref && onRef) types.push(onRef(schema.$ref));

  surface.add(path, ...(values ?? []).map(one => `=${JSON.stringify(one)}`));
  if (direction === 'out')
    surface.add(path, ...types.map(type => `gives:${type}`));
  else surface.add(path, ...(values ? [] : types), ...boundsOf(schema));

  for (const [key, child] of Object.entries(schema.properties ?? {})) {
    const required = isOnlyShape && schema.required?.includes(key);
    surface.add(
      [...path, key],
      required && (direction === 'in' ? 'required' : 'always'),
    );
    addSchema(walk, [...path, key], child);
  }
  if (schema.items) addSchema(walk, [...path, '[]'], schema.items);
  if (typeof schema.additionalProperties === 'object')
    addSchema(walk, [...path, '*'], schema.additionalProperties);
  for (const part of schema.allOf ?? [])
    addSchema(walk, path, part, isOnlyShape);

  const alternatives = alternativesOf(schema);
  const shapes = alternatives.filter(({ properties }) => properties).length;
  for (const alternative of alternatives) {
    const kind = kindOf(alternative);
    if (kind) addSchema(walk, [...path, kind], alternative);
    else addSchema(walk, path, alternative, shapes < 2);
  }
}

function boundsOf(schema: Schema): string[] {
  const bounds = BOUNDS.filter(name => name in schema).map(
    name => `${name}:${schema[name]}`,
  );
  if (!schema.pattern) return bounds;
  const digest = createHash('sha256').update(schema.pattern).digest('hex');
  return [...bounds, `pattern:${digest.slice(0, 8)}`];
}
