import {
  tagOrderOf,
  type FollowRule,
  type TagOrder,
} from '@throughline/backstage-plugin-spec';

/** How many of a repository's latest candidates are considered, and remembered. */
export const DEPTH = 50;

/** Orders the candidates of one rule. The digests of a followed tag have no order. */
export class Scale {
  readonly #order?: TagOrder;

  constructor(rule: FollowRule) {
    this.#order = rule.tag ? undefined : tagOrderOf(rule);
  }

  versionOf(candidate: string | undefined): string | undefined {
    return candidate && this.#order?.versionOf(candidate);
  }

  accepts(candidate: string | undefined): boolean {
    const version = this.versionOf(candidate);
    return version !== undefined && this.#order?.isInRange(version) === true;
  }

  /** Positive if `a` is later. NaN unless both have a place in the order. */
  compare(a: string | undefined, b: string | undefined): number {
    return this.compareVersions(this.versionOf(a), this.versionOf(b));
  }

  compareVersions(a: string | undefined, b: string | undefined): number {
    return this.#order && a && b ? this.#order.compare(a, b) : NaN;
  }

  /** The latest that the rule accepts, latest first. Digests stay as they are given. */
  latestOf(candidates: string[]): string[] {
    const order = this.#order;
    const distinct = [...new Set(candidates)];
    if (!order) return distinct.slice(0, DEPTH);
    return distinct
      .flatMap(tag => {
        const version = order.versionOf(tag);
        return version && order.isInRange(version) ? { tag, version } : [];
      })
      .sort(
        (a, b) =>
          order.compare(b.version, a.version) || (a.tag < b.tag ? 1 : -1),
      )
      .slice(0, DEPTH)
      .map(({ tag }) => tag);
  }
}
