import type {
  AuthService,
  BackstageCredentials,
  DiscoveryService,
} from '@backstage/backend-plugin-api';
import { ResponseError } from '@backstage/errors';
import {
  ThroughlineClient,
  type RequestOptions,
} from '@throughline/backstage-plugin-common';

const REQUEST_MS = 60_000;

/** Throughline's API, as one caller. */
export class Backend {
  constructor(
    private readonly services: {
      auth: AuthService;
      discovery: DiscoveryService;
    },
    private readonly credentials: BackstageCredentials,
    private readonly signal?: AbortSignal,
  ) {}

  async call<Reply>(
    request: (
      client: ThroughlineClient,
      options: RequestOptions,
    ) => Promise<Reply>,
  ): Promise<Reply> {
    const { auth, discovery } = this.services;
    const { token } = await auth.getPluginRequestToken({
      onBehalfOf: this.credentials,
      targetPluginId: 'throughline',
    });
    return request(new ThroughlineClient({ discoveryApi: discovery }), {
      token,
      signal: AbortSignal.any([
        AbortSignal.timeout(REQUEST_MS),
        ...(this.signal ? [this.signal] : []),
      ]),
    });
  }
}

/** Undefined if there was no answer. */
export function statusCodeOf(error: unknown): number | undefined {
  return error instanceof ResponseError ? error.statusCode : undefined;
}

/** The backend's own error, where it gave one. */
export function causeOf(error: unknown): unknown {
  return error instanceof ResponseError ? error.cause : error;
}
