import { NotImplementedError } from '@backstage/errors';
import {
  appLogsReadPermission,
  appReadPermission,
} from '@throughline/backstage-plugin-common';
import type { Operation } from './routes';

/** The operations that ask a stage's cluster, by the OpenAPI document's ids. */
export function liveOperations(): Record<string, Operation> {
  const handle = () => Promise.reject(new NotImplementedError('Not built.'));
  return {
    listEdits: { permission: appReadPermission, handle },
    getPodLogs: { permission: appLogsReadPermission, handle },
  };
}
