import type { LeafReport } from '../../model/rollouts/steps';
import { keepWaiting } from '../../workloads/arrival/keepWaiting';
import { changesOf, succeed } from '../../workloads/evidence/awaitEvidence';
import type { EvidenceStep } from '../../workloads/evidence/types';
import { admit, assertStillSet } from './admit';
import type { ArgoContext } from './ArgoContext';
import { syncOf } from './awaitApplication';
import { judgeWhole } from './judgeHealth';

/** The sync is evidence of every value. A release with no workloads has no step that looks at pods, so the Application must be healthy too. */
export async function awaitSyncedValues(
  context: ArgoContext,
  stored: EvidenceStep,
): Promise<LeafReport<EvidenceStep>> {
  const { rollout, snapshot, destination } = context;
  const title = `Application ${destination.application}`;
  const { values } = changesOf(rollout, stored);
  if (values.length === 0) return succeed(stored, 'none has changed');
  const { syncedAt, revisions = [] } = syncOf(rollout) ?? {};
  const { pending, ...checked } = context.checkRevisions(context, stored, {
    revisions,
    values,
  });
  if (pending) return checked;
  const { step } = checked;
  if (snapshot.workloads.length > 0)
    return succeed(step, `${title} has synced them`);

  const admitted = await admit(context);
  assertStillSet(context, admitted);
  const { outcome, reason } = judgeWhole(
    admitted.application,
    syncedAt,
    context.delivered.kinds,
  );
  const said = `${title} ${reason}`;
  if (outcome === 'done') return succeed(step, said);
  return outcome === 'failed'
    ? { step: { ...step, state: 'Failed', reason: said } }
    : keepWaiting(context, { ...step, deployer: title }, said);
}
