import { distance } from 'fastest-levenshtein';

const simplify = (word: string): string =>
  word.toLowerCase().replace(/[^a-z0-9]/g, '');
const letters = (word: string): string => [...word].sort().join('');

/** The candidate that `word` is most likely a misspelling of, if any is near enough. */
export function suggest(
  word: string,
  candidates: Iterable<string>,
): string | undefined {
  const typed = simplify(word);
  if (typed.length > 100) return undefined;
  let best: { candidate: string; edits: number } | undefined;
  for (const candidate of candidates) {
    const known = simplify(candidate);
    let edits = distance(typed, known);
    // Two swapped letters are one slip of the hand.
    if (edits === 2 && letters(typed) === letters(known)) edits = 1;
    const allowed = Math.max(
      1,
      Math.floor(Math.max(typed.length, known.length) / 3.5),
    );
    if (edits <= allowed && (!best || edits < best.edits))
      best = { candidate, edits };
  }
  return best?.candidate;
}

/** As `suggest`, and also the one candidate that `word` abbreviates: `min` for `minimum`. */
export function suggestOrComplete(
  word: string,
  candidates: string[],
): string | undefined {
  const typed = simplify(word);
  const longer = candidates.filter(
    candidate => typed.length >= 3 && simplify(candidate).startsWith(typed),
  );
  return (
    suggest(word, candidates) ?? (longer.length === 1 ? longer[0] : undefined)
  );
}

/** The end of a message about an unknown name: empty, or the question. */
export function didYouMean(meant: string | undefined): string {
  return meant === undefined ? '' : `; did you mean "${meant}"?`;
}

export function listNames(names: string[]): string {
  return names.length > 20
    ? `${names.slice(0, 20).join(', ')} and ${names.length - 20} more`
    : names.join(', ');
}

/** The fix for a name that is not among those under one of the operator's platform keys. */
export function fixForPlatformName(names: string[], key: string): string {
  return names.length > 0
    ? `Name one of these: ${listNames(names)}.`
    : `Remove it, or ask the operator to add it to platform.${key}.`;
}
