import { ResponseError } from '@backstage/errors';
import type {
  AbortRequest,
  ContinueRequest,
  AppPage,
  AppSummary,
  Dora,
  Fleet,
  ApprovalList,
  ApprovalRequest,
  AppStatus,
  AwaitedApproval,
  BypassRequest,
  Changes,
  CheckLogs,
  FleetWhereabouts,
  Lineage,
  PauseRequest,
  PodLogs,
  PromotionOutcome,
  PromotionRequest,
  PromotionResult,
  RejectionRequest,
  Release,
  ReleaseDiff,
  ReleasePage,
  ReleaseProgress,
  ReleaseRequest,
  ReleaseResult,
  RetryRequest,
  RollbackRequest,
  Rollout,
  RolloutDetail,
  RolloutPage,
  Span,
  StageEdits,
  StageEvent,
  StageEventPage,
  StageObject,
  StageObjects,
  StageStatus,
  Whereabouts,
  WithdrawalRequest,
  WorkloadLogs,
} from '@throughline/backstage-plugin-common';
import type { ThroughlineApi } from '../api/throughlineApiRef';
import { APPLIES, aRelease, aRollout, aSpan, at } from './replies';

/** The error that the real client throws for a refusal. */
export function refusal(status: number, message: string): Promise<Error> {
  const body = JSON.stringify({
    error: { name: 'Error', message },
    response: { statusCode: status },
  });
  return ResponseError.fromResponse({
    status,
    statusText: 'Refused',
    ok: false,
    redirected: false,
    type: 'basic',
    url: '',
    headers: new Headers({ 'content-type': 'application/json' }),
    text: async () => body,
  });
}

type Call = keyof ThroughlineApi;

/** A backend for the app `shop`, which a test changes by writing to its fields. */
export class FakeApi implements Partial<ThroughlineApi> {
  status: AppStatus;
  /** Rollouts that no stage shows any more. */
  history: Rollout[] = [];
  details: Record<string, Partial<RolloutDetail>> = {};
  spans: Record<string, Span[]> = {};
  logs: Record<string, CheckLogs> = {};
  workloadLogs: Record<string, WorkloadLogs> = {};
  events: StageEvent[] = [];
  edits: StageEdits = { summary: 'Nothing was edited.', edits: [] };
  /** By stage. */
  objects: Record<string, StageObject[]> = {};
  /** By the cursor that asks for them; the first is under ''. */
  podLogs: Record<string, PodLogs> = {};
  approvals: AwaitedApproval[] = [];
  apps: AppSummary[] = [];
  dora: Dora = { since: at(-29 * 86_400), until: at(0), stages: [] };
  /** Newest first. */
  releases: Release[] = [aRelease(1)];
  /** What a diff holds beside the change of image. */
  diff: Partial<ReleaseDiff> = {};
  /** By default, those of an app whose source is a folder. */
  changes: Partial<Changes> = {
    notes: [
      "The commits of the app's source are not listed, because it is not in a repo on GitHub, GitLab or Gitea.",
    ],
    untracked: true,
  };
  /** By the search that finds them. */
  whereabouts: Record<string, Whereabouts> = {};
  errors: Partial<Record<Call, Error>> = {};
  readonly calls: Call[] = [];
  readonly #requests: [Call, object][] = [];

  constructor(stages: StageStatus[]) {
    this.status = {
      app: 'shop',
      entityRef: 'component:default/shop',
      pipeline: 'default',
      source: { problems: [] },
      release: aRelease(1),
      stages,
    };
  }

  count(call: Call): number {
    return this.calls.filter(name => name === call).length;
  }

