import { expandNamespace } from '../../config/namespaceTemplate';
import type { Stage } from '../../config/Pipelines';
import type { TemplateValues } from '../../config/template';
import { argoTargetOf } from '../../drivers/argocd/argoTargetOf';
import { gitTargetOf } from '../../drivers/git/gitTargetOf';
import type { App } from '../../model/apps';
import type { Target } from '../../model/rollouts/types';

/** Throws if the stage's template gives this app no valid namespace. */
export function namespaceOf(app: App, stage: Stage): string {
  return expandNamespace(stage.namespace, templateValuesOf(app, stage));
}

/** Throws if one of the stage's templates does not fit this app. */
export function targetOf(app: App, stage: Stage): Target {
  const values = templateValuesOf(app, stage);
  return {
    ...unplacedTargetOf(app, stage),
    namespace: namespaceOf(app, stage),
    git: stage.git && gitTargetOf(stage.git, values),
    argocd: stage.argocd && argoTargetOf(stage.argocd, stage.cluster, values),
    releasePullRequest: stage.releasePullRequest,
  };
}

/** With nothing that a template gives: all that a rollout has which failed over one. */
export function unplacedTargetOf(app: App, stage: Stage): Target {
  const { pipeline, driver, cluster, createNamespace, metadata, platform } =
    stage;
  const { ref, owner, tags, kubernetesId } = app.entity;
  return {
    pipeline,
    driver,
    cluster,
    namespace: '',
    createNamespace,
    metadata,
    platform,
    entity: ref === undefined ? undefined : { ref, owner, tags, kubernetesId },
  };
}

export function templateValuesOf(
  { name, entity }: App,
  stage: Stage,
): TemplateValues {
  return {
    app: name,
    stage: stage.name,
    owner: entity.owner,
    system: entity.system,
  };
}
