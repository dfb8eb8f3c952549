import type { Problem } from '@throughline/backstage-plugin-common';
import {
  InputError,
  RemoteOutage,
} from '@throughline/backstage-plugin-manifests';

/** Why a registry gave no answer. An outage is a warning. Any other error is thrown again. */
export function toProblem(subject: string, error: unknown): Problem {
  if (error instanceof InputError)
    return {
      severity: 'error',
      message: `${subject}: ${error.message}.`,
      fix: error.fix,
    };
  if (!(error instanceof RemoteOutage)) throw error;
  return {
    severity: 'warning',
    message: `${subject}: ${error.message}.`,
    fix: 'If it lasts, ask the operator to check the registry. What runs is left alone.',
  };
}
