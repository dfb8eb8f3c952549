import { createHash } from 'node:crypto';

/** A hash of JSON data that does not depend on the order of keys. Digests are stored: keep it stable. */
export function digest(value: unknown): string {
  return createHash('sha256')
    .update(JSON.stringify(sorted(value)))
    .digest('hex')
    .slice(0, 32);
}

/** A copy, because a replacer makes `JSON.stringify` several times slower. */
function sorted(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(sorted);
  if ('toJSON' in value && typeof value.toJSON === 'function')
    return sorted(value.toJSON());
  // In a plain object, assigning to __proto__ would lose the key.
  const copy: Record<string, unknown> = Object.hasOwn(value, '__proto__')
    ? Object.create(null)
    : {};
  for (const key of Object.keys(value).sort())
    copy[key] = sorted((value as Record<string, unknown>)[key]);
  return copy;
}
