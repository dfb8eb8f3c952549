import { checkLists, type KnownChecks } from '../checks/lists';
import { withContextDefaults } from '../context/appContext';
import type { ArtifactDefinition, WorkloadDefinition } from '../definition';
import type { SourceDocument } from '../documents/SourceDocument';
import { artifactDocument, workloadDocument } from '../formats/delivery';
import { SOURCE_LIMITS } from '../limits';
import { error, quote } from '../lint/finding';
import { stated } from '../values/stated';
import { readFollowedChart, readFollows } from './readFollows';

export interface ArtifactReading {
  artifact: ArtifactDefinition;
  document: SourceDocument;
}

export function readNamedWorkload(
  document: SourceDocument,
  checks: KnownChecks | undefined,
  hasManifests: boolean = false,
): WorkloadDefinition {
  const { metadata, spec = {} } = document.read(workloadDocument);
  const { image, origin, set, context = {} } = spec;
  checkLists(context, 'workload', document, checks, ['spec', 'context']);
  const [kind, name] = spec.object?.split('/') ?? [];
  if (kind === 'Job' && !hasManifests)
    document.add(
      error(
        ['spec', 'object'],
        "a Job can be a workload only among an app's own Manifests",
        'Name a Deployment, StatefulSet, DaemonSet, CronJob or Rollout.',
      ),
    );
  if (spec.containers && !hasManifests)
    document.add(
      error(
        ['spec', 'containers'],
        "only a workload of an app's own Manifests has an image for each container",
        'Move follow up to spec. For a further image, add a further Workload.',
      ),
    );
  return {
    name: metadata?.name ?? '',
    file: document.file,
    ...stated({ image }),
    context: withContextDefaults(context),
    spec: {},
    named: true,
    ...readFollows(spec, document, ['spec']),
    ...readPlacement({ origin, set }),
    ...(name && { object: { kind, name } }),
  };
}

/** An empty `kustomize` never gets here, so one that is stated has its image. */
export function readPlacement(
  fields: Partial<Record<'origin' | 'set', unknown>>,
): Pick<WorkloadDefinition, 'origin' | 'set'> {
  return stated(fields) as Pick<WorkloadDefinition, 'origin' | 'set'>;
}

export function readArtifacts(documents: SourceDocument[]): ArtifactReading[] {
  const { artifacts: limit } = SOURCE_LIMITS;
  const message = `the app has ${documents.length} artifacts, and the limit is ${limit}`;
  documents[limit]?.add(error([], message, 'Split it into several apps.'));

  const places = new Map<string, string>();
  return documents.slice(0, limit).flatMap(document => {
    const { metadata, spec = {} } = document.read(artifactDocument);
    const name = metadata?.name;
    if (!name) return [];
    const earlier = places.get(name);
    if (earlier) {
      document.add(
        error(
          ['metadata', 'name'],
          `the artifact ${quote(name)} is already defined at ${earlier}`,
          'Rename or remove one of them.',
        ),
      );
      return [];
    }
    places.set(name, document.place);
    const follow = readFollowedChart(spec.follow, document);
    return { artifact: { name, ...stated({ ...spec, follow }) }, document };
  });
}
