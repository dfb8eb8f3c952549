import { isError } from '@backstage/errors';

/** PostgreSQL's SQLSTATE codes and classes, and SQLite's result codes. */
const CODES = [
  '08', // The connection failed.
  '25006', // A failover has left this server read-only.
  '25P03', // The transaction was idle for too long.
  '28', // The password has been rotated.
  '40', // A deadlock, or a conflict between transactions.
  '53', // No disk space, memory or connections are left.
  '55P03', // A lock was not given in time.
  '57', // The server is stopping or starting, or has cancelled the query.
  '58', // An I/O error.
  'SQLITE_BUSY',
  'SQLITE_FULL',
  'SQLITE_IOERR',
  'SQLITE_LOCKED',
];

/** What pg, Knex and its pool say without a code. Knex puts the statement in front. */
const ENDINGS = [
  'Client has encountered a connection error and is not queryable',
  'Client was closed and is not queryable',
  'Connection terminated',
  'Connection terminated due to connection timeout',
  'Connection terminated unexpectedly',
  'Query read timeout',
  'Unable to acquire a connection',
  'timeout expired',
];

/** The database is away or overloaded, and the same statement may work later. */
export function isDatabaseOutage(error: unknown): boolean {
  if (!isError(error)) return false;
  const { name, code, message } = error;
  return (
    name === 'KnexTimeoutError' ||
    (typeof code === 'string' && CODES.some(one => code.startsWith(one))) ||
    // The pool says so to those who wait for a connection while it closes.
    message === 'aborted' ||
    ENDINGS.some(ending => message.endsWith(ending))
  );
}
