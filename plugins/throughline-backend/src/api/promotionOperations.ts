import { InputError } from '@backstage/errors';
import {
  appApprovePermission,
  appBypassPermission,
  appPromotePermission,
  appReleasePermission,
  type AbortRequest,
  type ApprovalRequest,
  type BypassRequest,
  type Confirmation,
  type ConfirmationRequest,
  type ContinueRequest,
  type PromotionOutcome,
  type PromotionRequest,
  type PromotionResult,
  type RejectionRequest,
  type RestartRequest,
  type RetryRequest,
  type RollbackRequest,
  type Rollout,
  type WithdrawalRequest,
} from '@throughline/backstage-plugin-common';
import type { Changes } from '../engine/changes/Changes';
import type { EngineServices } from '../engine/EngineServices';
import { abort, newestRollout } from '../engine/promotion/abort';
import { bypass } from '../engine/promotion/bypass';
import type { PromotionContext } from '../engine/promotion/candidates';
import { confirmRemoval } from '../engine/promotion/confirmRemoval';
import { continueCanary } from '../engine/promotion/continueCanary';
import { requestPromotion } from '../engine/promotion/promote';
import type { Promoter } from '../engine/promotion/Promoter';
import { redeploy, restart, retry } from '../engine/promotion/retry';
import { rollBack } from '../engine/promotion/rollBack';
import type { Promoted } from '../engine/promotion/startRollout';
import { approve, reinstate, reject } from '../engine/promotion/verdicts';
import { withdraw } from '../engine/promotion/withdraw';
import type { Discovery } from '../intake/discovery/Discovery';
import { pendingView } from '../model/promotionViews';
import type { RolloutSummary } from '../model/rollouts/types';
import type { Approvers } from './Approvers';
import { requestOf, stageOf } from './calls';
import { readAuthorsAhead } from './changes/readAuthorsAhead';
import { readProgress } from './readProgress';
import { readStatus, type ReadServices } from './readStatus';
import type { Call, Operation } from './routes';
import { rolloutView } from './views';

export interface PromotionServices
  extends ReadServices, Pick<EngineServices, 'registries' | 'wake'> {
  promoter: Promoter;
  discovery: Discovery;
  approvers: Approvers;
  changes: Changes;
}

