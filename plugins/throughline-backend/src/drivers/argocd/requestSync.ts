import { ANNOTATION_TRACESTATE } from '@throughline/backstage-plugin-common';
import { stageId } from '../../model/consent';
import { carrierOf } from '../../model/tracing/ids';
import type { Admitted } from './admit';
import { ANNOTATION_REFRESH, type Operation } from './application';
import type { ArgoContext } from './ArgoContext';
import { ANNOTATION_CLAIMS, withClaim, type SyncRequest } from './claims';
import { withFields } from './fields';
import { INFO_ROLLOUT } from './judgeSync';

/** One patch holds the values, the claim on them, the trace context and the operation. False if the Application has changed meanwhile. */
export async function requestSync(
  context: ArgoContext,
  { application, fields, claims }: Admitted,
  spanId: string,
  request: SyncRequest,
): Promise<boolean> {
  const { rollout, destination } = context;
  const { syncOptions, retry, automated } = application.spec.syncPolicy ?? {};
  // Sync windows tell people from machines.
  const person = rollout.promotedBy?.startsWith('user:')
    ? rollout.promotedBy
    : undefined;
  const operation: Operation = {
    initiatedBy: { username: person ?? 'throughline', automated: !person },
    info: [
      {
        name: 'Reason',
        value: `Release ${rollout.release} of ${rollout.app} in ${rollout.stage}`,
      },
      { name: INFO_ROLLOUT, value: rollout.id },
    ],
    // Auto-sync skips a revision that has been synced, so it would never prune what this one removes.
    sync: {
      syncOptions,
      prune: (automated?.enabled !== false && automated?.prune) || undefined,
    },
    retry,
  };
  await context.confirm();
  return context.applications.patch(
    destination,
    application,
    {
      [ANNOTATION_TRACESTATE]: null,
      ...carrierOf(rollout.traceId, spanId),
      [ANNOTATION_REFRESH]: 'hard',
      [ANNOTATION_CLAIMS]: JSON.stringify(
        withClaim(claims, stageId(rollout), fields, request),
      ),
    },
    {
      spec: withFields(application.spec, fields),
      operation,
      // Argo CD merges a new operation's state into the old one, whose fields would then live on.
      ...(application.status?.operationState && {
        status: { operationState: null },
      }),
    },
  );
}
