import type { StageStatus } from '@throughline/backstage-plugin-common';
import { Refusal } from './Terminal';

/** Whether something else decides what runs in a stage. */
export function isObserved({ name, traits }: StageStatus): boolean {
  if (!traits)
    throw new Refusal(
      `The backend gave no traits for ${name}, so it is older than this CLI. Upgrade it, or use the CLI of its version.`,
    );
  return !traits.promotable;
}
