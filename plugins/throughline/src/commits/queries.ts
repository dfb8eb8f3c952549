import { useApi } from '@backstage/frontend-plugin-api';
import type {
  Changes,
  FleetWhereabouts,
  Rollout,
  Whereabouts,
} from '@throughline/backstage-plugin-common';
import { toFailure, type Failure } from '../api/failure';
import { throughlineApiRef } from '../api/throughlineApiRef';
import { useLive, type Live, type Pace } from '../api/useLive';
import type { Comparison } from '../diff/useDiff';

/** A list is never final: a token may be corrected, and a host names a new commit's pull request late. */
const untilListed = ({ pending }: Changes): Pace =>
  pending ? 'quiet' : 'slow';

/** The commits of a comparison. One with a stage follows what the stage runs. */
export function useCommits({
  app,
  stage,
  from,
  to,
}: Comparison): Live<Changes> {
  const api = useApi(throughlineApiRef);
  const fixed = to !== undefined && (from !== undefined || !stage);
  return useLive(
    ['commits', app, stage, from, to],
    signal => api.getChanges(app, { stage, from, to }, { signal }),
    changes => (fixed ? untilListed(changes) : 'quiet'),
  );
}

export interface Waiting {
  app: string;
  stage: string;
  release: number;
}

/** A page may show many of these, so they are not read again at every change in the fleet. */
export function useWaitingCommits({
  app,
  stage,
  release,
}: Waiting): Live<Changes> {
  const api = useApi(throughlineApiRef);
  return useLive(
    ['waiting commits', app, stage, release],
    signal => api.getChanges(app, { stage, to: release }, { signal }),
    untilListed,
  );
}

export function useRolloutCommits(app: string, rollout: string): Live<Changes> {
  const api = useApi(throughlineApiRef);
  return useLive(
    ['rollout commits', app, rollout],
    signal => api.getChanges(app, { rollout }, { signal }),
    untilListed,
  );
}

/** Those that a rollout brought. A rollback or a redeploy brings none, and gets those of its release. */
export function useOrigins(
  app: string,
  { id, release }: Pick<Rollout, 'id' | 'release'>,
): Changes | undefined {
  const api = useApi(throughlineApiRef);
  const { data } = useLive(
    ['origins', app, id],
    async signal => {
      const brought = await api.getChanges(app, { rollout: id }, { signal });
      const changes =
        brought.total === 0 && brought.notes.length === 0
          ? await api.getChanges(app, { to: release }, { signal })
          : brought;
      return { id, changes };
    },
    ({ changes }) => untilListed(changes),
  );
  // The reply for the rollout before is kept while this one loads.
  return data?.id === id ? data.changes : undefined;
}

export interface Sought<T> {
  found?: T;
  refusal?: Failure;
}

export function useWhereabouts(
  app: string,
  q: string,
): Live<Sought<Whereabouts>> {
  const api = useApi(throughlineApiRef);
  return useLive(
    ['where', app, q],
    signal => orRefusal(api.findCommit(app, { q }, { signal })),
    () => 'slow',
  );
}

export function useFleetWhereabouts(q: string): Live<Sought<FleetWhereabouts>> {
  const api = useApi(throughlineApiRef);
  return useLive(
    ['where in the fleet', q],
    signal => orRefusal(api.findCommitInFleet({ q }, { signal })),
    () => 'slow',
  );
}

/** A refusal is an answer. As a failure it would be asked again every few seconds, each time at the cost of calls to the Git host. */
async function orRefusal<T>(reply: Promise<T>): Promise<Sought<T>> {
  try {
    return { found: await reply };
  } catch (error) {
    const refusal = toFailure(error);
    if ([400, 404, 409, 503].includes(refusal.status ?? 0)) return { refusal };
    throw error;
  }
}
