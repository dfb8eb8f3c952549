import type { Store } from '../../database/Store';
import { reportId, type Tracked } from '../../model/hostReports';

/** It names a report, which is read only when it is sent. */
export interface ReportLetter {
  id: string;
  repo: string;
}

export function channelOfHost(host: string): string {
  return `git:${host.toLowerCase()}`;
}

/** Stores reports, with a letter for each that its host has to hear of. */
export async function postReports(
  transaction: Store,
  reports: Tracked[],
  now: number,
): Promise<void> {
  for (const tracked of reports) {
    if (!(await transaction.hostReports.put(tracked, now))) continue;
    const { repo } = tracked.report;
    const payload: ReportLetter = { id: reportId(tracked.report), repo };
    const channel = channelOfHost(new URL(repo).host);
    await transaction.outbox.add([{ channel, payload }], now);
  }
}
