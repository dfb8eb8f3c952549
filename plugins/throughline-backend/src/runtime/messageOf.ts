import { isError } from '@backstage/errors';

/** What went wrong, without the error's class name, for reasons that people read. */
export function messageOf(error: unknown): string {
  return isError(error) && error.message ? error.message : String(error);
}
