// Written from openapi.yaml by npm run generate.

import { send, type RequestOptions, type ThroughlineClientOptions } from './send';
import type * as api from './types';

/** Calls the routes of `openapi.yaml`. A refusal throws Backstage's `ResponseError`. */
export class ThroughlineClient {
  readonly #backend: ThroughlineClientOptions;

  constructor(options: ThroughlineClientOptions) {
    this.#backend = options;
  }

  /** The apps that the caller may read, by name */
  listApps(query: { owner?: string; q?: string; state?: api.FleetState; hasEntity?: boolean; limit?: number; cursor?: string } = {}, options?: RequestOptions): Promise<api.AppPage> {
    return send(this.#backend, options, client => client.GET('/apps', { params: { query } }));
  }

  /** Whether this replica's loop makes progress */
  getLoopHealth(options?: RequestOptions): Promise<api.LoopHealth> {
    return send(this.#backend, options, client => client.GET('/health'), [{"status":503,"keys":["status","loop","problems"]}]);
  }

  /** What is wrong with the settings, clusters, rights, sources and collector */
  getDoctorReport(options?: RequestOptions): Promise<api.DoctorReport> {
    return send(this.#backend, options, client => client.GET('/doctor'));
  }

  /** How many apps there are, by owner and state */
  getFleet(query: { owner?: string; q?: string } = {}, options?: RequestOptions): Promise<api.Fleet> {
    return send(this.#backend, options, client => client.GET('/fleet', { params: { query } }));
  }

  /** The DORA measures of the last 30 days, across apps */
  getFleetDora(query: { owner?: string } = {}, options?: RequestOptions): Promise<api.Dora> {
    return send(this.#backend, options, client => client.GET('/fleet/dora', { params: { query } }));
  }

  /** The promotions that wait for approval, oldest first */
  listApprovals(query: { app?: string; mine?: boolean; limit?: number } = {}, options?: RequestOptions): Promise<api.ApprovalList> {
    return send(this.#backend, options, client => client.GET('/approvals', { params: { query } }));
  }

  /** Where a commit or a pull request is, in all apps */
  findCommitInFleet(query: { q: string }, options?: RequestOptions): Promise<api.FleetWhereabouts> {
    return send(this.#backend, options, client => client.GET('/where', { params: { query } }));
  }

  /** Whether an app that is not registered yet would get its name, and be deployed */
  rehearseApp(request: api.AppProposal, options?: RequestOptions): Promise<api.Rehearsal> {
    return send(this.#backend, options, client => client.POST('/rehearsals', { body: request }));
  }

  /** The app's source, newest release and stages */
  getStatus(app: string, options?: RequestOptions): Promise<api.AppStatus> {
    return send(this.#backend, options, client => client.GET('/apps/{app}', { params: { path: { app } } }));
  }

  /** How each stage's workloads are doing now */
  getHealth(app: string, options?: RequestOptions): Promise<api.AppHealth> {
    return send(this.#backend, options, client => client.GET('/apps/{app}/health', { params: { path: { app } } }));
  }

  /** The app's releases, newest first, and where each has been */
  listReleases(app: string, query: { q?: string; limit?: number; cursor?: string } = {}, options?: RequestOptions): Promise<api.ReleasePage> {
    return send(this.#backend, options, client => client.GET('/apps/{app}/releases', { params: { path: { app }, query } }));
  }

  /** Read the app's source and cut a release */
  createRelease(app: string, request: api.ReleaseRequest = {}, options?: RequestOptions): Promise<api.ReleaseResult> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/releases', { params: { path: { app } }, body: request }));
  }

  /** One release, and how far it has come in each stage */
  getRelease(app: string, release: number, options?: RequestOptions): Promise<api.ReleaseProgress> {
    return send(this.#backend, options, client => client.GET('/apps/{app}/releases/{release}', { params: { path: { app, release } } }));
  }

  /** Keep a release out of every stage from now on */
  reject(app: string, release: number, request: api.RejectionRequest = {}, options?: RequestOptions): Promise<api.ReleaseProgress> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/releases/{release}/reject', { params: { path: { app, release } }, body: request }));
  }

  /** Undo a rejection */
  reinstate(app: string, release: number, request: api.RejectionRequest = {}, options?: RequestOptions): Promise<api.ReleaseProgress> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/releases/{release}/reinstate', { params: { path: { app, release } }, body: request }));
  }

  /** Let a release remove what it no longer has */
  confirmRemoval(app: string, release: number, request: api.ConfirmationRequest = {}, options?: RequestOptions): Promise<api.Confirmation> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/releases/{release}/confirm-removal', { params: { path: { app, release } }, body: request }));
  }

  /** Move the app to another pipeline */
  changePipeline(app: string, request: api.PipelineRequest, options?: RequestOptions): Promise<api.AppStatus> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/pipeline', { params: { path: { app } }, body: request }));
  }

  /** Give the app to a catalog entity, or accept its entity's new owner */
  giveApp(app: string, request: api.EntityRequest, options?: RequestOptions): Promise<api.AppStatus> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/entity', { params: { path: { app } }, body: request }));
  }

  /** What differs between two releases, or what a promotion would change */
  getDiff(app: string, query: { stage?: string; from?: number; to?: number } = {}, options?: RequestOptions): Promise<api.ReleaseDiff> {
    return send(this.#backend, options, client => client.GET('/apps/{app}/diff', { params: { path: { app }, query } }));
  }

  /** The commits and pull requests that a release brings, and takes away */
  getChanges(app: string, query: { stage?: string; from?: number; to?: number; rollout?: string } = {}, options?: RequestOptions): Promise<api.Changes> {
    return send(this.#backend, options, client => client.GET('/apps/{app}/changes', { params: { path: { app }, query } }));
  }

  /** The first release that holds a commit or a pull request, and the stages that run it */
  findCommit(app: string, query: { q: string }, options?: RequestOptions): Promise<api.Whereabouts> {
    return send(this.#backend, options, client => client.GET('/apps/{app}/where', { params: { path: { app }, query } }));
  }

  /** Put a release in a stage as soon as the stage's policy allows */
  requestPromotion(app: string, stage: string, request: api.PromotionRequest = {}, options?: RequestOptions): Promise<api.PromotionOutcome> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/stages/{stage}/requests', { params: { path: { app, stage } }, body: request }));
  }

  /** Take a waiting release out of the stage's line */
  withdrawPromotion(app: string, stage: string, request: api.WithdrawalRequest = {}, options?: RequestOptions): Promise<api.AppStatus> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/stages/{stage}/withdrawals', { params: { path: { app, stage } }, body: request }));
  }

  /** Approve a release for a stage */
  approve(app: string, stage: string, request: api.ApprovalRequest = {}, options?: RequestOptions): Promise<api.PromotionOutcome> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/stages/{stage}/approvals', { params: { path: { app, stage } }, body: request }));
  }

  /** Go back to a release that has succeeded in the stage */
  rollBack(app: string, stage: string, request: api.RollbackRequest = {}, options?: RequestOptions): Promise<api.PromotionResult> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/stages/{stage}/rollbacks', { params: { path: { app, stage } }, body: request }));
  }

  /** Put a release in a stage past the stages before it and past its policy */
  bypass(app: string, stage: string, request: api.BypassRequest, options?: RequestOptions): Promise<api.PromotionResult> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/stages/{stage}/bypasses', { params: { path: { app, stage } }, body: request }));
  }

  /** Render the stage's release again, with today's settings */
  redeploy(app: string, stage: string, options?: RequestOptions): Promise<api.PromotionResult> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/stages/{stage}/redeployments', { params: { path: { app, stage } } }));
  }

  /** Redeploy the stage's release, and replace its pods */
  restart(app: string, stage: string, request: api.RestartRequest = {}, options?: RequestOptions): Promise<api.PromotionResult> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/stages/{stage}/restarts', { params: { path: { app, stage } }, body: request }));
  }

  /** Roll out again what failed or was aborted in the stage */
  retry(app: string, stage: string, request: api.RetryRequest = {}, options?: RequestOptions): Promise<api.PromotionResult> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/stages/{stage}/retry', { params: { path: { app, stage } }, body: request }));
  }

  /** End the stage's unfinished rollout */
  abort(app: string, stage: string, request: api.AbortRequest = {}, options?: RequestOptions): Promise<api.Rollout> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/stages/{stage}/abort', { params: { path: { app, stage } }, body: request }));
  }

