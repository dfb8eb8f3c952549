import type { LoggerService } from '@backstage/backend-plugin-api';
import { oneLine } from './oneLine';

/** Messages quote reasons, names and other servers' errors, and Backstage's plain log format prints them as they are. */
export function oneLineLogger(logger: LoggerService): LoggerService {
  return {
    error: (message, meta) => logger.error(oneLine(message), meta),
    warn: (message, meta) => logger.warn(oneLine(message), meta),
    info: (message, meta) => logger.info(oneLine(message), meta),
    debug: (message, meta) => logger.debug(oneLine(message), meta),
    child: meta => oneLineLogger(logger.child(meta)),
  };
}
