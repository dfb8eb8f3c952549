import type {
  LoggerService,
  SchedulerService,
} from '@backstage/backend-plugin-api';
import { logError } from './logError';

export type Every = (
  id: string,
  milliseconds: number,
  fn: () => Promise<void>,
) => Promise<void>;

/** Tasks that are local to each process: a global one stays locked after a crash, and each is safe to run side by side. */
export function localTasks(
  scheduler: SchedulerService,
  logger: LoggerService,
): Every {
  return (id, milliseconds, fn) =>
    scheduler.scheduleTask({
      id,
      // The scheduler drops a local task's errors.
      fn: () =>
        fn().catch(error => logError(logger, `The task ${id} failed`, error)),
      scope: 'local',
      frequency: { milliseconds },
      timeout: { minutes: 5 },
    });
}
