import type { CommitRange } from './types';

/** Which commits of one repo have a given commit in their history. Each answer spreads along the stored ranges. */
export class Holders {
  readonly #known = new Map<string, boolean>();
  /** The two ends of a whole range that does not name the commit either both hold it, or neither does. */
  readonly #alike = new Map<string, string[]>();

  constructor(
    readonly sha: string,
    ranges: CommitRange[],
  ) {
    const facts: Array<[string, boolean]> = [];
    for (const { base, head, added, removed, partial } of ranges) {
      if (added.some(commit => commit.sha === sha))
        facts.push([head, true], [base, false]);
      else if (removed.some(commit => commit.sha === sha))
        facts.push([head, false], [base, true]);
      else if (base && !partial) {
        this.#alike.set(base, [...(this.#alike.get(base) ?? []), head]);
        this.#alike.set(head, [...(this.#alike.get(head) ?? []), base]);
      }
    }
    for (const [commit, holds] of facts) this.learn(commit, holds);
  }

  /** Undefined if only the Git host can tell. */
  holds(commit: string): boolean | undefined {
    return this.sha.startsWith(commit) || this.#known.get(commit);
  }

  learn(commit: string, holds: boolean): void {
    const group = new Set([commit]);
    for (const member of group) {
      this.#known.set(member, holds);
      for (const other of this.#alike.get(member) ?? [])
        if (!this.#known.has(other)) group.add(other);
    }
  }
}
