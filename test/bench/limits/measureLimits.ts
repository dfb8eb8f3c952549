import { tell } from '../figures';
import { MOST_RATIO, type Result } from './Case';
import { measurePure } from './inProcess';
import { OTHER_CASES } from './otherCases';
import { measureRollouts, ROLLOUT_CASES } from './rolloutCases';
import { SOURCE_CASES } from './sourceCases';

/** The highest ratio among the cases whose names hold one of the words, or among all. */
export async function measureLimits(words: string[]): Promise<number> {
  const isWanted = ({ name }: { name: string }) =>
    words.length === 0 || words.some(word => name.includes(word));
  const pure = [...SOURCE_CASES, ...OTHER_CASES].filter(isWanted);
  const rollouts = ROLLOUT_CASES.filter(isWanted);
  if (pure.length + rollouts.length === 0)
    throw new Error(
      `No limit has "${words.join('" or "')}" in its name. Leave that out to measure all.`,
    );

  const ratios: number[] = [];
  const report = (result: Result) => {
    ratios.push(result.ratio);
    tell(describe(result));
  };
  for (const limit of pure) report(await measurePure(limit));
  if (rollouts.length > 0) await measureRollouts(rollouts, report);
  return Math.max(...ratios);
}

function describe({ name, at, ms, ratio }: Result): string {
  const sides = at.map(
    (n, side) =>
      `${String(n).padStart(8)}: ${ms[side].toFixed(2).padStart(8)} ms`,
  );
  return `${name.padEnd(48)}${sides.join('')}${ratio.toFixed(1).padStart(7)}×${ratio > MOST_RATIO ? '  MISSED' : ''}`;
}
