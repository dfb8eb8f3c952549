import type { Problem } from '@throughline/backstage-plugin-common';

const FIX = 'Set backend.database.connection.directory, or use PostgreSQL.';

/** What a database in memory means. It is an error unless the operator has called this a trial. */
export function explainInMemory(trial: boolean): Problem {
  const cause =
    'a restart forgets every release, and deploys each app anew with the images in its files';
  return trial
    ? {
        severity: 'warning',
        message: `This is a trial, with the database in memory: ${cause}.`,
        fix: FIX,
      }
    : {
        severity: 'error',
        message: `Throughline deploys nothing, because its database is in memory, where ${cause}.`,
        fix: `${FIX} Only to try it out, set throughline.trial to true.`,
      };
}
