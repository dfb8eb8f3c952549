import type { GroupStep, LeafStep } from './rollouts/steps';
import { isGroup, mapSteps } from './rollouts/tree';
import type { CleanUp, StageMemory } from './stages';

const NAMED = 3;

/** What became of something that a step left behind, for that step's rollout. */
export interface Sequel {
  rollout: string;
  /** Its id. */
  step: string;
  /** No state may change: the step's span has been sent. */
  amend(step: LeafStep): LeafStep;
  warning?: string;
  log?: { attempt: number; text: string };
}

/** Whether work of an ended rollout may still run in the stage. */
export function awaitsWork({ cleanUps }: StageMemory): boolean {
  return cleanUps.some(({ action }) => action === 'await');
}

/** What each piece of that work is called. Undefined if there is none. */
export function nameAwaited({ cleanUps }: StageMemory): string[] | undefined {
  const names = cleanUps
    .filter(({ action }) => action === 'await')
    .map(({ subject, kind }) => subject ?? kind);
  return names.length > 0 ? names : undefined;
}

/** The stage's memory after an abort, which alone stops work that was left to finish: that of earlier rollouts too. */
export function stopWork(memory: StageMemory): StageMemory {
  return {
    ...memory,
    cleanUps: memory.cleanUps.map(each =>
      each.action === 'await' ? { ...each, action: 'stop' } : each,
    ),
  };
}

/** Why a rollout cannot start yet, or undefined if no work of an earlier one is left to finish. */
export function describeAwaited(cleanUps: CleanUp[]): string | undefined {
  const awaited = cleanUps.filter(({ action }) => action === 'await');
  if (awaited.length === 0) return undefined;
  const named = awaited
    .slice(0, NAMED)
    .map(({ subject, progress }) =>
      progress ? `${subject} (${progress})` : subject,
    );
  const more = awaited.length - named.length;
  const list = named.join(', ') + (more > 0 ? ` and ${more} more` : '');
  return `Waiting for ${list} to end. To stop ${awaited.length === 1 ? 'it' : 'them'}, abort this rollout and retry`;
}

/** An ended rollout's steps, with what happened afterwards. */
export function withSequel(
  root: GroupStep,
  { step: id, amend, warning }: Sequel,
): GroupStep {
  return {
    ...mapSteps(root, step =>
      step.id === id && !isGroup(step) ? amend(step) : step,
    ),
    warnings: warning ? [...(root.warnings ?? []), warning] : root.warnings,
  };
}
