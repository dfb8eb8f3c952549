import { hasCode } from '../../model/errors/KubernetesError';

/** A watch's refusal comes wrapped in an outage. */
export function isForbidden(error: unknown): boolean {
  return (
    hasCode(error, 403) || (error instanceof Error && hasCode(error.cause, 403))
  );
}
