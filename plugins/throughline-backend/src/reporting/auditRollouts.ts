import type {
  AuditorService,
  LoggerService,
} from '@backstage/backend-plugin-api';
import { decisionView } from '../model/promotionViews';
import type { Store } from '../database/Store';
import { messageOf } from '../runtime/messageOf';

/** Tells the auditor of each release that enters a stage. Many do so with no request to show for it. */
export function auditRollouts(
  store: Store,
  auditor: AuditorService,
  logger: LoggerService,
): void {
  store.onRolloutChange(async ({ before, after }, transaction) => {
    if (before || !after.target.traits.promotable) return;
    const { id, app, stage, release, promotedBy, traceId, decision } = after;
    const urgent = decision?.kind === 'bypass' || decision?.kind === 'rollback';
    transaction.afterCommit(() => {
      auditor
        .createEvent({
          eventId: 'rollout-start',
          severityLevel: urgent ? 'high' : 'medium',
          meta: {
            app,
            stage,
            release,
            rollout: id,
            traceId,
            promotedBy,
            ...(decision && decisionView(decision)),
          },
        })
        .then(event => event.success())
        .catch(error =>
          logger.error(
            `Rollout ${id} could not be audited: ${messageOf(error)}`,
          ),
        );
    });
  });
}
