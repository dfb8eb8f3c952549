/** Seeded choices. */
export class Dice {
  constructor(private state: number) {}

  chance(share: number): boolean {
    return this.#next() < share;
  }

  one<T>(options: readonly T[]): T {
    return options[Math.floor(this.#next() * options.length)];
  }

  /** At least one, in any order. */
  some<T>(options: readonly T[], share = 0.6): T[] {
    const rest = [...options];
    const all = options.map(
      () => rest.splice(Math.floor(this.#next() * rest.length), 1)[0],
    );
    return all.filter((_, at) => at === 0 || this.chance(share));
  }

  #next(): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return this.state / 2 ** 32;
  }
}

/** The keys that a map of values may have, at each depth. */
export const VALUE_KEYS = [
  ['api', 'worker', 'job', 'base'],
  ['image', 'sidecar'],
  ['tag', 'repository', 'pull'],
];

const SCALARS = [
  'v1',
  '"v1"',
  "'1.10'",
  '1.10',
  '010',
  'no',
  '"no"',
  'a b',
  '~',
  '[1, x]',
];

/**
 * The lines of a map of values, with anchors, aliases, merge keys and both styles. Only `forHelm` has repeated keys and
 * comments: Kustomize refuses the first in an object, and fails on a comment that is merged into braces.
 */
export function randomValues(dice: Dice, forHelm: boolean): string[] {
  const anchors: string[][] = [[], [], [], []];
  let count = 0;
  const alias = (depth: number) => `*${dice.one(anchors[depth])}`;

  function entriesAt(depth: number, inFlow: boolean): string[][] {
    const keys = dice.some(VALUE_KEYS[depth]);
    if (forHelm && dice.chance(0.1)) keys.push(dice.one(keys));
    if (anchors[depth].length > 0 && dice.chance(0.5))
      keys.splice(dice.chance(0.8) ? 0 : 1, Number(dice.chance(0.5)), '<<');
    return keys.map(key => {
      if (key === '<<')
        return [
          `<<: ${dice.chance(0.8) ? alias(depth) : `[${alias(depth)}, ${alias(depth)}]`}`,
        ];
      const [first, ...rest] = valueAt(depth + 1, inFlow);
      const comment = forHelm && !inFlow && dice.chance(0.2) ? ' # why' : '';
      return [`${key}: ${first}`.trimEnd() + comment, ...rest];
    });
  }

  function valueAt(depth: number, inFlow: boolean): string[] {
    if (anchors[depth].length > 0 && dice.chance(0.15)) return [alias(depth)];
    const isScalar = depth === VALUE_KEYS.length;
    const anchor = dice.chance(isScalar ? 0.1 : 0.4) && `a${count++}`;
    let lines: string[];
    if (isScalar) lines = [dice.one(SCALARS)];
    else if (inFlow || dice.chance(0.25))
      lines = [`{ ${entriesAt(depth, true).join(', ')} }`];
    else
      lines = [
        '',
        ...entriesAt(depth, false)
          .flat()
          .map(line => `  ${line}`),
      ];
    if (!anchor) return lines;
    anchors[depth].push(anchor);
    return lines.with(0, `&${anchor} ${lines[0]}`);
  }

  return entriesAt(0, false).flat();
}

/** The lines of a list of flat maps. An item may merge the first, which then has an anchor. */
export function randomList(
  dice: Dice,
  items: Array<Record<string, string>>,
): string[] {
  const indent = dice.one(['', '  ']);
  const anchored = dice.chance(0.3);
  return items
    .flatMap((item, at) => {
      const merges =
        anchored && at > 0 && Object.keys(items[0]).every(key => key in item);
      const lines = [
        ...(merges ? ['<<: *first'] : []),
        ...dice
          .some(Object.entries(item), 1)
          .filter(([key, value]) => !merges || items[0][key] !== value)
          .map(([key, value]) => `${key}: ${dice.one([value, `"${value}"`])}`),
      ];
      if (anchored && at === 0)
        return ['- &first', ...lines.map(line => `  ${line}`)];
      return dice.chance(0.3)
        ? `- { ${lines.join(', ')} }`
        : lines.map((line, index) => `${index === 0 ? '-' : ' '} ${line}`);
    })
    .map(line => indent + line);
}
