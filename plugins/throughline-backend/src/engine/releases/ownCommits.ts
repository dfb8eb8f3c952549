import type { Problem } from '@throughline/backstage-plugin-common';
import type { Store } from '../../database/Store';
import type { App } from '../../model/apps';
import type { Release } from '../../model/releases/types';

/** Knows the commits that Throughline itself has made in an app's source repo. They must cut no release. */
export interface OwnCommits {
  /** Whether the two commits differ, and only in files that some stage writes. */
  areAllBetween(app: App, from?: string, to?: string): Promise<boolean>;
}

/** The app's newest release, if nothing but Throughline's own work lies between that and the commit. */
export async function releaseBefore(
  { store, ownCommits }: { store: Store; ownCommits: OwnCommits },
  app: App,
  commit?: string,
): Promise<Release | undefined> {
  if (commit === undefined) return undefined;
  const newest = await store.releases.newestDeployable(app.name);
  return (await ownCommits.areAllBetween(app, newest?.snapshot.commit, commit))
    ? newest
    : undefined;
}

export function echoWarning({ id }: Release): Problem {
  return {
    severity: 'warning',
    message: `No release was cut: the commit differs from that of release ${id} only in files that Throughline writes.`,
    fix: 'To release all the same, leave out the commit.',
  };
}