  /** Let a canary go on that waits for a person */
  continueCanary(app: string, stage: string, request: api.ContinueRequest = {}, options?: RequestOptions): Promise<api.Rollout> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/stages/{stage}/continue', { params: { path: { app, stage } }, body: request }));
  }

  /** What a promotion would write over the objects that run in the stage */
  getAdoption(app: string, stage: string, query: { release?: number; revisions?: string } = {}, options?: RequestOptions): Promise<api.Adoption> {
    return send(this.#backend, options, client => client.GET('/apps/{app}/stages/{stage}/adoption', { params: { path: { app, stage }, query } }));
  }

  /** Stop writing to the stage's objects */
  pause(app: string, stage: string, request: api.PauseRequest = {}, options?: RequestOptions): Promise<api.AppStatus> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/stages/{stage}/pause', { params: { path: { app, stage } }, body: request }));
  }

  /** End a pause that was asked for here */
  resume(app: string, stage: string, options?: RequestOptions): Promise<api.AppStatus> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/stages/{stage}/resume', { params: { path: { app, stage } } }));
  }

  /** What was changed by hand in the stage, and what a resume would do about each change */
  listEdits(app: string, stage: string, options?: RequestOptions): Promise<api.StageEdits> {
    return send(this.#backend, options, client => client.GET('/apps/{app}/stages/{stage}/edits', { params: { path: { app, stage } } }));
  }

  /** The objects that the stage has, each with its health */
  listObjects(app: string, stage: string, options?: RequestOptions): Promise<api.StageObjects> {
    return send(this.#backend, options, client => client.GET('/apps/{app}/stages/{stage}/objects', { params: { path: { app, stage } } }));
  }

  /** What the app's pods in the stage have printed */
  getPodLogs(app: string, stage: string, query: { workload?: string; pod?: string; lines?: number; cursor?: string } = {}, options?: RequestOptions): Promise<api.PodLogs> {
    return send(this.#backend, options, client => client.GET('/apps/{app}/stages/{stage}/logs', { params: { path: { app, stage }, query } }));
  }

  /** Remove a stage's objects and history */
  decommissionStage(app: string, stage: string, request: api.DecommissionRequest = {}, options?: RequestOptions): Promise<api.DecommissionResult> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/stages/{stage}/decommission', { params: { path: { app, stage } }, body: request }));
  }

  /** Remove all of the app's objects and history, and free its name */
  decommissionApp(app: string, request: api.DecommissionRequest = {}, options?: RequestOptions): Promise<api.DecommissionResult> {
    return send(this.#backend, options, client => client.POST('/apps/{app}/decommission', { params: { path: { app } }, body: request }));
  }

  /** The four DORA measures of each stage, from the stored history */
  getDora(app: string, query: { days?: number } = {}, options?: RequestOptions): Promise<api.Dora> {
    return send(this.#backend, options, client => client.GET('/apps/{app}/dora', { params: { path: { app }, query } }));
  }

  /** What happened to the app's stages between rollouts, newest first */
  listEvents(app: string, query: { stage?: string; limit?: number; cursor?: string } = {}, options?: RequestOptions): Promise<api.StageEventPage> {
    return send(this.#backend, options, client => client.GET('/apps/{app}/events', { params: { path: { app }, query } }));
  }

  /** The app's rollouts, newest first */
  listRollouts(app: string, query: { stage?: string; limit?: number; cursor?: string } = {}, options?: RequestOptions): Promise<api.RolloutPage> {
    return send(this.#backend, options, client => client.GET('/apps/{app}/rollouts', { params: { path: { app }, query } }));
  }

  /** One rollout, with its metadata, workloads and checks */
  getRollout(app: string, rollout: string, options?: RequestOptions): Promise<api.RolloutDetail> {
    return send(this.#backend, options, client => client.GET('/apps/{app}/rollouts/{rollout}', { params: { path: { app, rollout } } }));
  }

  /** The rollout's trace, followed by those of its lineage */
  getTrace(app: string, rollout: string, options?: RequestOptions): Promise<api.Lineage> {
    return send(this.#backend, options, client => client.GET('/apps/{app}/rollouts/{rollout}/trace', { params: { path: { app, rollout } } }));
  }

  /** The end of what each finished attempt of a task printed */
  getCheckLogs(app: string, rollout: string, check: string, options?: RequestOptions): Promise<api.CheckLogs> {
    return send(this.#backend, options, client => client.GET('/apps/{app}/rollouts/{rollout}/checks/{check}/logs', { params: { path: { app, rollout, check } } }));
  }

  /** The last lines of the container whose crash failed the workload */
  getWorkloadLogs(app: string, rollout: string, workload: string, options?: RequestOptions): Promise<api.WorkloadLogs> {
    return send(this.#backend, options, client => client.GET('/apps/{app}/rollouts/{rollout}/workloads/{workload}/logs', { params: { path: { app, rollout, workload } } }));
  }
}
