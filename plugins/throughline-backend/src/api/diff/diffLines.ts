import { diffArrays } from 'diff';

// Comparing takes this many passes over the lines, on the event loop that serves every app.
const MOST_EDITS = 64;

type Pair = [before: number, after: number];

/**
 * All lines of both sides, each after a mark: `-`, `+` or a space. As in a patience diff, lines that each side has once are
 * matched first, so that only the stretches between them are searched.
 */
export function diffLines(before: string[], after: string[]): string[] {
  const anchors = longestInOrder(uniquePairs(before, after));
  const ends: Pair[] = [...anchors, [before.length, after.length]];
  return ends.flatMap(([old, now], index) => {
    const [lastOld, lastNow] = anchors[index - 1] ?? [-1, -1];
    return [
      ...diffStretch(
        before.slice(lastOld + 1, old),
        after.slice(lastNow + 1, now),
      ),
      ...(old < before.length ? [` ${before[old]}`] : []),
    ];
  });
}

function diffStretch(before: string[], after: string[]): string[] {
  const changes =
    before.length > 0 && after.length > 0
      ? diffArrays(before, after, { maxEditLength: MOST_EDITS })
      : undefined;
  if (!changes) return [...marked('-', before), ...marked('+', after)];
  return changes.flatMap(({ added, removed, value }) => {
    if (removed) return marked('-', value);
    return marked(added ? '+' : ' ', value);
  });
}

function marked(mark: string, lines: string[]): string[] {
  return lines.map(line => mark + line);
}

/** In the order of `before`. */
function uniquePairs(before: string[], after: string[]): Pair[] {
  const [olds, nows] = [before, after].map(lines => {
    const places = new Map<string, number | undefined>();
    lines.forEach((line, index) =>
      places.set(line, places.has(line) ? undefined : index),
    );
    return places;
  });
  return [...olds].flatMap(([line, old]): Pair[] => {
    const now = nows.get(line);
    return old === undefined || now === undefined ? [] : [[old, now]];
  });
}

/** The most pairs that are in the order of `after` too. */
function longestInOrder(pairs: Pair[]): Pair[] {
  interface Chain {
    last: Pair;
    rest?: Chain;
  }
  // For each length, the chain that ends earliest.
  const chains: Chain[] = [];
  for (const last of pairs) {
    let [low, high] = [0, chains.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (chains[middle].last[1] < last[1]) low = middle + 1;
      else high = middle;
    }
    chains[low] = { last, rest: chains[low - 1] };
  }
  const longest: Pair[] = [];
  for (let chain = chains.at(-1); chain; chain = chain.rest)
    longest.push(chain.last);
  return longest.reverse();
}