/** The operations that decide which release runs where, by the OpenAPI document's ids. */
export function promotionOperations(
  services: PromotionServices,
): Record<string, Operation> {
  const { store, pipelines, promoter, discovery, approvers, traceUrl, wake } =
    services;
  const steer = (handle: Operation['handle']): Operation => ({
    permission: appPromotePermission,
    handle,
  });
  const decide = <T>(
    { app }: Call,
    decision: (context: PromotionContext) => Promise<T>,
  ) =>
    store.transaction(async transaction =>
      decision(
        promoter.contextOf(transaction, await transaction.apps.lock(app.name)),
      ),
    );
  const decideInStage = async <T>(
    call: Call,
    decision: (context: PromotionContext, stage: string) => Promise<T>,
  ) => {
    const { stage } = await stageOf(services, call);
    return decide(call, context => decision(context, stage));
  };
  const view = async (rollout: RolloutSummary): Promise<Rollout> =>
    rolloutView(
      rollout,
      await store.releases.get(rollout.app, rollout.release),
      traceUrl,
    );

  async function resultOf({
    rollout,
    started,
  }: Promoted): Promise<PromotionResult> {
    if (started) wake([started]);
    return { rollout: await view(rollout), created: Boolean(started) };
  }

  const judging = (verdict: typeof reject): Operation => ({
    permission: appApprovePermission,
    async handle(call) {
      const id = Number(call.params.release);
      wake(
        await decide(call, context =>
          verdict(context, id, requestOf<RejectionRequest>(call)),
        ),
      );
      return readProgress(
        services,
        call.app,
        await store.releases.get(call.app.name, id),
      );
    },
  });

  return {
    requestPromotion: steer(async (call): Promise<PromotionOutcome> => {
      const outcome = await decide(call, context =>
        requestPromotion(
          context,
          call.params.stage,
          requestOf<PromotionRequest>(call),
        ),
      );
      if ('rollout' in outcome)
        return {
          release: outcome.rollout.release,
          ...(await resultOf(outcome)),
        };
      if (outcome.started) wake([outcome.started]);
      return {
        release: outcome.pending.release,
        pending: pendingView(outcome.pending, outcome.standing),
        created: false,
      };
    }),

    withdrawPromotion: steer(async call => {
      await decideInStage(call, (context, stage) =>
        withdraw(context, stage, requestOf<WithdrawalRequest>(call)),
      );
      return readStatus(services, call.app);
    }),

    approve: {
      permission: appApprovePermission,
      async handle(call): Promise<PromotionOutcome> {
        const { stage } = await stageOf(services, call);
        const request = {
          ...requestOf<ApprovalRequest>(call),
          ...(await approvers.of(call.caller)),
        };
        await readAuthorsAhead(
          services,
          { app: call.app.name, stage },
          request.release,
        );
        const { release, entered, waiting } = await decide(call, context =>
          approve(context, stage, request),
        );
        const result = entered && (await resultOf(entered));
        if (result?.rollout.release === release) return { release, ...result };
        const place = waiting.find(
          ({ pending }) => pending.release === release,
        );
        return {
          release,
          pending: place && pendingView(place.pending, place.standing),
          created: false,
        };
      },
    },

    reject: judging(reject),
    reinstate: judging(reinstate),

    confirmRemoval: {
      permission: appReleasePermission,
      async handle(call): Promise<Confirmation> {
        const release = Number(call.params.release);
        const { removals, started } = await decide(call, context =>
          confirmRemoval(
            context,
            release,
            requestOf<ConfirmationRequest>(call),
          ),
        );
        wake(started);
        return { release, removals };
      },
    },

    bypass: {
      permission: appBypassPermission,
      async handle(call) {
        const request = requestOf<BypassRequest>(call);
        if (!request.reason)
          throw new InputError(
            'A bypass needs a reason. Say why the release cannot wait.',
          );
        return resultOf(
          await decide(call, context =>
            bypass(context, call.params.stage, request),
          ),
        );
      },
    },

    rollBack: steer(async call =>
      resultOf(
        await decideInStage(call, (context, stage) =>
          rollBack(context, stage, requestOf<RollbackRequest>(call)),
        ),
      ),
    ),

    redeploy: steer(async call =>
      resultOf(
        await decideInStage(call, (context, stage) =>
          redeploy(context, stage, call.caller),
        ),
      ),
    ),

    restart: steer(async call =>
      resultOf(
        await decideInStage(call, (context, stage) =>
          restart(context, stage, requestOf<RestartRequest>(call)),
        ),
      ),
    ),

    retry: steer(async (call): Promise<PromotionResult> => {
      const key = await stageOf(services, call);
      const request = requestOf<RetryRequest>(call);
      const { id } = await newestRollout(store, key);
      const { target } = await store.rollouts.get(key.app, id);
      const stage = pipelines
        .stagesOf(target.pipeline, key.app)
        ?.find(({ name }) => name === key.stage);
      if (!stage || stage.traits.promotable)
        return resultOf(
          await decide(call, context => retry(context, key.stage, request)),
        );
      const { rollout, created } = await discovery.retry(
        call.app,
        stage,
        request,
      );
      return { rollout: await view(rollout), created };
    }),

    continueCanary: steer(async call => {
      const key = await stageOf(services, call);
      const request = requestOf<ContinueRequest>(call);
      // Asked first, since no outside call may happen in the transaction that finds out whether it matters.
      const bypassRefusal = request.all
        ? await call.rights.require(appBypassPermission, key).then(
            () => undefined,
            (error: Error) => error,
          )
        : undefined;
      return view(
        await continueCanary(services, key, { ...request, bypassRefusal }),
      );
    }),

    abort: steer(async call =>
      view(
        await abort(
          services,
          await stageOf(services, call),
          requestOf<AbortRequest>(call),
        ),
      ),
    ),
  };
}
