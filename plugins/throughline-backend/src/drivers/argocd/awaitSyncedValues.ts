import type { LeafReport } from '../../model/rollouts/steps';
import { keepWaiting } from '../../workloads/arrival/keepWaiting';
import { changesOf, succeed } from '../../workloads/evidence/awaitEvidence';
import type { EvidenceStep } from '../../workloads/evidence/types';
import { admit, assertStillSet } from './admit';
import { isReconciledSince, quote } from './application';
import type { ArgoContext } from './ArgoContext';
import { syncedAtOf } from './awaitApplication';

/** The sync is evidence of every value. A release with no workloads has no step that looks at pods, so the Application must be healthy too. */
export async function awaitSyncedValues(
  context: ArgoContext,
  step: EvidenceStep,
): Promise<LeafReport<EvidenceStep>> {
  const { rollout, snapshot, destination } = context;
  const title = `Application ${destination.application}`;
  if (changesOf(rollout, step).values.length === 0)
    return succeed(step, 'none has changed');
  if (snapshot.workloads.length > 0)
    return succeed(step, `${title} has synced them`);

  const admitted = await admit(context);
  assertStillSet(context, admitted);
  const waiting = { ...step, deployer: title };
  if (!isReconciledSince(admitted.application, syncedAtOf(rollout)))
    return keepWaiting(
      context,
      waiting,
      `the status of ${title} is older than the sync`,
    );
  const { status, message } = admitted.application.status?.health ?? {};
  const reason = `${title} is ${status || 'not judged yet'}${message ? `: ${quote(message)}` : ''}`;
  // A suspended CronJob makes the whole Application Suspended.
  if (status === 'Healthy' || status === 'Suspended')
    return succeed(step, reason);
  return status === 'Degraded'
    ? { step: { ...step, state: 'Failed', reason } }
    : keepWaiting(context, waiting, reason);
}
