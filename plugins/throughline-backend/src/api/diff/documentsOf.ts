import { ConflictError } from '@backstage/errors';
import type { DocumentChange } from '@throughline/backstage-plugin-common';
import type { Manifest } from '@throughline/backstage-plugin-spec';
import { renderRelease } from '../../engine/rendering/renderRelease';
import type { Release } from '../../model/releases/types';
import type { Target } from '../../model/rollouts/types';
import { messageOf } from '../../runtime/messageOf';

/** One side of a comparison: a release, alone or in a stage. */
export interface Side {
  release: Release;
  place?: { stage: string; target: Target };
}

/** By kind, then by name. */
export type Documents = Record<DocumentChange['kind'], Map<string, object>>;

export function documentsOf({ release, place }: Side): Documents {
  const {
    context,
    matrix,
    artifacts,
    removed,
    tasks,
    evaluations = [],
    workloads,
  } = release.snapshot.definition;
  const specified = release.cause === 'discovery' ? [] : workloads;
  return {
    // Without the image, which is compared on its own.
    spec: new Map(
      specified.map(
        ({ name, spec, context: own, origin, set, object, formerNames }) => [
          name,
          stated(
            { context: stated(own), origin, set, object, formerNames },
            spec,
          ),
        ],
      ),
    ),
    context: new Map([
      [release.app, stated({ ...context, matrix, artifacts, removed })],
    ]),
    check: new Map<string, object>([
      ...tasks.map(({ name, ...task }) => [`Task/${name}`, task] as const),
      ...evaluations.map(
        ({ name, ...evaluation }) =>
          [`Evaluation/${name}`, evaluation] as const,
      ),
    ]),
    object: new Map(
      (place ? objectsOf(release, place) : []).map(object => [
        `${object.kind}/${object.metadata.name}`,
        object,
      ]),
    ),
  };
}

/** Without the empty lists and maps that parsing fills in. In a spec, an empty list means something, so that stays as written. */
function stated(parsed: object, asWritten: object = {}): object {
  const isStated = (value: unknown) =>
    typeof value === 'object'
      ? Object.keys(value ?? {}).length > 0
      : value !== undefined;
  return {
    ...asWritten,
    ...Object.fromEntries(
      Object.entries(parsed).filter(([, value]) => isStated(value)),
    ),
  };
}

function objectsOf(
  { app, id, cause, snapshot }: Release,
  { stage, target }: Required<Side>['place'],
): Manifest[] {
  if (cause === 'discovery' || !target.traits.rendersSpecs) return [];
  try {
    return renderRelease({ app, stage, target, snapshot });
  } catch (error) {
    throw new ConflictError(
      `Release ${id} cannot be rendered for ${stage}. Name no stage to compare the releases alone. ${messageOf(error)}`,
    );
  }
}
