import { ANNOTATION_AUTHORIZED_STAGE } from '@throughline/backstage-plugin-common';
import { assignmentsOf } from '@throughline/backstage-plugin-spec';
import {
  ANNOTATION_KARGO_STAGE,
  consentOf,
  stageId,
} from '../../model/consent';
import type { Survey } from '../../model/rollouts/planRollout';
import {
  StepFailure,
  type RolloutContext,
} from '../../workloads/RolloutContext';
import type { Application } from './application';
import {
  ANNOTATION_CLAIMS,
  claimsOf,
  conflictsOf,
  type Claims,
} from './claims';
import { fieldsOf, isSet, type Field } from './fields';
import { readKeptClaims } from './keptClaims';
import {
  applicationSetOf,
  explainParentUndoes,
  explainSetUndoes,
  explainUndone,
  parentOf,
} from './owners';
import type { ArgoTarget } from './types';

/** An Application that lets the stage change it. */
export interface Admitted {
  target: ArgoTarget;
  application: Application;
  /** None after the git driver. */
  fields: Field[];
  claims: Claims;
}

/** Throws what would stop the sync, so that this is known before a migration has run. */
export async function surveyApplication(
  context: RolloutContext,
): Promise<Survey> {
  const admitted = await admit(context);
  const { application, fields } = admitted;
  if (!context.rollout.decision?.takeOver) assertNoConflict(context, admitted);
  await checkOwners(context, admitted);
  return {
    workloads: context.snapshot.workloads.map(({ name, image }) => {
      // An artifact, such as the chart, may change any workload.
      const own = fields.filter(
        ({ of }) => of.kind === 'artifact' || of.name === name,
      );
      return {
        name,
        objects: [],
        certificates: [],
        intent: [
          application.metadata.uid,
          image,
          own.map(({ id, value }) => [id, value]),
        ],
        live: own.every(field => isSet(application.spec, field)),
      };
    }),
  };
}

export async function admit({
  rollout,
  snapshot,
  services,
}: RolloutContext): Promise<Admitted> {
  const { argocd: target, git } = rollout.target;
  if (!target)
    throw new StepFailure('the rollout stored no Argo CD Application');
  const application = await services.applications.read(target);
  const { annotations = {} } = application.metadata;
  const { stages, refusal } = consentOf(
    annotations,
    services.applications.kargo,
  );
  const title = `Application ${target.application} in namespace ${target.namespace}`;
  if (!stages.has(stageId(rollout))) {
    const kargo =
      ANNOTATION_KARGO_STAGE in annotations
        ? `, or map its ${ANNOTATION_KARGO_STAGE} under throughline.kargo.projects`
        : '';
    throw new StepFailure(
      `${title} ${refusal ?? `does not let this stage change it. Add ${stageId(rollout)} to its annotation ${ANNOTATION_AUTHORIZED_STAGE}${kargo}`}`,
    );
  }
  return {
    target,
    application,
    fields: git ? [] : fieldsOf(application, assignmentsOf(snapshot)),
    claims:
      ANNOTATION_CLAIMS in annotations
        ? claimsOf(application, stages)
        : await readKeptClaims(services.store, application, stages),
  };
}

export function assertNoConflict(
  { rollout }: RolloutContext,
  { target, claims, fields }: Admitted,
): void {
  const conflicts = conflictsOf(claims, stageId(rollout), fields).map(
    ({ holder, field, held }) =>
      `${holder} holds ${field.id} at "${held}", and this release wants "${field.value}"`,
  );
  if (conflicts.length > 0)
    throw new StepFailure(
      `conflict in Application ${target.application}: ${conflicts.join('; ')}. Agree on one value, or run "throughline retry ${rollout.app} ${rollout.stage} --take-over"`,
    );
}

/** After the sync: throws if the values have since been taken over, or undone. */
export function assertStillSet(
  context: RolloutContext,
  admitted: Admitted,
): void {
  assertNoConflict(context, admitted);
  const unset = admitted.fields.find(
    field => !isSet(admitted.application.spec, field),
  );
  if (unset) throw new StepFailure(explainUndone(unset));
}

/** Throws if what keeps the Application would undo the edit at once. Gives a warning if it may do so later. */
export async function checkOwners(
  { services: { applications } }: RolloutContext,
  { target, application, fields }: Admitted,
): Promise<string | undefined> {
  const edits = fields.filter(field => !isSet(application.spec, field));
  if (edits.length === 0) return undefined;
  const title = `Application ${target.application}`;

  const owner = applicationSetOf(application);
  const set =
    owner &&
    (await applications.readOwner('ArgoApplicationSet', target, owner));
  const refusal = set && explainSetUndoes(set, application, edits);
  if (refusal) throw new StepFailure(`${title} ${refusal}`);

  const ref = parentOf(application);
  const parent =
    ref &&
    (await applications.readOwner(
      'ArgoApplication',
      { ...target, ...ref },
      ref.name,
    ));
  const undoing =
    typeof parent === 'object'
      ? explainParentUndoes(parent, application, edits)
      : undefined;
  if (undoing?.atOnce) throw new StepFailure(`${title} ${undoing.reason}`);
  return undoing && `It ${undoing.reason}`;
}
