import {
  ANNOTATION_SOURCE,
  type Problem,
} from '@throughline/backstage-plugin-common';
import { isContextOnly } from '@throughline/backstage-plugin-spec';
import { howToConsent } from '../intake/catalog/entityConsent';
import type { App } from '../model/apps';
import type { Release } from '../model/releases/types';

/** All that keeps an app's source or entity from having its effect. */
export function problemsOf(
  { name, entity, source, life }: App,
  newest: Release | undefined,
  lostPipeline: string | undefined,
): Problem[] {
  const warning = (message: string, fix: string): Problem => ({
    severity: 'warning',
    message,
    fix,
  });
  if (life === 'decommissioned') {
    return [
      warning(
        `${name} was decommissioned, and its source is not watched.`,
        `Remove the entity's annotations, or start again with: throughline release ${name}`,
      ),
    ];
  }
  const problems = entity.source === undefined ? [] : [...source.problems];
  if (entity.source === undefined && !newest) {
    problems.push(
      warning(
        `${name} has no source.`,
        `Give its entity the annotation ${ANNOTATION_SOURCE}, or deploy it where a stage observes.`,
      ),
    );
  }
  if (source.definition && isContextOnly(source.definition) && !newest) {
    problems.push(
      warning(
        `${name} has no spec, and no workload of it has been discovered.`,
        `Add a spec to its source, or deploy it where a stage observes, with the label app.kubernetes.io/part-of=${name}.`,
      ),
    );
  }
  const isReplaced =
    entity.missing && entity.claimant === entity.ref && entity.ref;
  if (isReplaced)
    problems.push(
      warning(
        `${entity.ref} left the catalog, and has come back with another owner or from another repo, so its source is not watched.`,
        `If it is still this app's entity, ask the portal's operator to run: throughline give ${name} ${entity.ref}`,
      ),
    );
  else if (entity.claimant)
    problems.push(
      warning(
        `${entity.claimant} asks for ${name}, which runs in a cluster already. Its context and its owner do not apply until it is given the app.`,
        howToConsent(name, entity.claimant),
      ),
    );
  if (entity.nextOwner !== undefined)
    problems.push(
      warning(
        `The catalog now has ${entity.nextOwner || 'nobody'} as the owner. The pipeline has a policy, so ${entity.owner ?? 'nobody'} stays the owner here until the change is accepted.`,
        `Ask the portal's operator to run: throughline give ${name} ${entity.ref}`,
      ),
    );
  if (entity.missing && !isReplaced) {
    problems.push(
      warning(
        `${entity.ref}, which holds this app's name, is no longer this app in the catalog, so its source is not watched.`,
        `Register the entity again, or remove the app with: throughline decommission ${name}`,
      ),
    );
  }
  if (newest && lostPipeline !== undefined) {
    const message = `Pipeline ${lostPipeline} no longer exists.`;
    problems.push({
      severity: 'error',
      message,
      fix: `Ask the operator to restore it. Or name another in the context, and run: throughline change-pipeline ${name} PIPELINE --reason TEXT`,
    });
  }
  return problems;
}
