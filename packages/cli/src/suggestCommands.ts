import type { StageStatus } from '@throughline/backstage-plugin-common';
import { isObserved } from './isObserved';

/** The commands that a stage calls for, the most urgent first. `rejected`: the rejected releases. */
export function suggestCommands(
  app: string,
  stage: StageStatus,
  rejected: number[],
): string[] {
  if (isObserved(stage)) return [];
  const { name, rollout, rollback, retry, next, waiting = [] } = stage;
  const suggest = (reason: string, command: string) =>
    `${reason}: throughline ${command} ${app} ${name}`;
  const lines: string[] = [];
  if (rollback?.release !== undefined && callsForRollback(stage, rejected))
    lines.push(suggest(rollback.reason, 'rollback'));
  if (
    next.release !== undefined &&
    !waiting.some(({ release }) => release === next.release)
  ) {
    const isRetry =
      next.release === rollout?.release && next.release === retry?.release;
    lines.push(suggest(next.reason, isRetry ? 'retry' : 'promote'));
  }
  return lines;
}

/** The same cases in which Roll back is the main button on the Deployments tab. */
function callsForRollback(
  { rollout, lastSucceeded, runningRelease }: StageStatus,
  rejected: number[],
): boolean {
  if (rollout?.state === 'Aborted')
    return (
      rollout.decision?.kind === 'rollback' ||
      runningRelease !== lastSucceeded?.release
    );
  return (
    rollout?.state === 'Failed' ||
    (rollout?.state === 'Succeeded' && rejected.includes(rollout.release))
  );
}
