import { ConflictError } from '@backstage/errors';
import { ROOT_CONTEXT } from '@opentelemetry/api';
import {
  ANNOTATION_TRACEPARENT,
  ANNOTATION_TRACESTATE,
  extractContext,
  formatProblem,
  injectContext,
  type Carrier,
} from '@throughline/backstage-plugin-common';
import {
  parseApplication,
  type AppDefinition,
  type FiaasOrigin,
} from '@throughline/backstage-plugin-spec';
import type { Pipelines } from '../../config/Pipelines';
import type { EngineServices } from '../../engine/EngineServices';
import { startRollout } from '../../engine/promotion/startRollout';
import { namespaceOf } from '../../engine/promotion/targetOf';
import type { App } from '../../model/apps';
import { FIAAS_API_VERSION, type Application } from '../../model/fiaas';
import type { Stage } from '../../model/pipelines';
import { removalsBetween } from '../../model/releases/removals';
import type { Release, Snapshot } from '../../model/releases/types';
import { digest } from '../../runtime/digest';
import { messageOf } from '../../runtime/messageOf';
import {
  unclaimedApp,
  withoutEntity,
  type CatalogApps,
} from '../catalog/CatalogApps';
import { judgeEntity } from '../catalog/judgeEntity';
import { sameVersionsUpstream } from '../sameVersionsUpstream';

export interface IntakeServices extends Pick<
  EngineServices,
  'store' | 'clusters' | 'registries' | 'clock' | 'logger' | 'wake'
> {
  pipelines: Pipelines;
  apps: CatalogApps;
}

function formOf({ spec, metadata }: Application): string {
  return digest([
    spec ?? null,
    metadata.labels?.['fiaas/deployment_id'] ?? null,
  ]);
}

