import type { Letter } from '../../database/OutboxTable';
import type { Store } from '../../database/Store';
import {
  reportId,
  type HostReport,
  type Tracked,
} from '../../model/hostReports';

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
  for (const tracked of reports)
    if (await transaction.hostReports.put(tracked, now))
      await transaction.outbox.add([letterFor(tracked.report)], now);
}

export function letterFor(report: HostReport): Letter {
  const { repo } = report;
  const payload: ReportLetter = { id: reportId(report), repo };
  return { channel: channelOfHost(new URL(repo).host), payload };
}
