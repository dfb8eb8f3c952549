import type { Problem } from '@throughline/backstage-plugin-common';
import {
  containersOf,
  imagesOfObject,
  objectsOf,
  type Manifest,
} from '@throughline/backstage-plugin-spec';
import type { Sealer } from '../../../database/sealing/Sealer';
import type { App } from '../../../model/apps';
import type { HostUse } from '../../../model/hosts/types';
import { usesOf } from '../../../model/hosts/usesOf';
import { handOverProblems } from '../../../model/manifests/handOver';
import { mainContainerOf } from '../../../model/releases/containers';
import type { Contents } from '../../../model/releases/inputs';
import type { Snapshot } from '../../../model/releases/types';
import { digest } from '../../../runtime/digest';
import type { RenderedManifests } from '../../rendering/ManifestRenderer';
import { isError } from '../../rendering/stageProblems';
import type { NamedImages } from '../images/namedImages';
import { forEachStage, type Rehearsal } from './forEachStage';
import type { ManifestServices } from './types';

/** What a release's Manifests gave in each stage, with the images that it was expected to have. */
export interface RehearsedManifests {
  contents: Contents;
  /** Of those images. */
  imagesDigest: string;
  errors: Problem[];
  hosts: Record<string, HostUse[]>;
  /** By workload, its image in the stages where that differs from the release's. */
  stageImages: Map<string, Record<string, string>>;
  /** In any stage. */
  images: NamedImages;
}

/** Another release, a rejection or a rollback came between a rehearsal and its transaction. */
export class ImagesChanged extends Error {}

/** Renders a release for each stage with its own images, and holds it against the operator's bounds. */
export async function rehearseManifests(
  services: ManifestServices,
  app: App,
  snapshot: Snapshot,
  rehearsal: Rehearsal,
): Promise<RehearsedManifests> {
  const hosts: RehearsedManifests['hosts'] = {};
  const stageImages: RehearsedManifests['stageImages'] = new Map();
  const named: NamedImages[] = [];
  const { definition } = snapshot;
  const problems = await forEachStage(
    services,
    app,
    definition,
    async (place, next) => {
      if (next)
        services.manifestRenderer.lookAhead(next, { snapshot }, rehearsal);
      const rendered = await services.manifestRenderer.attempt(
        { ...place, snapshot },
        { rehearsal },
      );
      const found = rendered.flatMap(each => each.problems);
      if (found.some(isError)) return found;
      for (const { object } of rendered.flatMap(objectsOf))
        named.push(imagesOfObject(object));
      const uses = usesOf(rendered.flatMap(({ others }) => others));
      if (uses.length > 0) hosts[place.stage] = uses;
      for (const { name, object } of rendered.flatMap(each => each.workloads)) {
        const image = otherImageOf(snapshot, name, object);
        if (image)
          stageImages.set(name, {
            ...stageImages.get(name),
            [place.stage]: image,
          });
      }
      if (!place.target.traits.ownsObjects)
        return rendered.flatMap(each => handOverProblems(place.stage, each));
      return refuseUnsealed(services.store.sealer, rendered);
    },
  );
  return {
    contents: rehearsal.contents,
    imagesDigest: imagesDigestOf(snapshot),
    errors: problems.filter(isError),
    hosts,
    stageImages,
    images: {
      containers: [...new Set(named.flatMap(each => each.containers))],
      fields: [...new Set(named.flatMap(each => each.fields))],
    },
  };
}

/** Adds what only the rehearsal knows. Throws `ImagesChanged` if that was of other images. */
export function asRehearsed(
  snapshot: Snapshot,
  rehearsed: RehearsedManifests | undefined,
): Snapshot {
  if (!snapshot.definition.manifests) return snapshot;
  if (rehearsed?.imagesDigest !== imagesDigestOf(snapshot))
    throw new ImagesChanged();
  const { hosts, stageImages } = rehearsed;
  return {
    ...snapshot,
    workloads: snapshot.workloads.map(version => ({
      ...version,
      stageImages: stageImages.get(version.name),
    })),
    manifestHosts: Object.keys(hosts).length > 0 ? hosts : undefined,
  };
}

function imagesDigestOf({ workloads }: Snapshot): string {
  return digest(
    workloads.flatMap(({ name, supplied }) =>
      supplied ? { name, supplied } : [],
    ),
  );
}

/** Undefined if the object has the release's image for the workload. */
function otherImageOf(
  { definition, workloads }: Snapshot,
  name: string,
  object: Manifest,
): string | undefined {
  const version = workloads.find(each => each.name === name);
  const defined = definition.workloads.find(each => each.name === name);
  const containers = containersOf(object, ['containers']);
  if (!defined || containers.some(({ image }) => image === version?.image))
    return undefined;
  const main = mainContainerOf(defined)?.name;
  const { image } =
    containers.find(each => each.name === main) ?? containers[0];
  return typeof image === 'string' ? image : undefined;
}

function refuseUnsealed(
  { problem }: Sealer,
  rendered: RenderedManifests[],
): Problem[] {
  if (!problem) return [];
  return rendered
    .flatMap(objectsOf)
    .filter(
      ({ object: { kind, data, stringData } }) =>
        kind === 'Secret' &&
        [data, stringData].some(values =>
          Object.values(values ?? {}).some(Boolean),
        ),
    )
    .map(({ object, origin }) => ({
      ...origin,
      severity: 'error',
      message: `Secret ${object.metadata.name} has values. ${problem.message}`,
      fix: problem.fix,
    }));
}
