import { createValidatedOpenApiRouter } from '@backstage/backend-openapi-utils';
import type {
  AuditorService,
  HttpAuthService,
} from '@backstage/backend-plugin-api';
import { ConflictError, InputError } from '@backstage/errors';
import {
  appReadPermission,
  type LoopHealth,
  type Problem,
} from '@throughline/backstage-plugin-common';
import { json, Router, type RequestHandler } from 'express';
import type { Settings } from '../config/settings';
import type { AppListing } from '../database/fleet/AppListing';
import type { Store } from '../database/Store';
import type { CatalogApps } from '../intake/catalog/CatalogApps';
import type { App } from '../model/apps';
import { audited } from './audited';
import type { AppPermission, Authorizer, Caller } from './Authorizer';
import { readDocument } from './document';
import { explainLimits } from './explainLimits';

/** The one route that takes no token. */
export const HEALTH_PATH = '/health';

/** A request that the OpenAPI document has validated, and whose caller has the operation's permission. */
export interface Call {
  app: App;
  /** A user's entity ref, or a service's subject. */
  caller: string;
  /** For what takes more than the operation's own permission. */
  rights: Pick<Caller, 'require' | 'judge'>;
  params: Record<string, string>;
  query: Record<string, unknown>;
  body: unknown;
}

/** An operation cannot be written without naming its permission. */
export interface Operation {
  permission: AppPermission;
  /** The stage that the permission is asked for, where the path does not name it. */
  stageOf?(params: Call['params']): Promise<string | undefined>;
  handle(call: Call): Promise<object>;
}

/** An operation on no single app. */
export interface Listing {
  list(call: {
    query: Call['query'];
    body: Call['body'];
    caller: Caller;
    /** The only way to its apps: all that the caller may read. */
    visible(): Promise<AppListing>;
  }): Promise<object>;
}

export interface RouterServices {
  httpAuth: HttpAuthService;
  auditor: AuditorService;
  authorizer: Authorizer;
  apps: CatalogApps;
  store: Store;
  settings: Settings;
  loopHealth(): LoopHealth;
  /** Why this backend changes nothing. */
  halt?: Problem;
}

/** Serves each operation of the OpenAPI document, and the document itself. */
export function createRouter(
  operations: Record<string, Operation | Listing>,
  {
    httpAuth,
    auditor,
    authorizer,
    apps,
    store,
    settings,
    loopHealth,
    halt,
  }: RouterServices,
): Router {
  const { document, routes } = readDocument();
  const router = Router().use(json({ limit: settings.limits.requestBytes }));
  router.get(HEALTH_PATH, (_request, response) => {
    const health = loopHealth();
    response.status(health.status === 'stalled' ? 503 : 200).json(health);
  });
  // Backstage's router would serve it as version 3.0, which it is not.
  const published = structuredClone(document);
  router.get('/openapi.json', (request, response) => {
    response.json({ ...published, servers: [{ url: request.baseUrl }] });
  });
  // Its own type knows the routes only of a document that is a constant in the code.
  const validated = createValidatedOpenApiRouter(document) as unknown as Router;

  for (const { operationId, method, path, bodyKeys } of routes) {
    if (path === HEALTH_PATH) continue;
    const operation = operations[operationId];
    if (!operation)
      throw new Error(
        `The OpenAPI document has the operation ${operationId}, which nothing handles.`,
      );
    if (bodyKeys) router[method](path, refuseUnknownKeys(bodyKeys));
    validated[method](path, async (request, response) => {
      const { params, query, body } = request;
      const caller = authorizer.callerOf(
        await httpAuth.credentials(request, { allow: ['user', 'service'] }),
      );
      if ('list' in operation) {
        const visible = async () =>
          store.fleet
            .listing()
            .where(await caller.conditionOf(appReadPermission));
        response.json(await operation.list({ query, body, caller, visible }));
        return;
      }
      const serve = async () => {
        const stage = params.stage ?? (await operation.stageOf?.(params));
        await caller.require(operation.permission, { app: params.app, stage });
        if (halt && method !== 'get')
          throw new ConflictError(`${halt.message} ${halt.fix}`);
        return operation.handle({
          app: await apps.get(params.app),
          caller: caller.name,
          rights: caller,
          params,
          query,
          body,
        });
      };
      response.json(
        await (method === 'get'
          ? serve()
          : audited(auditor, operationId, request, serve)),
      );
    });
  }
  return router.use(validated, explainLimits(settings.limits.requestBytes));
}

/** The validator refuses them too, but does not say which. */
function refuseUnknownKeys(known: string[]): RequestHandler {
  return (request, _response, next) => {
    const unknown = Object.keys(request.body ?? {}).find(
      key => !known.includes(key),
    );
    next(
      unknown === undefined
        ? undefined
        : new InputError(
            `The request has the unknown key "${unknown}". Use ${known.join(', ')}.`,
          ),
    );
  };
}
