/** The part of JSON Schema that our schemas use. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  const?: unknown;
  enum?: unknown[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  pattern?: string;
  maxLength?: number;
  maxItems?: number;
  maxProperties?: number;
  maximum?: number;
  minLength?: number;
  minItems?: number;
  minimum?: number;
  default?: unknown;
  /** The settings' schema adds this and those below, through `.meta()`. */
  secret?: boolean;
  /** What users write, where the schema's own type does not show it. */
  writtenAs?: 'boolean' | 'duration';
  /** Modules may add values to this enum, or keys to this map. */
  extensible?: boolean;
}

/** What a `$ref` within the document points at. */
export function resolveRef<T>(document: object, ref: string): T {
  let found: unknown = document;
  for (const part of ref.split('/').slice(1))
    found = (found as Record<string, unknown> | undefined)?.[
      decodeURIComponent(part)
    ];
  if (!found) throw new Error(`${ref} points at nothing.`);
  return found as T;
}

export const nameOf = (ref: string): string =>
  ref.slice(ref.lastIndexOf('/') + 1);

/** Puts each `$ref`'s target in its place. One that leads back to itself becomes the empty schema. */
export function inlineRefs(document: Schema): Schema {
  const inline = (node: unknown, open: string[]): unknown => {
    if (Array.isArray(node)) return node.map(item => inline(item, open));
    if (typeof node !== 'object' || !node) return node;
    const { $ref, definitions, $defs, ...rest } = node as Record<
      string,
      unknown
    >;
    const own = Object.fromEntries(
      Object.entries(rest).map(([key, value]) => [key, inline(value, open)]),
    );
    if (typeof $ref !== 'string' || open.includes($ref)) return own;
    return {
      ...(inline(resolveRef(document, $ref), [...open, $ref]) as object),
      ...own,
    };
  };
  return inline(document, []) as Schema;
}

export const valuesOf = (schema: Schema): unknown[] | undefined =>
  'const' in schema ? [schema.const] : schema.enum;

export const alternativesOf = (schema: Schema): Schema[] =>
  schema.anyOf ?? schema.oneOf ?? [];

/** The one value that a document's `kind` may have. */
export function kindOf(schema: Schema): string | undefined {
  const kinds = valuesOf(schema.properties?.kind ?? {});
  return kinds?.length === 1 ? String(kinds[0]) : undefined;
}
