import { RE2JS } from 're2js';
import semver from 'semver';
import type { FollowRule } from '../definition';

const LONGEST_RULE = 256;
/** Matching takes time in proportion to this, for each character of each tag. */
const LARGEST_PROGRAM = 1000;
/** Cosign and the referrers' fallback keep signatures and attestations under such tags. */
const ATTACHMENT = /^sha256-[a-f\d]{64}/;

/** How a rule reads tags. A tag's version is the part of it that is ordered. */
export interface TagOrder {
  /** Undefined for a tag that has no place in the order. One outside the range has a place. */
  versionOf(tag: string): string | undefined;
  isInRange(version: string): boolean;
  /** Positive if `a` is the later version. */
  compare(a: string, b: string): number;
}

const ORDERS: Record<
  NonNullable<FollowRule['order']>,
  { read(text: string): string | undefined; compare: TagOrder['compare'] }
> = {
  semver: {
    // A tag cannot hold `+`, so Helm writes it as `_`.
    read: text => semver.valid(text.replace('_', '+')) ?? undefined,
    compare: (a, b) => semver.compare(a, b),
  },
  numeric: {
    read: text =>
      text.split(/[-._]/).every(part => /^\d+$/.test(part)) ? text : undefined,
    compare: compareNumbers,
  },
  alphabetical: { read: text => text, compare: compareValues },
};

/** For a valid rule that has `semver` or `pattern`. */
export function tagOrderOf(rule: FollowRule): TagOrder {
  const { read, compare } = ORDERS[rule.order ?? 'semver'];
  const pattern = rule.pattern ? RE2JS.compile(rule.pattern) : undefined;
  const range = rule.semver ? rangeOf(rule.semver) : undefined;
  return {
    versionOf(tag) {
      if (ATTACHMENT.test(tag)) return undefined;
      if (!pattern) return read(tag);
      const match = pattern.matcher(tag);
      const text = match.matches() && match.group(pattern.groupCount() ? 1 : 0);
      return text ? read(text) : undefined;
    },
    isInRange: version => range?.test(version) ?? true,
    compare,
  };
}

export function explainInvalidRange(range: string): string | undefined {
  if (range.trim() === '') return 'it is empty';
  if (range.length > LONGEST_RULE)
    return `it is longer than ${LONGEST_RULE} characters`;
  return semver.validRange(range.replaceAll(',', ' ')) === null
    ? 'it is not a range of versions'
    : undefined;
}

export function explainInvalidTagPattern(pattern: string): string | undefined {
  if (pattern === '') return 'it is empty';
  if (pattern.length > LONGEST_RULE)
    return `it is longer than ${LONGEST_RULE} characters`;
  try {
    return RE2JS.compile(pattern).programSize() > LARGEST_PROGRAM
      ? 'it repeats too much'
      : undefined;
  } catch (error) {
    return (error as Error).message.replace(/^error parsing regexp: /, '');
  }
}

/** As in Helm, commas join bounds, and one pre-release among them admits those of any version. */
function rangeOf(text: string): semver.Range {
  return new semver.Range(text.replaceAll(',', ' '), {
    includePrerelease: /[\dx*]-\w/i.test(text),
  });
}

function compareNumbers(a: string, b: string): number {
  const [left, right] = [a, b].map(text => text.split(/[-._]/).map(BigInt));
  const differences = left
    .slice(0, right.length)
    .map((number, index) => compareValues(number, right[index]));
  return differences.find(Boolean) ?? left.length - right.length;
}

function compareValues<T extends string | bigint>(a: T, b: T): number {
  return Number(a > b) - Number(a < b);
}
