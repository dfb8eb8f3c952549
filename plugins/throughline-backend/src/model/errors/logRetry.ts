import type { LoggerService } from '@backstage/backend-plugin-api';
import { StepFailure } from '@throughline/backstage-plugin-node';
import { logError } from '../../runtime/logError';
import { messageOf } from '../../runtime/messageOf';
import { mayPass } from './classify';
import { KubernetesError } from './KubernetesError';

/** Logs the error of work that will be repeated. One that nothing has foreseen is always an error, with its stack. */
export function logRetry(
  logger: LoggerService,
  level: 'debug' | 'warn' | 'error',
  what: string,
  error: unknown,
): void {
  if (
    mayPass(error) ||
    error instanceof KubernetesError ||
    error instanceof StepFailure
  )
    logger[level](`${what}: ${messageOf(error)}`);
  else logError(logger, what, error);
}
