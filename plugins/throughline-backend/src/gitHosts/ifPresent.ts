import type { HostApi } from './HostApi';
import { unless } from './http';

/** A host also answers 404 for a repo that it hides, which must not pass for a missing branch. */
export async function ifPresent<T>(
  api: HostApi,
  statuses: number[],
  read: Promise<T>,
): Promise<T | undefined> {
  const found = await unless(statuses, read);
  if (found === undefined) await api.checkAccess();
  return found;
}
