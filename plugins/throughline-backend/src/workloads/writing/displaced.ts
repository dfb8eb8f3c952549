import type { Manifest } from '@throughline/backstage-plugin-spec';
import type { StageEvent } from '../../database/EventTable';
import type { KubernetesError } from '../../model/errors/KubernetesError';

/** Another manager's field that had to give way to ours. Never its value. */
export interface Displaced {
  path: string;
  managers: string[];
  /** `overwritten`: we set the same field. `removed`: it could not stand beside one that we set. `dropped`: we do not set it, and it was its last deployer's or a command added by hand. */
  how: 'overwritten' | 'removed' | 'dropped';
}

/** The fields that an apply was refused for changing. Empty for any other conflict. */
export function contestedFields({ status }: KubernetesError): Displaced[] {
  const managers = new Map<string, string[]>();
  for (const { reason, field, message } of status.details?.causes ?? []) {
    if (reason !== 'FieldManagerConflict' || !field) continue;
    const path = field.replace(/^\./, '');
    const manager = message?.split('"')[1] ?? 'another manager';
    managers.set(path, [...(managers.get(path) ?? []), manager]);
  }
  return [...managers].map(([path, all]) => ({
    path,
    managers: [...new Set(all)],
    how: 'overwritten',
  }));
}

/** Names every field, such as "removed spec.a (set by kubectl), which could not stand beside its fields". */
export function describeDisplaced(fields: Displaced[]): string {
  const list = (how: Displaced['how']) =>
    fields
      .filter(field => field.how === how)
      .map(({ path, managers }) => `${path} (set by ${managers.join(' and ')})`)
      .join(', ');
  const overwritten = list('overwritten');
  const removed = list('removed');
  const dropped = list('dropped');
  return [
    overwritten && `overwrote ${overwritten}`,
    removed &&
      `removed ${removed}, which could not stand beside the release's fields`,
    dropped && `removed ${dropped}, which the release does not have`,
  ]
    .filter(Boolean)
    .join(', and ');
}

/** Those that a list of drifted fields does not tell of already. The two name a list's items differently. */
export function beyond(drifted: string[], fields: Displaced[]): Displaced[] {
  const outline = (path: string) => `${path.replace(/\[[^[\]]*\]/g, '')}.`;
  const known = drifted.map(outline);
  return fields.filter(({ path, how }) => {
    const own = outline(path);
    return (
      how !== 'overwritten' ||
      !known.some(other => own.startsWith(other) || other.startsWith(own))
    );
  });
}

/** For the stage's events: what a release's write did to other managers' fields. */
export function displacementEvent(
  release: number,
  { kind, metadata }: Manifest,
  fields: Displaced[],
): Pick<StageEvent, 'kind' | 'message'> {
  return {
    kind: 'repaired',
    message: `In ${kind} ${metadata.name}, release ${release} ${describeDisplaced(fields)}`,
  };
}
