import {
  appDecommissionPermission,
  appPromotePermission,
  appReleasePermission,
  type DecommissionRequest,
  type DecommissionResult,
  type PauseRequest,
  type ReleaseRequest,
  type ReleaseResult,
} from '@throughline/backstage-plugin-common';
import type { EngineServices } from '../engine/EngineServices';
import type { Promoter } from '../engine/promotion/Promoter';
import type { Releases } from '../engine/releases/Releases';
import { previewAdoption } from '../engine/stages/adoption';
import { decommission } from '../engine/stages/decommission';
import { pauseStage, resumeStage } from '../engine/stages/pause';
import { describeKept, keptWithVolumes } from '../model/manifests/keeping';
import type { StageRecord } from '../model/stages';
import { requestOf, stageOf } from './calls';
import { readStatus, type ReadServices } from './readStatus';
import type { Operation } from './routes';
import { releaseView } from './views';

export interface WriteServices
  extends
    ReadServices,
    Pick<
      EngineServices,
      | 'clusters'
      | 'registries'
      | 'renderer'
      | 'manifestRenderer'
      | 'logger'
      | 'wake'
    > {
  promoter: Promoter;
  releases: Releases;
}

/** What a decommission will leave, as far as the releases have said. */
function keptBy(
  records: StageRecord[],
  only: string | undefined,
): Pick<DecommissionResult, 'kept'> {
  const kept = records
    .filter(({ stage }) => stage === (only ?? stage))
    .flatMap(({ stage, memory }) =>
      [
        ...keptWithVolumes(memory.inventory).map(ref => ({
          ref,
          isWhole: ref.keep === true,
        })),
        ...(memory.kept ?? []).map(ref => ({ ref, isWhole: true })),
      ].flatMap(({ ref, isWhole }) =>
        describeKept(ref, isWhole).map(object => ({
          stage,
          cluster: ref.cluster,
          namespace: ref.namespace,
          object,
        })),
      ),
    );
  return kept.length > 0 ? { kept } : {};
}

/** The operations that cut releases and look after stages, by the OpenAPI document's ids. */
export function writeOperations(
  services: WriteServices,
): Record<string, Operation> {
  const { store, releases } = services;
  const steer = (handle: Operation['handle']): Operation => ({
    permission: appPromotePermission,
    handle,
  });

  const decommissioning: Operation = {
    permission: appDecommissionPermission,
    handle: async ({
      app,
      params,
      body,
      caller,
    }): Promise<DecommissionResult> => ({
      ...keptBy(await store.stages.ofApp(app.name), params.stage),
      stages: await decommission(services, {
        app: app.name,
        stage: params.stage,
        by: caller,
        reason: (body as DecommissionRequest | undefined)?.reason,
        keepObjects: (body as DecommissionRequest | undefined)?.keepObjects,
        skipHooks: (body as DecommissionRequest | undefined)?.skipHooks,
      }),
    }),
  };

  return {
    createRelease: {
      permission: appReleasePermission,
      async handle({ app, body, caller }): Promise<ReleaseResult> {
        const result = await releases.request(
          app,
          body as ReleaseRequest,
          caller,
        );
        const marks = result.created
          ? []
          : await store.marks.of(app.name, [result.release.id]);
        return { ...result, release: releaseView(result.release, marks) };
      },
    },

    getAdoption: steer(({ app, params, query }) =>
      previewAdoption(
        services,
        app,
        params.stage,
        query.release === undefined ? undefined : Number(query.release),
        String(query.revisions ?? ''),
      ),
    ),

    pause: steer(async call => {
      await pauseStage(
        services,
        await stageOf(services, call),
        requestOf<PauseRequest>(call),
      );
      return readStatus(services, call.app);
    }),

    resume: steer(async call => {
      await resumeStage(services, await stageOf(services, call), call.caller);
      return readStatus(services, call.app);
    }),

    decommissionStage: decommissioning,
    decommissionApp: {
      ...decommissioning,
      async handle(call) {
        // A rule such as "not prod" holds for a request that names no stage, so each stage is asked about too.
        for (const { app, stage } of await store.stages.ofApp(call.app.name))
          await call.rights.require(appDecommissionPermission, { app, stage });
        return decommissioning.handle(call);
      },
    },
  };
}
