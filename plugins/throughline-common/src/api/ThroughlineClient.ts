import { ResponseError } from '@backstage/errors';
import type * as api from './types';

export interface ThroughlineClientOptions {
  discoveryApi: { getBaseUrl(pluginId: string): Promise<string> };
  fetchApi?: { fetch: typeof fetch };
}

export interface RequestOptions {
  /** A Backstage token. The frontend's fetch API adds its own. */
  token?: string;
  signal?: AbortSignal;
}

export type PageQuery = {
  limit?: number;
  cursor?: string;
};

export type HistoryQuery = PageQuery & { stage?: string };

export type AppQuery = PageQuery & {
  owner?: string;
  q?: string;
  state?: api.FleetState;
  hasEntity?: boolean;
};

/** Calls the routes of `openapi.yaml`. A refusal throws Backstage's `ResponseError`. */
export class ThroughlineClient {
  readonly #options: ThroughlineClientOptions;

  constructor(options: ThroughlineClientOptions) {
    this.#options = options;
  }

  listApps(
    query: AppQuery = {},
    options?: RequestOptions,
  ): Promise<api.AppPage> {
    return this.#get(`/apps${search(query)}`, options);
  }

  getFleet(
    query: { owner?: string; q?: string } = {},
    options?: RequestOptions,
  ): Promise<api.Fleet> {
    return this.#get(`/fleet${search(query)}`, options);
  }

  getFleetDora(
    query: { owner?: string } = {},
    options?: RequestOptions,
  ): Promise<api.Dora> {
    return this.#get(`/fleet/dora${search(query)}`, options);
  }

  listApprovals(
    query: { app?: string; mine?: boolean; limit?: number } = {},
    options?: RequestOptions,
  ): Promise<api.ApprovalList> {
    return this.#get(`/approvals${search(query)}`, options);
  }

  getDoctorReport(options?: RequestOptions): Promise<api.DoctorReport> {
    return this.#get('/doctor', options);
  }

  getHealth(app: string, options?: RequestOptions): Promise<api.AppHealth> {
    return this.#get(path`/apps/${app}/health`, options);
  }

  listReleases(
    app: string,
    query: PageQuery & { q?: string } = {},
    options?: RequestOptions,
  ): Promise<api.ReleasePage> {
    return this.#get(path`/apps/${app}/releases` + search(query), options);
  }

  getStatus(app: string, options?: RequestOptions): Promise<api.AppStatus> {
    return this.#get(path`/apps/${app}`, options);
  }

  createRelease(
    app: string,
    request: api.ReleaseRequest,
    options?: RequestOptions,
  ): Promise<api.ReleaseResult> {
    return this.#request('POST', path`/apps/${app}/releases`, options, request);
  }

  getRelease(
    app: string,
    release: number,
    options?: RequestOptions,
  ): Promise<api.ReleaseProgress> {
    return this.#get(path`/apps/${app}/releases/${release}`, options);
  }

