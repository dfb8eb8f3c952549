import type { Pipelines, Stage } from '../../config/Pipelines';
import { watchScopes } from '../../config/watchScopes';
import { namespaceOf } from '../../engine/promotion/targetOf';
import type { App } from '../../model/apps';
import type { Demand } from './examineRights';
import { ARGOCD_NEEDS, needsOf } from './needs';

export interface AppOnPipeline {
  app: App;
  pipeline: string;
}

/** What the stages need of each cluster: in the namespaces that they name outright, and in those that they give the apps. */
export function demandsOf(
  pipelines: Pipelines,
  apps: AppOnPipeline[],
  kubernetesEvents: boolean,
): Map<string, Demand[]> {
  const demands = new Map<string, Demand[]>();
  const add = (cluster: string, more: Demand[]) => {
    if (!demands.has(cluster)) demands.set(cluster, []);
    demands.get(cluster)?.push(...more);
  };
  const addStage = (stage: Stage, namespace?: string) =>
    add(
      stage.cluster,
      needsOf(stage, kubernetesEvents).map(need => ({ need, namespace })),
    );

  for (const stage of pipelines.allStages()) {
    const [{ namespace }] = watchScopes([stage]);
    addStage(stage, namespace);
    const { argocd } = stage;
    if (argocd)
      add(
        argocd.cluster ?? stage.cluster,
        ARGOCD_NEEDS.map(need => ({ need, namespace: argocd.namespace })),
      );
  }
  for (const { app, pipeline } of apps) {
    for (const stage of pipelines.stagesOf(pipeline, app.name) ?? []) {
      // It watches every namespace that its template could give, so one app's rights are not enough.
      if (stage.driver === 'observe') continue;
      try {
        addStage(stage, namespaceOf(app, stage));
      } catch {
        // The app's own status says why it has no namespace there.
      }
    }
  }
  return demands;
}
