import { useApi } from '@backstage/frontend-plugin-api';
import {
  isFinished,
  type AppStatus,
  type Check,
  type CheckLogs,
  type Lineage,
  type RolloutDetail,
  type RolloutPage,
  type RolloutState,
  type StageEdits,
  type StageEventPage,
  type StageObjects,
  type WorkloadLogs,
} from '@throughline/backstage-plugin-common';
import { throughlineApiRef } from './throughlineApiRef';
import { useLive, type Live } from './useLive';

/** The spans of a rollout's pods are added after its end, for up to this long. */
const POD_SPANS_MS = 5 * 60_000;

const RECENT_ROLLOUTS = 15;
const RECENT_EVENTS = 100;

export interface TracedRollout {
  detail: RolloutDetail;
  lineage: Lineage;
}

function anyUnfinished(rollouts: ({ state: RolloutState } | null)[]): boolean {
  return rollouts.some(rollout => rollout && !isFinished(rollout.state));
}

function anyRunning({ checks, canary }: RolloutDetail): boolean {
  return (
    canary?.progress === 'returning' ||
    checks.some(({ state }) => state === 'Running')
  );
}

/** A task's Job can outlast its rollout. Its reason and output then still change. */
function mayHaveLeftJob({ role, state }: Check): boolean {
  return role === 'task' && (state === 'Superseded' || state === 'Aborted');
}

export function useAppStatus(app: string): Live<AppStatus> {
  const api = useApi(throughlineApiRef);
  return useLive(
    ['status', app],
    signal => api.getStatus(app, { signal }),
    ({ stages }) =>
      anyUnfinished(stages.map(stage => stage.rollout)) ? 'moving' : 'quiet',
  );
}

export function useRecentRollouts(app: string): Live<RolloutPage> {
  const api = useApi(throughlineApiRef);
  return useLive(
    ['rollouts', app],
    signal => api.listRollouts(app, { limit: RECENT_ROLLOUTS }, { signal }),
    ({ items }) => (anyUnfinished(items) ? 'moving' : 'quiet'),
  );
}

export function useTracedRollout(app: string, id: string): Live<TracedRollout> {
  const api = useApi(throughlineApiRef);
  return useLive(
    ['rollout', app, id],
    async signal => {
      const [detail, lineage] = await Promise.all([
        api.getRollout(app, id, { signal }),
        api.getTrace(app, id, { signal }),
      ]);
      return { detail, lineage };
    },
    // The rollout may end between the two replies, so both must have seen the end.
    ({ detail, lineage }) => {
      if (anyUnfinished([detail.rollout, ...lineage.rollouts])) return 'moving';
      // Tasks on failure, and the removal of a canary, come after the rollout's end.
      if (anyRunning(detail)) return 'moving';
      const endedAt = Date.parse(detail.rollout.finishedAt ?? '');
      const mayGetPods = Date.now() - endedAt < POD_SPANS_MS;
      return mayGetPods || detail.checks.some(mayHaveLeftJob)
        ? 'quiet'
        : 'final';
    },
  );
}

export function useCheckLogs(
  app: string,
  rollout: string,
  check: Check,
): Live<CheckLogs> {
  const api = useApi(throughlineApiRef);
  return useLive(
    // With the state in the name, the check's end always brings one more fetch.
    ['logs', app, rollout, check.id, check.state],
    signal => api.getCheckLogs(app, rollout, check.id, { signal }),
    () => {
      if (!isFinished(check.state)) return 'moving';
      return mayHaveLeftJob(check) ? 'quiet' : 'final';
    },
  );
}

export function useWorkloadLogs(
  app: string,
  rollout: string,
  workload: string,
): Live<WorkloadLogs> {
  const api = useApi(throughlineApiRef);
  return useLive(
    ['workload logs', app, rollout, workload],
    signal => api.getWorkloadLogs(app, rollout, workload, { signal }),
    () => 'final',
  );
}

export function useStageEvents(
  app: string,
  stage: string,
): Live<StageEventPage> {
  const api = useApi(throughlineApiRef);
  return useLive(
    ['events', app, stage],
    signal => api.listEvents(app, { stage, limit: RECENT_EVENTS }, { signal }),
    () => 'quiet',
  );
}

export function useStageObjects(
  app: string,
  stage: string,
): Live<StageObjects> {
  const api = useApi(throughlineApiRef);
  return useLive(
    ['objects', app, stage],
    signal => api.listObjects(app, stage, { signal }),
    () => 'quiet',
  );
}

export function useStageEdits(app: string, stage: string): Live<StageEdits> {
  const api = useApi(throughlineApiRef);
  return useLive(
    ['edits', app, stage],
    signal => api.listEdits(app, stage, { signal }),
    () => 'quiet',
  );
}
