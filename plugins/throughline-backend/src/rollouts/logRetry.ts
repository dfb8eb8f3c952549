import type { LoggerService } from '@backstage/backend-plugin-api';
import { KubernetesError } from '../kubernetes/KubernetesError';
import { logError } from '../logError';
import { messageOf } from '../messageOf';
import { mayPass } from './classify';
import { StepFailure } from './RolloutContext';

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
