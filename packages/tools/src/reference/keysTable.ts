import { alternativesOf, valuesOf, type Schema } from '../inputs/Schema';
import { code, table } from './markdown';

const WORDS: Record<string, string> = {
  string: 'text',
  object: 'map',
  array: 'list',
};

/** One row for each key. The keys below a path in `closed` are left out, as another table or row has them. */
export function keysTable(schema: Schema, closed: string[] = []): string {
  const rows = new Map<string, string[]>();
  const alternatives = new Set<Schema>();
  const visit = (node: Schema, path: string) => {
    if (closed.includes(path)) return;
    const below = (key: string) => (path ? `${path}.${key}` : key);
    for (const [key, child] of Object.entries(node.properties ?? {})) {
      const required = !alternatives.has(node) && node.required?.includes(key);
      // Its keys' rows say all there is.
      const isBare = child.properties && !child.description && !required;
      if (!isBare)
        rows.set(below(key), [
          code(below(key)),
          [typeOf(child), required && 'required', child.secret && 'secret']
            .filter(Boolean)
            .join(', '),
          child.description ?? '',
        ]);
      visit(child, below(key));
    }
    if (node.items) visit(node.items, `${path}[]`);
    if (typeof node.additionalProperties === 'object')
      visit(node.additionalProperties, below('NAME'));
    const shapes = alternativesOf(node).filter(one => one.properties);
    if (shapes.length > 1) shapes.forEach(one => alternatives.add(one));
    for (const one of alternativesOf(node)) visit(one, path);
  };
  visit(schema, '');
  return rows.size > 0
    ? table(['Key', 'Type', 'Meaning'], [...rows.values()])
    : '';
}

function typeOf(schema: Schema): string {
  if (schema.writtenAs === 'duration') return 'duration';
  const types = [schema.type ?? []].flat();
  // YAML's unquoted numbers and booleans are taken as the text that was written.
  const isText = ['string', 'number', 'boolean'].every(one =>
    types.includes(one),
  );
  const names =
    valuesOf(schema)?.map(value => code(String(value))) ??
    (isText ? ['text'] : types.map(type => WORDS[type] ?? type));
  const all = new Set([...names, ...alternativesOf(schema).map(typeOf)]);
  return [...all].join(' or ') || 'anything';
}
