import type { Testimony } from '../../../workloads/evidence/types';
import type { Report } from './types';

/**
 * How a commit stands to the one that holds the release. `foreign`: the stage's repo does not have it.
 * `overwrites`: it contains that commit, but not the value.
 */
export type Kinship = 'contains' | 'overwrites' | 'lacks' | 'foreign';

/** What a report shows. `kinship` is undefined until the Git host has answered. */
export function testimonyOf(
  { by, commit, obstacle, doubt }: Report,
  kinship: Kinship | undefined,
  ours: string,
): Testimony {
  const at = `${by} is at commit ${commit?.slice(0, 7)}`;
  if (kinship === 'foreign')
    return {
      verdict: 'unknown',
      reason: `${at}, which is not in the stage's repo`,
    };
  if (obstacle) return { verdict: 'missing', reason: `${by} ${obstacle}` };
  if (!commit) return { verdict: 'unknown', reason: `${by} reports no commit` };
  if (kinship === undefined)
    return {
      verdict: 'missing',
      reason: `${at}, which is being compared with ${ours.slice(0, 7)}`,
    };
  if (kinship === 'lacks')
    return {
      verdict: 'missing',
      reason: `${at}, which does not contain ${ours.slice(0, 7)}`,
    };
  if (kinship === 'overwrites')
    return {
      verdict: 'missing',
      reason: `${at}, in which somebody has reverted or overwritten it`,
    };
  return doubt
    ? { verdict: 'unknown', reason: `${at}, but ${doubt}` }
    : { verdict: 'seen', reason: at };
}