  requestPromotion(
    app: string,
    stage: string,
    request: api.PromotionRequest = {},
    options?: RequestOptions,
  ): Promise<api.PromotionOutcome> {
    return this.#request(
      'POST',
      path`/apps/${app}/stages/${stage}/requests`,
      options,
      request,
    );
  }

  withdrawPromotion(
    app: string,
    stage: string,
    request: api.WithdrawalRequest = {},
    options?: RequestOptions,
  ): Promise<api.AppStatus> {
    return this.#request(
      'POST',
      path`/apps/${app}/stages/${stage}/withdrawals`,
      options,
      request,
    );
  }

  approve(
    app: string,
    stage: string,
    request: api.ApprovalRequest = {},
    options?: RequestOptions,
  ): Promise<api.PromotionOutcome> {
    return this.#request(
      'POST',
      path`/apps/${app}/stages/${stage}/approvals`,
      options,
      request,
    );
  }

  rollBack(
    app: string,
    stage: string,
    request: api.RollbackRequest = {},
    options?: RequestOptions,
  ): Promise<api.PromotionResult> {
    return this.#request(
      'POST',
      path`/apps/${app}/stages/${stage}/rollbacks`,
      options,
      request,
    );
  }

  bypass(
    app: string,
    stage: string,
    request: api.BypassRequest,
    options?: RequestOptions,
  ): Promise<api.PromotionResult> {
    return this.#request(
      'POST',
      path`/apps/${app}/stages/${stage}/bypasses`,
      options,
      request,
    );
  }

  reject(
    app: string,
    release: number,
    request: api.RejectionRequest = {},
    options?: RequestOptions,
  ): Promise<api.ReleaseProgress> {
    return this.#request(
      'POST',
      path`/apps/${app}/releases/${release}/reject`,
      options,
      request,
    );
  }

  reinstate(
    app: string,
    release: number,
    request: api.RejectionRequest = {},
    options?: RequestOptions,
  ): Promise<api.ReleaseProgress> {
    return this.#request(
      'POST',
      path`/apps/${app}/releases/${release}/reinstate`,
      options,
      request,
    );
  }

  confirmRemoval(
    app: string,
    release: number,
    request: api.ConfirmationRequest = {},
    options?: RequestOptions,
  ): Promise<api.Confirmation> {
    return this.#request(
      'POST',
      path`/apps/${app}/releases/${release}/confirm-removal`,
      options,
      request,
    );
  }

  changePipeline(
    app: string,
    request: api.PipelineRequest,
    options?: RequestOptions,
  ): Promise<api.AppStatus> {
    return this.#request('POST', path`/apps/${app}/pipeline`, options, request);
  }

  giveApp(
    app: string,
    request: api.EntityRequest,
    options?: RequestOptions,
  ): Promise<api.AppStatus> {
    return this.#request('POST', path`/apps/${app}/entity`, options, request);
  }

  getDiff(
    app: string,
    query: { stage?: string; from?: number; to?: number } = {},
    options?: RequestOptions,
  ): Promise<api.ReleaseDiff> {
    return this.#get(path`/apps/${app}/diff` + search(query), options);
  }

  redeploy(
    app: string,
    stage: string,
    options?: RequestOptions,
  ): Promise<api.PromotionResult> {
    return this.#request(
      'POST',
      path`/apps/${app}/stages/${stage}/redeployments`,
      options,
    );
  }

  retry(
    app: string,
    stage: string,
    request: api.RetryRequest = {},
    options?: RequestOptions,
  ): Promise<api.PromotionResult> {
    return this.#request(
      'POST',
      path`/apps/${app}/stages/${stage}/retry`,
      options,
      request,
    );
  }

  abort(
    app: string,
    stage: string,
    request: api.AbortRequest = {},
    options?: RequestOptions,
  ): Promise<api.Rollout> {
    return this.#request(
      'POST',
      path`/apps/${app}/stages/${stage}/abort`,
      options,
      request,
    );
  }

  getDora(
    app: string,
    query: { days?: number } = {},
    options?: RequestOptions,
  ): Promise<api.Dora> {
    return this.#get(path`/apps/${app}/dora` + search(query), options);
  }

  getAdoption(
    app: string,
    stage: string,
    query: { release?: number } = {},
    options?: RequestOptions,
  ): Promise<api.Adoption> {
    return this.#get(
      path`/apps/${app}/stages/${stage}/adoption` + search(query),
      options,
    );
  }

  pause(
    app: string,
    stage: string,
    request: api.PauseRequest = {},
    options?: RequestOptions,
  ): Promise<api.AppStatus> {
    return this.#request(
      'POST',
      path`/apps/${app}/stages/${stage}/pause`,
      options,
      request,
    );
  }

  resume(
    app: string,
    stage: string,
    options?: RequestOptions,
  ): Promise<api.AppStatus> {
    return this.#request(
      'POST',
      path`/apps/${app}/stages/${stage}/resume`,
      options,
    );
  }

  decommissionStage(
    app: string,
    stage: string,
    options?: RequestOptions,
  ): Promise<api.DecommissionResult> {
    return this.#request(
      'POST',
      path`/apps/${app}/stages/${stage}/decommission`,
      options,
    );
  }

  decommissionApp(
    app: string,
    options?: RequestOptions,
  ): Promise<api.DecommissionResult> {
    return this.#request('POST', path`/apps/${app}/decommission`, options);
  }

  listEvents(
    app: string,
    query: HistoryQuery = {},
    options?: RequestOptions,
  ): Promise<api.StageEventPage> {
    return this.#get(path`/apps/${app}/events` + search(query), options);
  }

  listRollouts(
    app: string,
    query: HistoryQuery = {},
    options?: RequestOptions,
  ): Promise<api.RolloutPage> {
    return this.#get(path`/apps/${app}/rollouts` + search(query), options);
  }

  getRollout(
    app: string,
    rollout: string,
    options?: RequestOptions,
  ): Promise<api.RolloutDetail> {
    return this.#get(path`/apps/${app}/rollouts/${rollout}`, options);
  }

  getTrace(
    app: string,
    rollout: string,
    options?: RequestOptions,
  ): Promise<api.Lineage> {
    return this.#get(path`/apps/${app}/rollouts/${rollout}/trace`, options);
  }

  getCheckLogs(
    app: string,
    rollout: string,
    check: string,
    options?: RequestOptions,
  ): Promise<api.CheckLogs> {
    return this.#get(
      path`/apps/${app}/rollouts/${rollout}/checks/${check}/logs`,
      options,
    );
  }

  getWorkloadLogs(
    app: string,
    rollout: string,
    workload: string,
    options?: RequestOptions,
  ): Promise<api.WorkloadLogs> {
    return this.#get(
      path`/apps/${app}/rollouts/${rollout}/workloads/${workload}/logs`,
      options,
    );
  }

  #get<T>(route: string, options?: RequestOptions): Promise<T> {
    return this.#request('GET', route, options);
  }

  async #request<T>(
    method: 'GET' | 'POST',
    route: string,
    options: RequestOptions = {},
    body?: object,
  ): Promise<T> {
    const { discoveryApi, fetchApi = globalThis } = this.#options;
    const baseUrl = await discoveryApi.getBaseUrl('throughline');
    const response = await fetchApi.fetch(`${baseUrl}${route}`, {
      method,
      headers: {
        ...(body && { 'content-type': 'application/json' }),
        ...(options.token && { authorization: `Bearer ${options.token}` }),
      },
      body: body && JSON.stringify(body),
      signal: options.signal,
    });
    if (!response.ok) throw await ResponseError.fromResponse(response);
    return (await response.json()) as T;
  }
}

function path(
  parts: TemplateStringsArray,
  ...values: (string | number | boolean)[]
): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

function search(
  query: Record<string, string | number | boolean | undefined>,
): string {
  const pairs = Object.entries(query).flatMap(([key, value]) =>
    value === undefined ? [] : [path`${key}=${value}`],
  );
  return pairs.length > 0 ? `?${pairs.join('&')}` : '';
}
