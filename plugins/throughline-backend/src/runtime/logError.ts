import type { LoggerService } from '@backstage/backend-plugin-api';
import { isError } from '@backstage/errors';
import { messageOf } from './messageOf';

/** Logs the stack, and none of the error's other fields: those of a failed request hold its headers. */
export function logError(
  logger: LoggerService,
  what: string,
  error: unknown,
): void {
  logger.error(
    `${what}: ${messageOf(error)}`,
    isError(error) ? { stack: error.stack } : {},
  );
}
