import { SEPARATOR, type Surface } from './Surface';

const bindsConsumer = (claim: string) => /^(required$|\w+:)/.test(claim);

/** A named type of the API, such as `Rollout (out)`. It is recorded only while a route leads to it. */
const isApiType = (path: string) => /^\w+ \((in|out)\)$/.test(path);

export interface Break {
  path: string;
  /** The rest of a sentence that starts with the path. */
  what: string;
}

/** What worked against `before` and would not against `after`. */
export function findBreaks(before: Surface, after: Surface): Break[] {
  const breaks: Break[] = [];
  const lost = (path: string) =>
    before.paths.has(path) && !after.paths.has(path);

  for (const [path, claims] of before.paths) {
    const now = after.paths.get(path);
    if (!now) {
      // The break is reported once, at whatever held the entry or led to it.
      if (!lost(parentOf(path)) && !isApiType(path))
        breaks.push({ path, what: 'is gone' });
      continue;
    }
    for (const claim of claims)
      if (!bindsConsumer(claim) && !isOffered(claim, now))
        breaks.push({ path, what: `has lost "${claim}"` });
    for (const claim of now)
      if (bindsConsumer(claim) && !wasImplied(claim, claims))
        breaks.push({ path, what: `has gained "${claim}"` });
  }

  for (const [path, claims] of after.paths)
    if (
      claims.has('required') &&
      !before.paths.has(path) &&
      before.paths.has(parentOf(path))
    )
      breaks.push({ path, what: 'is new and required' });
  return breaks;
}

function parentOf(path: string): string {
  return path.split(SEPARATOR).slice(0, -1).join(SEPARATOR);
}

function isOffered(claim: string, claims: Set<string>): boolean {
  if (claims.has(claim)) return true;
  if (claim === 'integer') return claims.has('number');
  // One value, written as JSON, is still taken where its whole type is.
  return claim.startsWith('=') && claims.has(typeof JSON.parse(claim.slice(1)));
}

function wasImplied(claim: string, claims: Set<string>): boolean {
  if (claims.has(claim)) return true;
  const [name, value] = claim.split(':');
  const earlier = [...claims].find(other => other.startsWith(`${name}:`));
  const change = Number(value) - Number(earlier?.split(':')[1]);
  return name.startsWith('max')
    ? change > 0
    : name.startsWith('min') && change < 0;
}
