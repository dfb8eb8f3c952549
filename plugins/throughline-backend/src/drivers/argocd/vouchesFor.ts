import { consentOf, stageId } from '../../model/consent';
import { isRefusal } from '../../model/errors/KubernetesError';
import type { Applicant } from '../../model/namespaces';
import { pathOf, type LiveObject } from '../../model/objects';
import type { ArgoServices } from './ArgoContext';
import type { ArgoDestination } from './types';

/** Whoever let the stage change an Application has let it run its code where that Application deploys. */
export async function vouchesFor(
  { clusters, applications }: Pick<ArgoServices, 'clusters' | 'applications'>,
  applicant: Applicant,
  { cluster, namespace, application }: ArgoDestination,
): Promise<boolean> {
  try {
    const { metadata, spec } = await clusters
      .open(cluster)
      .client.json<
        LiveObject & { spec?: { destination?: { namespace?: string } } }
      >({
        path: pathOf('ArgoApplication', namespace, application),
      });
    const { stages } = consentOf(metadata.annotations, applications.kargo);
    return (
      spec?.destination?.namespace === applicant.target.namespace &&
      stages.has(stageId(applicant))
    );
  } catch (error) {
    if (isRefusal(error)) return false;
    throw error;
  }
}
