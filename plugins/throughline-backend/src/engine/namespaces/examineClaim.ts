import type { Pipelines } from '../../config/Pipelines';
import type { Settings } from '../../config/settings';
import type { Store } from '../../database/Store';
import type { Clusters } from '../../kubernetes/Clusters';
import type { FoundNamespace } from '../../kubernetes/NamespaceObjects';
import { consentOf, stageId } from '../../model/consent';
import { isRefusal } from '../../model/errors/KubernetesError';
import type {
  Applicant,
  ClaimFacts,
  ClaimVerdict,
} from '../../model/namespaces';
import { pathOf, type LiveObject } from '../../model/objects';
import { grantOf } from './grantOf';
import { judgeClaim } from './judgeClaim';

export interface ClaimServices {
  store: Store;
  clusters: Clusters;
  pipelines: Pipelines;
  settings: Pick<Settings, 'kargo'>;
}

/** Without asking Argo CD. */
export async function factsOf(
  { store, pipelines }: Pick<ClaimServices, 'store' | 'pipelines'>,
  applicant: Applicant,
  found: FoundNamespace,
): Promise<ClaimFacts> {
  return {
    applicant,
    found,
    grant: grantOf(pipelines, applicant),
    claims: await store.namespaceClaims.on(applicant.target.namespace),
  };
}

/** Gathers the facts, and judges them. It writes nothing, and reads nothing in the namespace. */
export async function examineClaim(
  services: ClaimServices,
  applicant: Applicant,
  found: FoundNamespace,
): Promise<{ facts: ClaimFacts; verdict: ClaimVerdict }> {
  const facts = await factsOf(services, applicant, found);
  if (typeof judgeClaim(facts) === 'object')
    facts.vouchedFor = await isVouchedFor(services, applicant);
  return { facts, verdict: judgeClaim(facts) };
}

/** Whoever let the stage change an Application has let it run its code where that Application deploys. */
export async function isVouchedFor(
  { clusters, settings }: Pick<ClaimServices, 'clusters' | 'settings'>,
  applicant: Applicant,
): Promise<boolean> {
  const { argocd, namespace } = applicant.target;
  if (!argocd) return false;
  try {
    const { metadata, spec } = await clusters
      .open(argocd.cluster)
      .client.json<
        LiveObject & { spec?: { destination?: { namespace?: string } } }
      >({
        path: pathOf('ArgoApplication', argocd.namespace, argocd.application),
      });
    const { stages } = consentOf(metadata.annotations, settings.kargo.projects);
    return (
      spec?.destination?.namespace === namespace &&
      stages.has(stageId(applicant))
    );
  } catch (error) {
    if (isRefusal(error)) return false;
    throw error;
  }
}
