import { hash } from 'node:crypto';
import { targetKeyOf } from '../model/autoscalers';
import type { Kind, LiveObject } from '../model/objects';
import type { StageKey } from '../model/stages';
import { digest } from '../runtime/digest';
import type { Cluster } from './Cluster';

export interface StageSummary {
  /** The same only for as long as none of the objects comes, changes or goes. */
  digest: string;
  /** Those that were asked for, and any other that the stage has objects of. */
  kinds: Kind[];
  has(kind: Kind, name: string): boolean;
}

/** Whether a check reads the object. */
export type Reads = (kind: Kind, object: LiveObject) => boolean;

type Specified = LiveObject & { spec?: object };

/**
 * Sums up a stage's objects in all watches, and the autoscalers that others have pointed at them.
 * It starts the watches of `needed`, and throws while one of those is broken.
 */
export async function summariseStage(
  cluster: Cluster,
  namespace: string,
  stage: StageKey,
  needed: Kind[],
  reads: Reads,
): Promise<StageSummary> {
  for (const kind of needed) await cluster.watchOf(kind, namespace);
  const found: Array<[Kind, Specified]> = [];
  if (needed.includes('Pod'))
    for (const pod of await cluster.foundPods.ofStage(namespace, stage))
      found.push(['Pod', pod]);
  for (const kind of cluster.watchedKinds()) {
    const scope = cluster.discovery.peek(kind)?.namespaced
      ? namespace
      : undefined;
    const cache = cluster.cacheIfWatched(kind, namespace);
    for (const object of cache?.ofStage(scope, stage.app, stage.stage) ?? [])
      found.push([kind, object]);
  }
  const objects = found.filter(([kind, object]) => reads(kind, object));
  const versions: string[] = [];
  for (const [kind, object] of objects) {
    const { uid, name, resourceVersion } = object.metadata;
    versions.push(
      kind === 'HorizontalPodAutoscaler'
        ? versionOfAutoscaler(object)
        : `${uid}@${resourceVersion}`,
    );
    if (!object.spec || !('replicas' in object.spec)) continue;
    for (const other of await cluster.autoscalers.of(
      namespace,
      targetKeyOf(kind, name),
    ))
      versions.push(versionOfAutoscaler(other.object));
  }
  return {
    digest: hash('sha256', versions.sort().join(), 'base64url'),
    kinds: [...new Set([...needed, ...objects.map(([kind]) => kind)])],
    has: (kind, name) =>
      objects.some(
        ([other, { metadata }]) => other === kind && metadata.name === name,
      ),
  };
}

/** Its version changes with each measurement. */
function versionOfAutoscaler({
  metadata,
  spec,
  status,
}: Specified & { status?: { conditions?: unknown } }): string {
  return digest([
    { ...metadata, resourceVersion: null },
    spec ?? null,
    status?.conditions ?? null,
  ]);
}
