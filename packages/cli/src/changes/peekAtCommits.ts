import {
  namesNoCommits,
  type Changes,
  type PromotionOutcome,
} from '@throughline/backstage-plugin-common';
import { Backend } from '../Backend';
import type { Screen } from '../Screen';
import { Refusal } from '../Terminal';
import { describeCommits } from './describeCommits';

/** A stored list comes at once. Only a Git host that is slow or down takes longer. */
const PATIENCE_MS = 1_500;
const ROWS = 20;

export type Sides =
  { rollout: string } | { stage?: string; from?: number; to: number };

export interface Peek {
  changes?: Changes;
  /** Empty if there is nothing to tell. */
  lines: string[];
}

/** The commits, for a command whose work is something else. It never fails that command, and hardly delays it. */
export async function peekAtCommits(
  terminal: Screen,
  app: string,
  sides: Sides,
): Promise<Peek> {
  const command = commandFor(app, sides);
  const signal = AbortSignal.timeout(PATIENCE_MS);
  try {
    const changes = await new Backend(terminal).call((client, options) =>
      client.getChanges(app, sides, { ...options, signal }),
    );
    return {
      changes,
      lines: namesNoCommits(changes)
        ? []
        : describeCommits(changes, { cut: { rows: ROWS, command } }),
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // An older backend has no such route, and the right to promote does not include the right to read.
    if (error.status === undefined || error.status >= 500)
      terminal.err(`The commits are not at hand. To list them: ${command}`);
    return { lines: [] };
  }
}

/** Prints what a release brings to a stage that it has just entered, or waits to enter. */
export async function printCommits(
  terminal: Screen,
  { app, stage }: { app: string; stage: string },
  { release, rollout }: Pick<PromotionOutcome, 'release' | 'rollout'>,
): Promise<void> {
  const sides = rollout ? { rollout: rollout.id } : { stage, to: release };
  const { lines } = await peekAtCommits(terminal, app, sides);
  if (lines.length > 0) terminal.out(['', ...lines]);
}

function commandFor(app: string, sides: Sides): string {
  const words =
    'rollout' in sides
      ? [`--rollout ${sides.rollout}`]
      : [
          sides.stage,
          sides.from && `--from ${sides.from}`,
          `--release ${sides.to}`,
        ];
  return ['throughline changes', app, ...words].filter(Boolean).join(' ');
}
