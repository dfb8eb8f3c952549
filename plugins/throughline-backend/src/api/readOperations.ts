import { NotFoundError } from '@backstage/errors';
import {
  appLogsReadPermission,
  appReadPermission,
  type AppHealth,
  type CheckLogs,
  type ReleasePage,
  type RolloutPage,
  type StageEventPage,
  type WorkloadLogs,
} from '@throughline/backstage-plugin-common';
import { searchReleases } from '../engine/releases/searchReleases';
import type { LeafStep } from '../model/rollouts/steps';
import { isWeightStep } from '../model/canary/steps';
import { isCheck, leavesOf } from '../model/rollouts/tree';
import type { EngineServices } from '../engine/EngineServices';
import { readDiff } from './diff/readDiff';
import { historyQuery, toPage } from './paging';
import { readCurrent } from './readCurrent';
import { canaryView } from './canaryView';
import { readProgress } from './readProgress';
import { readStatus, type ReadServices } from './readStatus';
import { readTraces } from './readTraces';
import type { Call, Operation } from './routes';
import { stageHealthView } from './runningViews';
import {
  eventView,
  releaseView,
  releaseVerdictsView,
  rolloutDetailView,
  rolloutView,
} from './views';
import { firstHolder } from './where/firstHolder';
import type { WhereServices } from './where/types';

const ROLLOUTS_PER_RELEASE = 50;
const VERDICTS_PER_RELEASE = 50;
const VERDICTS_PER_PAGE = 200;

/** By the OpenAPI document's operation ids. */
export function readOperations(
  services: ReadServices &
    WhereServices &
    Pick<EngineServices, 'renderer' | 'manifestRenderer'>,
): Record<string, Operation> {
  const { store, pipelines, traceUrl } = services;
  const read = (handle: Operation['handle']): Operation => ({
    permission: appReadPermission,
    handle,
  });
  const readLogs = (handle: Operation['handle']): Operation => ({
    permission: appLogsReadPermission,
    stageOf: params => store.rollouts.stageOf(params.app, params.rollout),
    handle,
  });
  const rolloutOf = ({ app, params }: Call) =>
    store.rollouts.get(app.name, params.rollout);
  const logsOf = async (
    call: Call,
    what: string,
    matches: (step: LeafStep) => boolean,
  ) => {
    const { id, root } = await rolloutOf(call);
    const step = leavesOf(root).find(matches);
    if (!step) throw new NotFoundError(`Rollout ${id} has no ${what}.`);
    return store.traces.logsOf(id, step.id);
  };

  return {
    getStatus: read(({ app }) => readStatus(services, app)),

    getRelease: read(async ({ app, params }) =>
      readProgress(
        services,
        app,
        await store.releases.get(app.name, Number(params.release)),
      ),
    ),

    getDiff: read(async ({ app, query, rights }) => {
      const mayReadLogs = await rights.judge(appLogsReadPermission);
      // A spec holds the variables of every stage, whichever one is compared.
      const answers = pipelines
        .allStagesOf(app.name)
        .filter(({ pipeline }) => pipeline === (app.pipeline ?? pipeline))
        .map(({ name }) => mayReadLogs(app, name));
      return readDiff(services, app, query, {
        showEnv: answers.length > 0 ? answers.every(Boolean) : mayReadLogs(app),
      });
    }),
    getHealth: read(async ({ app }): Promise<AppHealth> => ({
      stages: (await store.running.ofApps([app.name])).map(stageHealthView),
    })),

    listReleases: read(async (call): Promise<ReleasePage> => {
      const {
        filter: { app },
        limit,
        before,
      } = historyQuery(call);
      const text = String(call.query.q ?? '');
      const found = await searchReleases(
        store,
        app,
        text,
        limit + 1,
        before,
        await firstHolder(services, call.app, text),
      );
      const { items, nextCursor } = toPage(found, limit, ({ id }) => id);
      const marks = await store.marks.of(
        app,
        items.map(({ id }) => id),
      );
      const current = await readCurrent(store, app);
      const entries: ReleasePage['items'] = [];
      for (const release of items) {
        const rollouts = await store.rollouts.list(
          { app, release: release.id },
          ROLLOUTS_PER_RELEASE,
        );
        const verdicts = await store.verdicts.list(
          app,
          { release: release.id },
          VERDICTS_PER_RELEASE,
        );
        entries.push({
          release: releaseView(release, marks),
          rollouts: rollouts.reverse().map(rollout => ({
            ...rolloutView(rollout, release, traceUrl),
            current: current.get(rollout.id),
          })),
          verdicts: releaseVerdictsView(verdicts.reverse()),
        });
      }
      return { items: entries, nextCursor };
    }),

    listRollouts: read(async (call): Promise<RolloutPage> => {
      const { filter, limit, before } = historyQuery(call);
      const { items, nextCursor } = toPage(
        await store.rollouts.list(filter, limit + 1, before),
        limit,
        rollout => rollout.sequence,
      );
      const releases = await store.releases.getMany(
        filter.app,
        items.map(rollout => rollout.release),
      );
      const current = await readCurrent(store, filter.app);
      // The page before ended at the rollout that the cursor names.
      const [above] =
        before === undefined
          ? []
          : await store.rollouts.list(filter, 1, before + 1);
      const verdicts = await store.verdicts.list(
        filter.app,
        {
          since: nextCursor ? items.at(-1)?.createdAt : undefined,
          until: above?.createdAt,
        },
        VERDICTS_PER_PAGE,
      );
      return {
        items: items.flatMap(rollout =>
          releases
            .filter(({ id }) => id === rollout.release)
            .map(release => ({
              ...rolloutView(rollout, release, traceUrl),
              current: current.get(rollout.id),
            })),
        ),
        verdicts: releaseVerdictsView(verdicts),
        nextCursor,
      };
    }),

    listEvents: read(async (call): Promise<StageEventPage> => {
      const { filter, limit, before } = historyQuery(call);
      const { items, nextCursor } = toPage(
        await store.events.list(filter, limit + 1, before),
        limit,
        event => event.id,
      );
      return { items: items.map(eventView), nextCursor };
    }),

    getRollout: read(async call => {
      const rollout = await rolloutOf(call);
      const detail = rolloutDetailView(
        rollout,
        await store.releases.get(rollout.app, rollout.release),
        await store.marks.of(rollout.app, [rollout.release]),
        traceUrl,
      );
      return {
        ...detail,
        canary:
          rollout.plan?.canary &&
          canaryView(rollout, (await store.stages.find(rollout))?.memory),
      };
    }),

    getTrace: read(async call => readTraces(services, await rolloutOf(call))),

    getCheckLogs: readLogs(async (call): Promise<CheckLogs> => {
      const { check } = call.params;
      return {
        attempts: await logsOf(
          call,
          `check "${check}"`,
          step => isCheck(step) && step.id === check,
        ),
      };
    }),

    getWorkloadLogs: readLogs(async (call): Promise<WorkloadLogs> => {
      const { workload } = call.params;
      const logs = await logsOf(call, `workload "${workload}"`, step =>
        isWeightStep(step)
          ? step.diagnosed?.workload === workload
          : !isCheck(step) && step.workload === workload,
      );
      return { text: logs.at(0)?.text };
    }),
  };
}
