import { imageVersion } from '@throughline/backstage-plugin-spec';
import type { Snapshot, WorkloadVersion } from './types';

export function versionOf(
  snapshot: Snapshot,
  workload: string,
): WorkloadVersion & { version: string } {
  const version = snapshot.workloads.find(({ name }) => name === workload);
  if (!version) throw new Error(`The release has no workload ${workload}.`);
  return {
    ...version,
    version: version.version ?? imageVersion(version.image),
  };
}

/** What a check is told is the app's version: its release matrix's, or else the release's number. */
export function appVersionOf(snapshot: Snapshot, release: number): string {
  return snapshot.definition.matrix?.version ?? String(release);
}
