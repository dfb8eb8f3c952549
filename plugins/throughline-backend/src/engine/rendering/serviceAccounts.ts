import {
  matchesPattern,
  type TaskDefinition,
} from '@throughline/backstage-plugin-spec';
import type { Settings } from '../../config/settings';

/** Why a task may not run as the service account that it names, or undefined if it may. */
export function explainForbiddenAccount(
  { serviceAccount, origin }: Pick<TaskDefinition, 'serviceAccount' | 'origin'>,
  app: string,
  { allowedServiceAccounts }: Settings['tasks'],
): string | undefined {
  if (!serviceAccount || origin === 'shared') return undefined;
  const allowed = allowedServiceAccounts.some(pattern =>
    matchesPattern(
      pattern.replace(/\{\{\s*app\s*\}\}/g, app),
      serviceAccount.name,
    ),
  );
  return allowed
    ? undefined
    : `it may not run as service account ${serviceAccount.name}. Ask the operator to add that to throughline.tasks.allowedServiceAccounts`;
}
