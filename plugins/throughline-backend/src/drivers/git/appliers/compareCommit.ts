import { assignmentsOf } from '@throughline/backstage-plugin-spec';
import type { TrackedValue } from '../../../workloads/evidence/types';
import type { GitContext } from '../GitContext';
import { findLostValues } from './findLostValues';
import type { Kinship } from './testimonyOf';

/** It is stored as JSON. */
export interface Comparison {
  kinship: Exclude<Kinship, 'overwrites'>;
  /** The places at which a commit that contains ours no longer has our values. */
  lost?: string[];
}

type Context = Pick<
  GitContext,
  'snapshot' | 'destination' | 'gitHosts' | 'checkouts'
>;

/** Compares an applied commit, which may be abbreviated, with the rollout's. A revert contains what it reverts, so the files decide. */
export async function compareCommit(
  { snapshot, destination, gitHosts, checkouts }: Context,
  commit: string,
  ours: string,
  values: TrackedValue[],
): Promise<Comparison> {
  const repo = gitHosts.repo(destination.repo);
  const applied = await repo.findCommit(commit);
  if (!applied) return { kinship: 'foreign' };
  if (!(await repo.contains(applied, ours))) return { kinship: 'lacks' };
  const lost = await checkouts.use(repo, async checkout => {
    await checkout.fetchCommit(applied);
    if (applied !== ours && values.some(({ undone }) => undone))
      await checkout.fetchCommit(ours);
    const { objects } = checkout;
    return findLostValues(
      { ours: objects.treeOf(ours), applied: objects.treeOf(applied) },
      destination.edit ?? {},
      assignmentsOf(snapshot),
      values,
    );
  });
  return { kinship: 'contains', lost };
}
