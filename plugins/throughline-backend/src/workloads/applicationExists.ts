import type { Namespace } from '../kubernetes/Namespace';

/** An object that names a deleted Application as its owner is deleted by the garbage collector at once. */
export async function applicationExists(
  namespace: Namespace,
  { name, uid }: { name: string; uid?: string },
): Promise<boolean> {
  const live = (
    await namespace.list('Application', {
      fieldSelector: `metadata.name=${name}`,
    })
  ).at(0)?.metadata;
  return (
    live !== undefined &&
    live.uid === uid &&
    live.deletionTimestamp === undefined
  );
}
