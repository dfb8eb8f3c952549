import { LABEL_APP, LABEL_STAGE } from '@throughline/backstage-plugin-common';
import { consentOf, stageId } from '../../model/consent';
import type { Claimant, Holder } from '../../model/hosts/types';
import { usesOfIngress } from '../../model/hosts/usesOf';
import type { LiveObject } from '../../model/objects';

/** cert-manager's, for as long as it takes to prove a host for whoever serves it. */
const SOLVER_LABEL = 'acme.cert-manager.io/http01-solver';

/**
 * A cluster's Ingresses as one stage sees them. One that is the stage's, or consents to it, is never in
 * the way. In the stage's namespace, it also shows that the app serves its hosts already.
 */
export function liveHolders(
  ingresses: LiveObject[],
  claimant: Claimant,
): Holder[] {
  return ingresses.flatMap(ingress => {
    const { namespace, name, annotations, labels = {} } = ingress.metadata;
    if (labels[SOLVER_LABEL]) return [];
    const owner = labels[LABEL_APP]
      ? { app: labels[LABEL_APP], stage: labels[LABEL_STAGE] }
      : undefined;
    const own =
      (owner && stageId(owner) === stageId(claimant)) ||
      consentOf(annotations).stages.has(stageId(claimant));
    if (own && namespace !== claimant.namespace) return [];
    return usesOfIngress(ingress).map(use => ({
      ...use,
      cluster: claimant.cluster,
      owner,
      ingress: { namespace, name },
      own,
    }));
  });
}
