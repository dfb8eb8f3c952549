export const SEPARATOR = ' > ';

/**
 * One part of what consumers depend on: paths, each with claims about it.
 *
 * A claim with `:` and the claim `required` bind the consumer, so none may be added or tightened. Every other claim is an
 * offer, and none may be taken back.
 */
export class Surface {
  readonly paths = new Map<string, Set<string>>();

  /** Reads what `toString` gave. */
  static parse(text: string): Surface {
    const surface = new Surface();
    for (const line of text.split(/\r?\n/).filter(Boolean)) {
      const [path, ...claims] = line.split('\t');
      surface.add([path], ...claims);
    }
    return surface;
  }

  add(path: string[], ...claims: Array<string | false | undefined>): void {
    const key = path.join(SEPARATOR);
    const known = this.paths.get(key) ?? new Set();
    for (const claim of claims) if (claim) known.add(claim);
    this.paths.set(key, known);
  }

  toString(): string {
    return [...this.paths]
      .map(([path, claims]) => `${[path, ...[...claims].sort()].join('\t')}\n`)
      .sort()
      .join('');
  }
}
