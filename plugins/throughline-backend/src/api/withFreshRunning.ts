import type { RunningTracker } from '../reporting/running/RunningTracker';
import type { Listing, Operation } from './routes';

/** The operations that show, or decide by, what one app runs. */
const READERS = [
  'getStatus',
  'getHealth',
  'getDiff',
  'getChanges',
  'findCommit',
  'listReleases',
  'listRollouts',
  'listEdits',
  'listObjects',
  'rollBack',
  'retry',
];

/** The background keeps `store.running` a second or more behind the watches, so these catch it up first. */
export function withFreshRunning(
  operations: Record<string, Operation | Listing>,
  running: Pick<RunningTracker, 'refresh'>,
): Record<string, Operation | Listing> {
  const fresh = (operation: Operation): Operation => ({
    ...operation,
    async handle(call) {
      await running.refresh(call.app.name);
      return operation.handle(call);
    },
  });
  return Object.fromEntries(
    Object.entries(operations).map(([id, operation]) => [
      id,
      READERS.includes(id) && 'handle' in operation
        ? fresh(operation)
        : operation,
    ]),
  );
}
