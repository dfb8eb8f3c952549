import type { Manifest } from '@throughline/backstage-plugin-spec';
import { preconditionOf, type Namespace } from '../../kubernetes/Namespace';
import { hasCode, KubernetesError } from '../../model/errors/KubernetesError';
import type { Kind, LiveObject } from '../../model/objects';
import { contestedFields, type Displaced } from './displaced';
import { formatPath } from './fieldSets';
import { findConflicts } from './findConflicts';
import { managersOfField, othersFields, withFieldsTaken } from './ownership';
import { rehearseWhole } from './takeOver';

/**
 * Applies an object that is the stage's own, or absent. What others have put in it stays, except for the very fields
 * that are in the way, and `record` hears of each of those.
 */
export async function applyOver(
  namespace: Namespace,
  kind: Kind,
  wanted: Manifest,
  live: LiveObject | undefined,
  record: (fields: Displaced[]) => Promise<void>,
): Promise<LiveObject> {
  try {
    return await overwrite(live);
  } catch (error) {
    if (!live || !hasCode(error, 422)) throw error;
    // Someone's edit may be what cannot stand beside our fields: a second type of probe, or a port of the same name.
    const cleared = await takeConflicts(live);
    if (!cleared) throw error;
    return overwrite(cleared);
  }

  /** Force is used only once the server has said whose fields it would change. */
  async function overwrite(seen: LiveObject | undefined): Promise<LiveObject> {
    try {
      return await namespace.apply(kind, wanted, seen, { force: false });
    } catch (error) {
      const contested = hasCode(error, 409) ? contestedFields(error) : [];
      if (contested.length === 0) throw error;
      const written = await namespace.apply(kind, wanted, seen);
      await record(contested);
      return written;
    }
  }

  /** Makes the conflicting fields ours, so that the next apply drops them. Undefined, and no write, if there are none. */
  async function takeConflicts(
    seen: LiveObject,
  ): Promise<LiveObject | undefined> {
    const { name, resourceVersion } = seen.metadata;
    // The cache keeps no field managers.
    const whole = await namespace.get(kind, name);
    if (whole?.metadata.resourceVersion !== resourceVersion)
      throw new KubernetesError(409, {
        message: `${kind} ${name} changed while it was being written`,
      });
    const { managedFields = [] } = whole.metadata;
    const conflicts = await findConflicts(
      wanted,
      whole,
      othersFields(managedFields),
      object => rehearseWhole(namespace, kind, object),
    );
    if (conflicts.length === 0) return undefined;
    const taken = await namespace.mergePatch(kind, name, {
      metadata: {
        ...preconditionOf(seen),
        managedFields: withFieldsTaken(
          managedFields,
          conflicts,
          wanted.apiVersion,
        ),
      },
    });
    // Now, since any later apply removes them, whether or not the next one gets through.
    await record(
      conflicts.map(path => ({
        path: formatPath(path),
        managers: managersOfField(managedFields, path),
        how: 'removed',
      })),
    );
    return taken;
  }
}