/** Cuts a release of an Application's present form and puts it in its stage, unless that has been done. */
export async function takeApplication(
  services: IntakeServices,
  cluster: string,
  application: Application,
): Promise<void> {
  const { store, clock, logger, wake } = services;
  const { uid, name, namespace, generation } = application.metadata;
  const form = formOf(application);
  const [last] = await store.fiaas.of(uid);
  if (last?.digest === form) return;
  // This replica's watch may lag behind another's, and its form be an older one. The watch will bring the present one.
  const [live] = await services.clusters
    .namespace({ cluster, namespace })
    .list('Application', { fieldSelector: `metadata.name=${name}` });
  if (live?.metadata.uid !== uid || formOf(live) !== form) return;

  // A list's items come without their kind.
  const resource = {
    ...application,
    apiVersion: FIAAS_API_VERSION,
    kind: 'Application',
  };
  const appName = parseApplication(resource).app ?? name;
  // An app needs no entity, or stopping the daemon would stop every pipeline whose app is not in the catalog.
  const app: App = (await services.apps.find(appName)) ?? unclaimedApp(appName);
  const pipeline =
    app.pipeline ??
    (await store.releases.newestDeployable(app.name))?.snapshot.definition
      .context.pipeline;
  const stage = findStage(services, app, { cluster, namespace, pipeline });
  if (!stage) return;
  // Again, since what is allowed depends on the stage.
  const { definition, origin, problems } = parseApplication(resource, {
    stage: stage.name,
    platform: stage.platform,
  });
  const errors = problems
    .filter(({ severity }) => severity === 'error')
    .map(formatProblem);
  // Taking it would move the app out of its pipeline, and hide the stages that it runs in.
  if (
    pipeline !== undefined &&
    pipeline !== stage.pipeline &&
    services.pipelines.stagesOf(pipeline, app.name)
  ) {
    errors.push(
      `The app ${app.name} uses pipeline ${pipeline}, which takes no Applications from ${namespace}. Rename this app, or release it through that pipeline.`,
    );
  }
  const key = { app: app.name, stage: stage.name };
  const current = await store.rollouts.newest(key);
  // Asked once for a stage: a pipeline that replaces the Application would drop the annotation.
  const verdict = current
    ? undefined
    : await judgeEntity(store, app, stage, [application]);
  if (verdict?.kind === 'refused')
    errors.push(`${verdict.reason}. Then deploy again.`);
  if (current && definition) {
    const { snapshot } = await store.releases.get(app.name, current.release);
    const lost = removalsBetween(app.name, snapshot.definition, definition)
      .filter(({ kind }) => kind === 'workload')
      .map(removal => removal.name);
    if (lost.length > 0)
      errors.push(
        `It would remove the workloads ${lost.join(', ')}, which ${app.name} has in ${stage.name}. Rename this app, or first remove them in its source.`,
      );
  }
  if (errors.length > 0)
    logger.warn(
      `Application ${name} in ${namespace} is refused:\n${errors.join('\n')}`,
    );
  // With no deployment id there is no status to write.
  if (!origin) return;

  const deployment = {
    digest: form,
    generation,
    app: app.name,
    stage: stage.name,
    origin,
    errors,
  };
  const sequence = (last?.sequence ?? 0) + 1;
  if (!definition || errors.length > 0) {
    await store.fiaas.add(uid, sequence, deployment);
    return;
  }

  const { started } = await store.transaction(async transaction => {
    await transaction.apps.claim(app.name, app.entity);
    const locked = await transaction.apps.lock(app.name);
    if (locked.entity.ref !== app.entity.ref)
      throw new ConflictError(`The entity of ${app.name} has just changed.`);
    const update = {
      life: locked.life === 'decommissioned' ? 'active' : locked.life,
      ...(verdict?.kind === 'yields' && withoutEntity(locked)),
    } as const;
    // Also outdates any read of a source that is in flight.
    await transaction.apps.update(locked, update);
    await transaction.apps.setPipeline(app.name, stage.pipeline);
    const release: Release = {
      app: app.name,
      id: await transaction.releases.nextId(app.name),
      createdAt: clock.now(),
      cause: 'application',
      snapshot: snapshotOf(application, definition, stage, origin),
    };
    await transaction.fiaas.add(uid, sequence, {
      ...deployment,
      release: release.id,
    });
    await transaction.releases.insert(release);
    return startRollout(
      { ...services, store: transaction },
      {
        app: { ...locked, ...update },
        stage,
        release,
        promotedFrom: await sameVersionsUpstream(
          transaction,
          app.name,
          release.snapshot,
          stage.after,
        ),
        promotedBy: `Application ${name}`,
      },
    );
  });
  wake([started]);
}

/** The app's own pipeline is preferred, then the default one. */
function findStage(
  { pipelines, logger }: IntakeServices,
  app: App,
  {
    cluster,
    namespace,
    pipeline: own,
  }: { cluster: string; namespace: string; pipeline?: string },
): Stage | undefined {
  const matching = pipelines.allStagesOf(app.name).filter(stage => {
    try {
      return (
        stage.fiaasApplications &&
        stage.cluster === cluster &&
        namespaceOf(app, stage) === namespace
      );
    } catch (error) {
      logger.debug(messageOf(error));
      return false;
    }
  });
  return (
    matching.find(({ pipeline }) => pipeline === own) ??
    matching.find(({ pipeline }) => pipeline === 'default') ??
    matching.at(0)
  );
}

function snapshotOf(
  application: Application,
  definition: AppDefinition,
  stage: Stage,
  origin: FiaasOrigin,
): Snapshot {
  const carrier = injectContext<Carrier>(
    extractContext(ROOT_CONTEXT, application),
    {},
  ).metadata?.annotations;
  return {
    definition: {
      ...definition,
      context: { ...definition.context, pipeline: stage.pipeline },
    },
    workloads: definition.workloads.map(({ name, image = '' }) => ({
      name,
      image,
    })),
    artifacts: {},
    metadata: { 'fiaas.deployment_id': origin.deploymentId },
    traceparent: carrier?.[ANNOTATION_TRACEPARENT],
    tracestate: carrier?.[ANNOTATION_TRACESTATE],
    application: { stage: stage.name, origin },
  };
}
