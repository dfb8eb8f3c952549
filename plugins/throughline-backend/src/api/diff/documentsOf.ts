import { ConflictError } from '@backstage/errors';
import {
  LABEL_WORKLOAD,
  type DocumentChange,
} from '@throughline/backstage-plugin-common';
import {
  configFilesIn,
  type Attachment,
  type Manifest,
} from '@throughline/backstage-plugin-spec';
import { renderRelease } from '../../engine/rendering/renderRelease';
import type { Release } from '../../model/releases/types';
import type { PodFacts, Target } from '../../model/rollouts/types';
import { messageOf } from '../../runtime/messageOf';
import { podTemplateOf } from '../../workloads/kinds/podTemplateOf';

/** What a Manifests gives one stage. */
export interface ComparedObject {
  object: Manifest;
  hook?: boolean;
}

/** One side of a comparison: a release, alone or in a stage. */
export interface Side {
  release: Release;
  place?: { stage: string; target: Target; facts?: PodFacts };
  /** The release's objects in that place, where more is known of them than its specs tell. */
  objects?: Manifest[];
  /** What its Manifests give that place. */
  rendered?: ComparedObject[];
  /** The workloads whose own autoscaler gives way to someone else's. */
  yielded?: string[];
  /** Where the stage runs something other than that release. By workload. */
  departures?: Map<string, Departure>;
}

/** What runs in place of a release's workload. With neither field, nothing does. */
export interface Departure {
  /** The release that the workload's objects are of. */
  release?: Release;
  /** An image that no release put there. */
  handSetImage?: string;
}

/** By kind, then by name. */
export type Documents = Record<
  Exclude<DocumentChange['kind'], 'file'>,
  Map<string, object>
> & {
  /** By `WORKLOAD: PATH`. */
  file: Map<string, Attachment>;
};

export function documentsOf(side: Side): Documents {
  const documents = documentsOfRelease(side);
  const others = new Map<number, Documents>();
  for (const [workload, { release, handSetImage }] of side.departures ?? []) {
    if (handSetImage !== undefined) continue;
    const isOwn = (object: object) =>
      (object as Manifest).metadata.labels?.[LABEL_WORKLOAD] === workload;
    if (!release) {
      for (const [name, object] of documents.object)
        if (isOwn(object) && podTemplateOf(object as Manifest))
          documents.object.delete(name);
      continue;
    }
    const other =
      others.get(release.id) ??
      documentsOfRelease({ ...side, release, objects: undefined });
    others.set(release.id, other);
    const spec = other.spec.get(workload);
    if (spec) documents.spec.set(workload, spec);
    for (const name of documents.file.keys())
      if (name.startsWith(`${workload}: `)) documents.file.delete(name);
    for (const [name, file] of other.file)
      if (name.startsWith(`${workload}: `)) documents.file.set(name, file);
    for (const [name, object] of documents.object)
      if (isOwn(object)) documents.object.delete(name);
    for (const [name, object] of other.object)
      if (isOwn(object)) documents.object.set(name, object);
  }
  return documents;
}

function documentsOfRelease({
  release,
  place,
  objects,
  yielded = [],
}: Side): Documents {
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
      specified.flatMap(workload => {
        const {
          name,
          spec,
          context: own,
          follows,
          origin,
          set,
          formerNames,
          manifests,
        } = workload;
        const object = manifests ? undefined : workload.object;
        const document = stated(
          { context: stated(own), follows, origin, set, object, formerNames },
          spec,
        );
        // One of Manifests has a document only if a Workload adds to it.
        return manifests && Object.keys(document).length === 0
          ? []
          : [[name, document] as const];
      }),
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
      (objects ?? (place ? objectsOf(release, place) : []))
        .filter(
          ({ kind, metadata }) =>
            kind !== 'HorizontalPodAutoscaler' ||
            !yielded.includes(metadata.labels?.[LABEL_WORKLOAD] ?? ''),
        )
        // Its content is compared file by file.
        .filter(({ kind }) => kind !== 'ConfigMap')
        .map(object => [`${object.kind}/${object.metadata.name}`, object]),
    ),
    file: new Map(
      specified.flatMap(workload =>
        (place
          ? configFilesIn(workload, place.stage)
          : (workload.attachments ?? [])
        ).map(file => [`${workload.name}: ${file.path}`, file]),
      ),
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
  { stage, target, facts }: Required<Side>['place'],
): Manifest[] {
  if (cause === 'discovery' || !target.traits.rendersSpecs) return [];
  try {
    return renderRelease({ app, stage, target, snapshot }, facts);
  } catch (error) {
    throw new ConflictError(
      `Release ${id} cannot be rendered for ${stage}. Name no stage to compare the releases alone. ${messageOf(error)}`,
    );
  }
}
