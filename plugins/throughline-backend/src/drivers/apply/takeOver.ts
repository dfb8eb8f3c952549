import type { Manifest } from '@throughline/backstage-plugin-spec';
import type { Kind, LiveObject } from '../../kubernetes/kinds';
import { hasCode, isRefusal } from '../../kubernetes/KubernetesError';
import { preconditionOf, type Namespace } from '../../kubernetes/Namespace';
import { hasOtherDeployers, withDeployersFields } from './ownership';

/** Applies an object that is the stage's own, or absent. What others added stays, unless it is in the way. */
export async function applyOver(
  namespace: Namespace,
  kind: Kind,
  wanted: Manifest,
  live: LiveObject | undefined,
): Promise<LiveObject> {
  try {
    return await namespace.apply(kind, wanted, live);
  } catch (error) {
    if (!live || !hasCode(error, 422)) throw error;
    // Someone's edit may be what cannot stand beside our fields: a second type of probe, or a port of the same name.
    const managedFields = await managersOf(namespace, kind, live);
    if (!hasOtherDeployers(managedFields)) throw error;
    return takeOver(namespace, kind, wanted, {
      metadata: { ...live.metadata, managedFields },
    });
  }
}

/** Applies an object in place of all that other deployers have put in it. If that would be refused, they keep their fields. */
export async function takeOver(
  namespace: Namespace,
  kind: Kind,
  wanted: Manifest,
  seen: LiveObject,
): Promise<LiveObject> {
  const { name, ownerReferences } = seen.metadata;
  await assertAcceptable(namespace, kind, wanted, seen);
  const managedFields = await managersOf(namespace, kind, seen);
  // If the object has changed since it consented, the patch conflicts.
  const taken = await namespace.mergePatch(kind, name, {
    metadata: {
      ...preconditionOf(seen),
      managedFields: withDeployersFields(managedFields, wanted.apiVersion),
      // Its old owner could otherwise take it along when it is deleted.
      ownerReferences: ownerReferences?.filter(({ uid }) =>
        wanted.metadata.ownerReferences?.some(owner => owner.uid === uid),
      ),
    },
  });
  return namespace.apply(kind, wanted, taken);
}

/** A takeover cannot be undone safely, so it is not begun if the server refuses the object both with and without what others set. */
async function assertAcceptable(
  namespace: Namespace,
  kind: Kind,
  wanted: Manifest,
  seen: LiveObject,
): Promise<void> {
  const { apiVersion: _version, kind: _kind, metadata, ...body } = wanted;
  try {
    await namespace.rehearseReplace(kind, metadata.name, {
      '/metadata/labels': { ...seen.metadata.labels, ...metadata.labels },
      '/metadata/annotations': {
        ...seen.metadata.annotations,
        ...metadata.annotations,
      },
      ...Object.fromEntries(
        Object.entries(body)
          .filter(([, value]) => value !== undefined)
          .map(([key, value]) => [`/${key}`, value]),
      ),
    });
  } catch (error) {
    if (!isRefusal(error)) throw error;
    await namespace.rehearseApply(kind, wanted, seen);
  }
}

/** The cache keeps no field managers. */
async function managersOf(
  namespace: Namespace,
  kind: Kind,
  { metadata }: LiveObject,
): Promise<NonNullable<LiveObject['metadata']['managedFields']>> {
  return (
    metadata.managedFields ??
    (await namespace.get(kind, metadata.name))?.metadata.managedFields ??
    []
  );
}
