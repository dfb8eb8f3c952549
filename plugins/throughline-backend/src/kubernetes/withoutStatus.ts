import type { LiveObject } from '../model/objects';

/** For comparing. A list's items lack the kind and version that an event's have. */
export function withoutStatus(
  object: LiveObject | undefined,
): object | undefined {
  return (
    object && {
      ...object,
      apiVersion: null,
      kind: null,
      status: null,
      metadata: {
        ...object.metadata,
        resourceVersion: null,
        managedFields: null,
      },
    }
  );
}
