import type { StatusReport } from '../../../model/hostReports';
import { statusContext, statusGroup } from '../wording';
import type { Writing } from './Writing';

/** GitHub takes 1,000 statuses for a commit and context. The last that it takes must not be a pending one. */
const ONLY_ENDS_FROM = 800;

export async function writeStatus(
  report: StatusReport,
  { host, written, remember }: Writing<{ count: number }>,
): Promise<void> {
  const { commit, state, description, url } = report;
  const count = written?.count ?? 0;
  const isPending = state === 'waiting' || state === 'running';
  if (isPending && count >= ONLY_ENDS_FROM) return;
  await host.setStatus(commit, {
    context: statusContext(report),
    group: statusGroup(report),
    state,
    description,
    url,
  });
  await remember({ count: count + 1 });
}
