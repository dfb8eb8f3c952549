import type { RepoReports } from '../../../gitHosts/reports/types';

/** What a writer has while it alone holds a report. */
export interface Writing<Memory> {
  host: RepoReports;
  written: Memory | undefined;
  /** Stores what the next writer must know, as JSON. Throws if another process has taken the report over. */
  remember(written: Memory): Promise<void>;
}
