import { couldExpandTo } from '../../config/namespaceTemplate';
import type { Pipelines, Stage } from '../../config/Pipelines';
import type { Store } from '../../database/Store';
import type { Place } from '../../model/rollouts/types';
import { findRunners } from '../../workloads/arrival/findRunners';
import type { LiveWorkload } from '../../workloads/kinds/types';

/** The workloads that a stage deploys through Git or Argo CD. They lack its labels, but are no apps of their own. */
export async function findDelivered(
  { store, pipelines }: { store: Store; pipelines: Pipelines },
  place: Place,
  workloads: LiveWorkload[],
): Promise<Set<LiveWorkload>> {
  const delivers = (
    { driver, cluster, namespace, name }: Stage,
    app?: string,
  ) =>
    (driver === 'git' || driver === 'argocd') &&
    cluster === place.cluster &&
    couldExpandTo(namespace, { app, stage: name }, place.namespace);
  const found = new Set<LiveWorkload>();
  if (!pipelines.allStages().some(stage => delivers(stage))) return found;

  for (const { app, stage, rolloutId } of await store.stages.places(
    place.cluster,
  )) {
    if (
      !pipelines
        .allStagesOf(app)
        .some(own => own.name === stage && delivers(own, app))
    )
      continue;
    const { target, release } = await store.rollouts.get(app, rolloutId);
    if (target.namespace !== place.namespace || !(target.git ?? target.argocd))
      continue;
    const { snapshot } = await store.releases.get(app, release);
    for (const { name } of snapshot.workloads)
      for (const live of findRunners(workloads, snapshot, name))
        found.add(live);
  }
  return found;
}
