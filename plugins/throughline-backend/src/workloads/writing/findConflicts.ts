import { hasCode } from '../../model/errors/KubernetesError';
import { suspectsOf, withAdditions } from './additions';
import { omit, type FieldPath, type FieldSet } from './fieldSets';

/** Each is a request. The suspects are ordered, so a real conflict takes a few. */
const MAX_REHEARSALS = 200;

/**
 * The smallest of other managers' fields without which the server accepts ours. Empty if they are not the cause.
 * `rehearse` throws what storing an object would.
 */
export async function findConflicts<T>(
  wanted: T,
  live: unknown,
  theirs: FieldSet,
  rehearse: (object: T) => Promise<void>,
): Promise<FieldPath[]> {
  let rehearsals = 0;
  async function attempt(kept: FieldSet) {
    const { merged, additions } = withAdditions(wanted, live, kept);
    rehearsals++;
    const faults = await rehearse(merged).then(() => [], faultyFields);
    return { kept, additions, faults };
  }

  const conflicts: FieldPath[] = [];
  let current = await attempt(theirs);
  while (current.faults.length > 0) {
    const before = current;
    for (const { path } of suspectsOf(before.additions, before.faults)) {
      if (rehearsals >= MAX_REHEARSALS) break;
      const next = await attempt(omit(before.kept, path));
      if (next.faults.length >= before.faults.length) continue;
      conflicts.push(path);
      current = next;
      break;
    }
    if (current === before) return [];
  }
  // A part may have been found before the whole that holds it.
  return conflicts.filter(
    path =>
      !conflicts.some(
        outer => outer !== path && outer.every((step, i) => step === path[i]),
      ),
  );
}

/** A policy's refusal names no field. It is thrown on: what a policy forbids is no conflict with our fields. */
function faultyFields(error: unknown): string[] {
  const fields = hasCode(error, 422)
    ? (error.status.details?.causes ?? []).flatMap(({ field }) => field || [])
    : [];
  if (fields.length === 0) throw error;
  return fields;
}
