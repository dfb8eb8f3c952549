import type { LoggerService } from '@backstage/backend-plugin-api';
import { isError } from '@backstage/errors';
import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import { logError } from '../../runtime/logError';
import { messageOf } from '../../runtime/messageOf';
import type { StageKey } from '../stages';
import { isDatabaseOutage } from './isDatabaseOutage';
import { isRefusal, KubernetesError } from './KubernetesError';
import { ModuleFault } from './ModuleFault';
import { isNetworkError, Outage } from './Outage';
import { Overtaken } from './Overtaken';

const QUOTED_CHARACTERS = 200;

export interface Classified {
  reason: string;
  retry: boolean;
  notBefore?: number;
  /** Nothing has foreseen it. */
  internal?: true;
}

/**
 * Turns an error into a reason, and says whether it may pass. One that nothing has foreseen does not, and is logged.
 * `Overtaken` is no failure, and is thrown on.
 */
export function classify(
  error: unknown,
  { app, stage, target }: StageKey & { target: { cluster: string } },
  logger: LoggerService,
): Classified {
  if (error instanceof Overtaken) throw error;
  const known = recognize(error, target.cluster);
  if (known) return known;
  logError(logger, `An internal error in ${app}:${stage}`, error);
  return { reason: describeInternalError(error), retry: false, internal: true };
}

/** Whether it is known that trying again can help. */
export function mayPass(error: unknown): boolean {
  return error instanceof Overtaken || recognize(error, '')?.retry === true;
}

export function describeInternalError(error: unknown): string {
  const said = `${isError(error) ? `${error.name}: ` : ''}${messageOf(error)}`;
  return `internal error in Throughline (${said.slice(0, QUOTED_CHARACTERS)}). Ask the operator to report it, with the stack from the backend's log`;
}

function recognize(error: unknown, cluster: string): Classified | undefined {
  if (error instanceof ModuleFault)
    return { reason: error.message, retry: false, internal: true };
  if (error instanceof StepFailure)
    return { reason: error.message, retry: false };
  if (error instanceof StepDelay)
    return { reason: error.message, retry: true, notBefore: error.notBefore };
  if (isRefusal(error))
    return {
      reason: `cluster ${cluster} refused: ${error.message}`,
      retry: false,
    };
  if (error instanceof KubernetesError || error instanceof Outage)
    return {
      reason: `waiting for cluster ${cluster}: ${error.message}`,
      retry: true,
      notBefore: error instanceof KubernetesError ? error.notBefore : undefined,
    };
  // Not quoted: the message holds the statement.
  if (isDatabaseOutage(error))
    return { reason: 'waiting for the database', retry: true };
  if (isNetworkError(error))
    return {
      reason: `waiting for a connection: ${messageOf(error).slice(-QUOTED_CHARACTERS)}`,
      retry: true,
    };
  return undefined;
}
