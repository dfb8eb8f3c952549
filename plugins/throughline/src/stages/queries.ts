import { useApi } from '@backstage/frontend-plugin-api';
import type {
  ApprovalList,
  AppStatus,
  ReleasePage,
} from '@throughline/backstage-plugin-common';
import { throughlineApiRef } from '../api/throughlineApiRef';
import { useLive, type Live } from '../api/useLive';

const RECENT_RELEASES = 50;

/** The releases that wait for approval, and whether this user may give it. It asks only while some do. */
export function useApprovals({ app, stages }: AppStatus): Live<ApprovalList> {
  const api = useApi(throughlineApiRef);
  const awaited = stages.flatMap(({ name, waiting = [] }) =>
    waiting
      .filter(({ waitingFor }) => waitingFor.some(w => w.kind === 'approval'))
      .map(
        ({ release, approvals }) => `${name} ${release} ${approvals.length}`,
      ),
  );
  return useLive(
    ['stage approvals', app, ...awaited],
    async signal =>
      awaited.length > 0
        ? api.listApprovals({ app }, { signal })
        : { items: [], total: 0 },
    () => 'quiet',
  );
}

/** Whether a stage takes no approval from a release's authors. The fleet's list of approvals does not say. */
export function useExcludesAuthors(app: string, stage: string): boolean {
  const api = useApi(throughlineApiRef);
  const { data } = useLive(
    ['excludes authors', app, stage],
    async signal => {
      const { stages } = await api.getStatus(app, { signal });
      const { policy } = stages.find(({ name }) => name === stage) ?? {};
      return policy?.approvals?.excludeAuthors ?? false;
    },
    () => 'final',
  );
  return data ?? false;
}

export function useRecentReleases(app: string): Live<ReleasePage> {
  const api = useApi(throughlineApiRef);
  return useLive(
    ['recent releases', app],
    signal => api.listReleases(app, { limit: RECENT_RELEASES }, { signal }),
    () => 'quiet',
  );
}
