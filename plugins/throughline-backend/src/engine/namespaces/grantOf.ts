import { fixedNamespaceOf } from '../../config/namespaceTemplate';
import type { Pipelines } from '../../config/Pipelines';
import type { Applicant, Grant } from '../../model/namespaces';
import type { Stage } from '../../model/pipelines';
import { needsClaim } from './judgeClaim';

/** By today's settings, so that they also hold for the repair of an old rollout's objects. */
export function grantOf(
  pipelines: Pipelines,
  { app, stage, target }: Applicant,
): Grant {
  const namesIt = (other: Stage) =>
    needsClaim(other) &&
    fixedNamespaceOf(other.namespace, other.name) === target.namespace;
  const here = (pipelines.stagesOf(target.pipeline, app) ?? []).filter(
    ({ cluster }) => cluster === target.cluster,
  );
  const access =
    here.find(({ name }) => name === stage)?.namespaceAccess ?? 'own';
  if (access === 'shared' || here.some(namesIt)) return 'shared';

  const naming = pipelines.allStages().filter(namesIt);
  // Another cluster's name may be a second one for this cluster. That matters unless the app is let in there.
  const isReserved = pipelines.allStagesOf(app).some(namesIt)
    ? naming.some(({ cluster }) => cluster === target.cluster)
    : naming.length > 0;
  return isReserved ? 'reserved' : access;
}
