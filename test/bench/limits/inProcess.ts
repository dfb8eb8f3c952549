import { resultOf, tenthOf, MOST_RATIO, type Case, type Result } from './Case';

/** A limit whose work needs no server. */
export interface PureCase extends Case {
  /** Builds the input, and gives the work to time. That throws unless it did what the case is about. */
  prepare(n: number): () => unknown;
}

const SAMPLE_MS = 20;
const ROUNDS = { least: 5, most: 25 };

async function processorMs(work: () => unknown, repeats: number) {
  const before = process.cpuUsage();
  for (let done = 0; done < repeats; done++) await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / repeats;
}

/**
 * The least time of several rounds on each side, since a neighbour on the machine can only add to it. In a round, the tenth is
 * repeated ten times as often, so that both sides pay for as many collections.
 */
export async function measurePure(limit: PureCase): Promise<Result> {
  const [tenth, whole] = [tenthOf(limit), limit.maximum].map(limit.prepare);
  await processorMs(tenth, 3);
  const repeats = Math.ceil(
    SAMPLE_MS / Math.max(await processorMs(whole, 1), 0.05),
  );
  const ms: Result['ms'] = [Infinity, Infinity];
  for (let round = 1; round <= ROUNDS.most; round++) {
    ms[0] = Math.min(ms[0], await processorMs(tenth, repeats * 10));
    ms[1] = Math.min(ms[1], await processorMs(whole, repeats));
    const ratio = ms[1] / ms[0];
    // No noise explains twice the ratio that is allowed.
    if (ratio > 2 * MOST_RATIO && ms[1] > 10 * SAMPLE_MS) break;
    if (round >= ROUNDS.least && ratio <= MOST_RATIO) break;
  }
  return resultOf(limit, ms);
}