  /** What each such call asked for, refused or not. */
  sent(call: Call): object[] {
    return this.#requests.flatMap(([name, request]) =>
      name === call ? [request] : [],
    );
  }

  async getStatus(): Promise<AppStatus> {
    return this.#reply('getStatus', this.status);
  }

  async listEdits(): Promise<StageEdits> {
    return this.#reply('listEdits', this.edits);
  }

  async listObjects(_app: string, stage: string): Promise<StageObjects> {
    return this.#reply(
      'listObjects',
      {
        cluster: 'local',
        namespace: `shop-${stage}`,
        objects: this.objects[stage] ?? [],
      },
      { stage },
    );
  }

  async getPodLogs(
    _app: string,
    stage: string,
    query: { workload?: string; cursor?: string } = {},
  ): Promise<PodLogs> {
    const { cursor = '' } = query;
    return this.#reply(
      'getPodLogs',
      this.podLogs[cursor] ?? { containers: [], cursor },
      { stage, ...query },
    );
  }

  async redeploy(_app: string, stage: string): Promise<PromotionResult> {
    return this.#start('redeploy', stage, {}, { id: 'redeployed' });
  }

  async restart(
    _app: string,
    stage: string,
    request = {},
  ): Promise<PromotionResult> {
    return this.#start('restart', stage, request, { id: 'restarted' });
  }

  async listApprovals(): Promise<ApprovalList> {
    return this.#reply('listApprovals', {
      items: this.approvals,
      total: this.approvals.length,
    });
  }

  /** It pages, and leaves the filters to the backend's tests. */
  async listApps(
    query: { cursor?: string; limit?: number } = {},
  ): Promise<AppPage> {
    const from = Number(query.cursor ?? 0);
    const to = from + (query.limit ?? 100);
    return this.#reply(
      'listApps',
      {
        items: this.apps.slice(from, to),
        total: this.apps.length,
        nextCursor: to < this.apps.length ? String(to) : undefined,
      },
      query,
    );
  }

  async getFleet(): Promise<Fleet> {
    const apps = this.apps.length;
    return this.#reply('getFleet', {
      apps,
      withoutEntity: 0,
      states: [],
      owners: [{ owner: 'group:default/payments', apps }],
      stages: [],
    });
  }

  async getFleetDora(): Promise<Dora> {
    return this.#reply('getFleetDora', this.dora);
  }

  async requestPromotion(
    _app: string,
    name: string,
    request: PromotionRequest = {},
  ): Promise<PromotionOutcome> {
    const { release = 0 } = request;
    const stage = this.#stage(name);
    const { waitingFor } = stage.next;
    if (!waitingFor)
      return { release, ...this.#start('requestPromotion', name, request) };
    const pending = this.#reply(
      'requestPromotion',
      { release, since: at(0), waitingFor, approvals: [] },
      { stage: name, ...request },
    );
    stage.waiting = [pending];
    return { release, pending, created: false };
  }

  async approve(
    _app: string,
    stage: string,
    request: ApprovalRequest = {},
  ): Promise<PromotionOutcome> {
    return {
      release: request.release ?? 0,
      ...this.#start('approve', stage, request),
    };
  }

  async withdrawPromotion(
    _app: string,
    stage: string,
    request: WithdrawalRequest = {},
  ): Promise<AppStatus> {
    this.#reply('withdrawPromotion', {}, { stage, ...request });
    this.#stage(stage).waiting = undefined;
    return this.status;
  }

  async rollBack(
    _app: string,
    stage: string,
    request: RollbackRequest = {},
  ): Promise<PromotionResult> {
    return this.#start('rollBack', stage, request, {
      decision: {
        kind: 'rollback',
        rolledBack: this.#stage(stage).rollout?.release,
      },
    });
  }

  async bypass(
    _app: string,
    stage: string,
    request: BypassRequest,
  ): Promise<PromotionResult> {
    return this.#start('bypass', stage, request, {
      decision: { kind: 'bypass' },
    });
  }

  async retry(
    _app: string,
    stage: string,
    request: RetryRequest = {},
  ): Promise<PromotionResult> {
    return this.#start('retry', stage, request, { id: 'retried' });
  }

  async abort(
    _app: string,
    name: string,
    request: AbortRequest = {},
  ): Promise<Rollout> {
    const stage = this.#stage(name);
    if (!stage.rollout) throw new Error(`${name} has no rollout.`);
    stage.rollout = this.#reply<Rollout>(
      'abort',
      { ...stage.rollout, state: 'Aborted' },
      { stage: name, ...request },
    );
    return stage.rollout;
  }

  async continueCanary(
    _app: string,
    name: string,
    request: ContinueRequest = {},
  ): Promise<Rollout> {
    return this.#reply('continueCanary', this.#stage(name).rollout!, {
      stage: name,
      ...request,
    });
  }

  async reject(
    _app: string,
    id: number,
    request: RejectionRequest = {},
  ): Promise<ReleaseProgress> {
    return this.#setRejection('reject', id, request);
  }

  async reinstate(
    _app: string,
    id: number,
    request: RejectionRequest = {},
  ): Promise<ReleaseProgress> {
    return this.#setRejection('reinstate', id, request);
  }

  async confirmRemoval(_app: string, release: number, request = {}) {
    return this.#reply(
      'confirmRemoval',
      { release, removals: [] },
      { release, ...request },
    );
  }

  async createRelease(
    _app: string,
    request: ReleaseRequest,
  ): Promise<ReleaseResult> {
    const release = this.#reply(
      'createRelease',
      aRelease(this.releases.length + 1),
      request,
    );
    this.releases.unshift(release);
    this.status.release = release;
    return { release, created: true, warnings: [] };
  }

  /** It searches images alone. */
  async listReleases(
    _app: string,
    query: { q?: string; cursor?: string; limit?: number } = {},
  ): Promise<ReleasePage> {
    const { q = '', cursor = Infinity, limit = 20 } = query;
    const found = this.releases.filter(
      ({ id, workloads }) =>
        id < Number(cursor) && workloads.some(({ image }) => image.includes(q)),
    );
    return this.#reply(
      'listReleases',
      {
        items: found.slice(0, limit).map(release => ({
          release,
          rollouts: this.#rollouts().filter(
            each => each.release === release.id,
          ),
        })),
        nextCursor:
          found.length > limit ? String(found[limit - 1].id) : undefined,
      },
      query,
    );
  }

  async getDiff(
    _app: string,
    query: { stage?: string; from?: number; to?: number } = {},
  ): Promise<ReleaseDiff> {
    const { stage, to = 0 } = query;
    const from =
      query.from ??
      (stage ? this.#stage(stage).lastSucceeded?.release : undefined);
    const imageOf = (id?: number) =>
      id === undefined ? undefined : aRelease(id).workloads[0].image;
    return this.#reply(
      'getDiff',
      {
        stage,
        from,
        to,
        images: [{ name: 'api', from: imageOf(from), to: imageOf(to) }],
        artifacts: [],
        metadata: [],
        documents: [],
        ...this.diff,
      },
      query,
    );
  }

  async getChanges(
    _app: string,
    query: Parameters<ThroughlineApi['getChanges']>[1] = {},
  ): Promise<Changes> {
    const { commits = [], removed = [] } = this.changes;
    return this.#reply(
      'getChanges',
      {
        from: query.from,
        to: query.to ?? 0,
        commits,
        total: commits.length,
        removed,
        removedTotal: removed.length,
        notes: [],
        ...this.changes,
      },
      query,
    );
  }

  async findCommit(_app: string, query: { q: string }): Promise<Whereabouts> {
    const found = this.#reply('findCommit', this.whereabouts, query)[query.q];
    if (!found) throw await refusal(404, `There is no commit ${query.q}.`);
    return found;
  }

  async findCommitInFleet(query: { q: string }): Promise<FleetWhereabouts> {
    const found = this.whereabouts[query.q];
    const entityRef = this.status.entityRef;
    return this.#reply(
      'findCommitInFleet',
      { items: found ? [{ app: 'shop', entityRef, found }] : [], more: false },
      query,
    );
  }

  async pause(
    _app: string,
    stage: string,
    { reason }: PauseRequest = {},
  ): Promise<AppStatus> {
    return this.#setPause('pause', stage, {
      by: 'user:default/ana',
      source: 'request',
      reason,
      since: at(0),
    });
  }

  async resume(_app: string, stage: string): Promise<AppStatus> {
    return this.#setPause('resume', stage, undefined);
  }

  async listEvents(
    _app: string,
    { stage }: { stage?: string } = {},
  ): Promise<StageEventPage> {
    return this.#reply('listEvents', {
      items: this.events.filter(event => event.stage === stage),
    });
  }

  async listRollouts(): Promise<RolloutPage> {
    return this.#reply('listRollouts', { items: this.#rollouts() });
  }

  async getRollout(_app: string, id: string): Promise<RolloutDetail> {
    const rollout = await this.#find(id);
    return this.#reply('getRollout', {
      rollout,
      release: aRelease(rollout.release),
      cluster: 'local',
      namespace: `shop-${rollout.stage}`,
      metadata: [],
      workloads: [],
      checks: [],
      ...this.details[id],
    });
  }

  async getTrace(_app: string, id: string): Promise<Lineage> {
    const rollouts = [
      await this.#find(id),
      ...this.#rollouts().filter(each => each.id !== id),
    ];
    return this.#reply('getTrace', {
      rollouts: rollouts.map(each => ({
        ...each,
        traits:
          this.status.stages.find(({ name }) => name === each.stage)?.traits ??
          APPLIES,
        spans: this.spans[each.id] ?? [aSpan(`shop ${each.stage}`)],
      })),
    });
  }

  async getCheckLogs(
    _app: string,
    _rollout: string,
    check: string,
  ): Promise<CheckLogs> {
    return this.#reply('getCheckLogs', this.logs[check] ?? { attempts: [] });
  }

  async getWorkloadLogs(
    _app: string,
    _rollout: string,
    workload: string,
  ): Promise<WorkloadLogs> {
    return this.#reply('getWorkloadLogs', this.workloadLogs[workload] ?? {});
  }

  #stage(name: string): StageStatus {
    const stage = this.status.stages.find(each => each.name === name);
    if (!stage) throw new Error(`There is no stage ${name}.`);
    return stage;
  }

  #start(
    call: Call,
    name: string,
    request: { release?: number; rollout?: string },
    rest: Partial<Rollout> = {},
  ): PromotionResult {
    const stage = this.#stage(name);
    const rollout = this.#reply(
      call,
      aRollout(name, request.release ?? stage.rollout?.release ?? 0, {
        state: 'Pending',
        reason: 'Starting.',
        createdAt: at(3_600),
        ...rest,
      }),
      { stage: name, ...request },
    );
    Object.assign(stage, {
      rollout,
      waiting: undefined,
      next: { reason: 'It is being rolled out.' },
    });
    return { rollout, created: true };
  }

  #setRejection(
    call: 'reject' | 'reinstate',
    id: number,
    request: RejectionRequest,
  ): ReleaseProgress {
    this.#reply(call, {}, { release: id, ...request });
    const rejected =
      call === 'reject'
        ? { by: 'user:default/ana', time: at(0), ...request }
        : undefined;
    const release = { ...aRelease(id), rejected };
    this.releases = this.releases.map(each =>
      each.id === id ? release : each,
    );
    if (this.status.release?.id === id) this.status.release = release;
    for (const stage of this.status.stages)
      if (stage.rollout?.release === id) stage.rejected = rejected;
    return { release, stages: [] };
  }

  #setPause(
    call: 'pause' | 'resume',
    stage: string,
    pause: StageStatus['pause'],
  ): AppStatus {
    const stages = this.status.stages.map(each =>
      each.name === stage ? { ...each, pause } : each,
    );
    this.status = this.#reply(call, { ...this.status, stages });
    return this.status;
  }

  #rollouts(): Rollout[] {
    const shown = this.status.stages.flatMap(stage =>
      [stage.rollout ?? [], stage.lastSucceeded ?? []].flat(),
    );
    return [...new Set([...shown, ...this.history])];
  }

  async #find(id: string): Promise<Rollout> {
    const rollout = this.#rollouts().find(each => each.id === id);
    if (!rollout)
      throw await refusal(404, `The app shop has no rollout ${id}.`);
    return rollout;
  }

  #reply<T>(call: Call, body: T, request?: object): T {
    this.calls.push(call);
    if (request) this.#requests.push([call, request]);
    if (this.errors[call]) throw this.errors[call];
    return JSON.parse(JSON.stringify(body));
  }
}
