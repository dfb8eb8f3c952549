import type {
  AppStatus,
  StageHealth,
} from '@throughline/backstage-plugin-common';
import { formatActor } from '../display/format';
import { formatWaiting } from '../fleet/words';

export interface Concern {
  /** Something is broken, as against held up. */
  urgent: boolean;
  /** A stage, or the source. */
  subject: string;
  message: string;
}

/** What a person should look at, the urgent first. Waits that time alone ends are left out. */
export function needsAttention(
  { source, stages }: AppStatus,
  health: StageHealth[],
): Concern[] {
  const concerns: Concern[] = [];
  const errors = source.problems.filter(({ severity }) => severity === 'error');
  if (errors.length > 0)
    concerns.push({
      urgent: true,
      subject: 'Source',
      message:
        errors.length === 1
          ? errors[0].message
          : `${errors.length} errors. The first: ${errors[0].message}`,
    });
  for (const { name, rollout, pause, waiting = [] } of stages) {
    const add = (urgent: boolean, message: string) =>
      concerns.push({ urgent, subject: name, message });
    const live = health.find(stage => stage.name === name);
    if (rollout?.state === 'Failed' || rollout?.state === 'Aborted')
      add(true, rollout.reason);
    // After a failure, poor health is the same news again.
    else if (live?.state === 'degraded') add(true, live.reason);
    if (live?.state === 'unreachable') add(true, live.reason);
    if (pause)
      add(
        false,
        `Paused by ${formatActor(pause.by)}${pause.reason ? `: ${pause.reason}` : ''}`,
      );
    for (const awaited of ['removal', 'approval'] as const) {
      const held = waiting.find(({ waitingFor }) =>
        waitingFor.some(({ kind }) => kind === awaited),
      );
      if (held) add(false, formatWaiting(held.release, [awaited]));
    }
  }
  return concerns.sort((a, b) => Number(b.urgent) - Number(a.urgent));
}
