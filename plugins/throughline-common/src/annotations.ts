/** On an entity: the folder, or the files, that hold the app's specs and context. */
export const ANNOTATION_SOURCE = 'throughline.dev/source';

/** On an entity: the app's name, where it is not the entity's. */
export const ANNOTATION_APP = 'throughline.dev/app';

/** On an object that others made: the `app:stage` pairs, comma-separated, that may change it. */
export const ANNOTATION_AUTHORIZED_STAGE = 'throughline.dev/authorized-stage';

/**
 * On the objects of a Helm release that is adopted, beside their consent: the revision that Helm last deployed. The chart
 * then counts as installed, so its install hooks never run, and it is first rendered as Helm rendered that revision.
 * The objects that the release's hooks have left need consent too, or no hook of their names can run.
 */
export const ANNOTATION_HELM_REVISION = 'throughline.dev/helm-revision';

/** On a namespace that a decommissioned app left, with the value that the refusal gives: the next app of that name may have it. */
export const ANNOTATION_HANDED_OVER = 'throughline.dev/handed-over';

/** On any of a stage's objects, with any value but "false": pauses the stage. The value may say why. It also works as a label. */
export const ANNOTATION_PAUSED = 'throughline.dev/paused';

/** On a workload's object, as "true": an autoscaler may scale it to 0, so that does not make it degraded. */
export const ANNOTATION_SCALES_TO_ZERO = 'throughline.dev/scales-to-zero';

/** `external` on a Deployment whose spec leaves the replica count to an outside autoscaler. */
export const ANNOTATION_AUTOSCALER = 'throughline.dev/autoscaler';

/** On a deployed object: the entity that it came from. On a discovered workload or a FIAAS Application: the entity that may have its app. */
export const ANNOTATION_ENTITY = 'throughline.dev/entity';

/** On a deployed object: the spec file that it came from. */
export const ANNOTATION_SOURCE_FILE = 'throughline.dev/source-file';

/** On a deployed object: the release that last changed it. */
export const ANNOTATION_RELEASE = 'throughline.dev/release';

/** On a deployed object or a task's Job: the rollout that last wrote it. */
export const ANNOTATION_ROLLOUT = 'throughline.dev/rollout';

/** On a workload that others deploy, followed by an artifact's name: the version of that artifact which it was deployed with. */
export const ANNOTATION_ARTIFACT_PREFIX = 'artifact.throughline.dev/';

/** On a workload that others deploy: the commit of the stage's repo that was last applied. */
export const ANNOTATION_APPLIED_COMMIT = 'throughline.dev/applied-commit';

/** On an entity that points at an app: the one workload that the entity stands for. */
export const ANNOTATION_WORKLOAD = 'throughline.dev/workload';

/** On a namespace, with the value `enabled`: new pods there wait for their pre-checks. */
export const LABEL_GATE = 'throughline.dev/gate';

/** On a pod, for as long as it has the scheduling gate. */
export const LABEL_HELD = 'throughline.dev/held';

export const LABEL_APP = 'throughline.dev/app';
export const LABEL_STAGE = 'throughline.dev/stage';
export const LABEL_WORKLOAD = 'throughline.dev/workload';
/** On an object of Manifests that is no workload: with `ignore`, it is healthy whenever it exists. */
export const ANNOTATION_HEALTH = 'throughline.dev/health';
/** On an object of a chart, an overlay or plain manifests: the name of its Manifests. */
export const LABEL_MANIFESTS = 'throughline.dev/manifests';
/** On a Deployment's pods, `stable` or `canary`. A canary's other objects have it too. */
export const LABEL_TRACK = 'throughline.dev/track';
export const LABEL_TASK = 'throughline.dev/task';
/** On what a chart's hook has created: the name of the chart's Manifests. */
export const LABEL_HOOK = 'throughline.dev/hook';

/** The part of a catalog entity that decides which app it is. */
export interface AnnotatedEntity {
  kind: string;
  metadata: { name: string; annotations?: Record<string, string> };
}

/** The name of the app that an entity is, or points at. Undefined if it is no app. */
export function getAppName(entity: AnnotatedEntity): string | undefined {
  if (!['component', 'system'].includes(entity.kind.toLowerCase()))
    return undefined;
  const annotations = entity.metadata.annotations ?? {};
  const named = annotations[ANNOTATION_APP]?.trim();
  if (named) return named;
  return ANNOTATION_SOURCE in annotations ? entity.metadata.name : undefined;
}

/** The topic on which the catalog module tells the backend of new and edited entities, as `{ apps: string[] }`. */
export const CATALOG_TOPIC = 'throughline.catalog';
