import {
  factsNeeded,
  type ClusterFacts,
  type RenderInput,
} from '@throughline/backstage-plugin-spec';
import type { Namespace } from '../../kubernetes/Namespace';
import type { ObjectOf } from '../../model/objects';
import { explainNoConsent, isOwnedBy } from '../../workloads/writing/ownership';

/**
 * What rendering will use of the cluster, and no more. `adopting`: a service account that
 * FIAAS made counts as the workload's own, since its consent is about to be recorded.
 */
export async function readClusterFacts(
  namespace: Namespace,
  input: RenderInput,
  adopting: boolean,
): Promise<ClusterFacts> {
  const needed = factsNeeded(input);
  const [fallback, own, quotas] = await Promise.all([
    needed.serviceAccounts
      ? namespace.get('ServiceAccount', 'default')
      : undefined,
    needed.serviceAccounts
      ? namespace.get('ServiceAccount', input.workload.name)
      : undefined,
    needed.quotas ? namespace.list('ResourceQuota') : [],
  ]);
  const isForeign =
    own &&
    !isOwnedBy(own, input) &&
    explainNoConsent('ServiceAccount', own, input) !== undefined;
  return {
    defaultImagePullSecrets: fallback?.imagePullSecrets?.flatMap(
      ({ name }) => name ?? [],
    ),
    foreignServiceAccount: isForeign && !(adopting && isAdoptable(own)),
    bestEffortOnly: quotas.some(forbidsRequests),
  };
}

/** Only an account that FIAAS made for a workload can be adopted with it. */
export function isAdoptable(
  account: ObjectOf<'ServiceAccount'> | undefined,
): boolean {
  return (account?.metadata.ownerReferences ?? []).some(({ apiVersion }) =>
    apiVersion.startsWith('fiaas.schibsted.io/'),
  );
}

function forbidsRequests({ spec }: ObjectOf<'ResourceQuota'>): boolean {
  return (
    spec?.hard?.pods === '0' && (spec.scopes ?? []).includes('NotBestEffort')
  );
}
