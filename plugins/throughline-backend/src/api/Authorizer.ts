import type {
  AuthService,
  BackstageCredentials,
  PermissionsRegistryService,
  PermissionsService,
} from '@backstage/backend-plugin-api';
import { AuthenticationError, NotAllowedError } from '@backstage/errors';
import {
  AuthorizeResult,
  type BasicPermission,
  type ResourcePermission,
} from '@backstage/plugin-permission-common';
import {
  createConditionAuthorizer,
  createConditionTransformer,
} from '@backstage/plugin-permission-node';
import {
  appReadPermission,
  appResourceRef,
  type RESOURCE_TYPE_APP,
} from '@throughline/backstage-plugin-common';
import type { Settings } from '../config/settings';
import type { AppCondition } from '../database/fleet/conditionTest';
import type { Store } from '../database/Store';
import type { App } from '../model/apps';
import { explainDenial } from './explainDenial';
import { resourceRef, type AppResource } from './permissions';

export type AppPermission = ResourcePermission<typeof RESOURCE_TYPE_APP>;

export interface Caller {
  /** A user's entity ref, or a service's subject. */
  name: string;
  /** Throws unless the caller has the permission. */
  require(
    permission: AppPermission,
    resource: { app: string; stage?: string },
  ): Promise<void>;
  /** For an app that may not exist, so that no condition can be judged: throws if the caller is denied the permission outright. */
  requireForNew(permission: AppPermission, app: string): Promise<void>;
  /** For what concerns the whole portal, which a token for some apps may not do. */
  requireOverall(permission: BasicPermission): Promise<void>;
  /** Asks the policy once, for any number of apps. */
  judge(
    permission: AppPermission,
  ): Promise<(app: App, stage?: string) => boolean>;
  /** What `judge` says of whole apps, for the database to apply. */
  conditionOf(permission: AppPermission): Promise<AppCondition>;
}

export class Authorizer {
  constructor(
    private readonly services: {
      auth: AuthService;
      permissions: PermissionsService;
      permissionsRegistry: PermissionsRegistryService;
      store: Store;
    },
    private readonly serviceTokens: Settings['serviceTokens'],
  ) {}

  callerOf(credentials: BackstageCredentials): Caller {
    const { auth, permissions, permissionsRegistry, store } = this.services;
    let name: string;
    // No policy is asked about a service, so its apps are limited here.
    let limit: string[] | undefined;
    if (auth.isPrincipal(credentials, 'user')) {
      name = credentials.principal.userEntityRef;
    } else if (auth.isPrincipal(credentials, 'service')) {
      name = credentials.principal.subject;
      limit = this.serviceTokens.find(({ subject }) => subject === name)?.apps;
    } else {
      throw new AuthenticationError('Sign in, or send a token.');
    }
    const inLimit = (app: string) =>
      limit?.some(pattern =>
        pattern.endsWith('*')
          ? app.startsWith(pattern.slice(0, -1))
          : app === pattern,
      ) ?? true;
    const assertInLimit = (app: string) => {
      if (!inLimit(app))
        throw new NotAllowedError(
          `The token of ${name} is not for the app ${app}. Ask the portal's operator to add it in throughline.serviceTokens.`,
        );
    };

    const decisionOn = async (permission: AppPermission) =>
      (
        await permissions.authorizeConditional([{ permission }], {
          credentials,
        })
      )[0];
    const rules = () => permissionsRegistry.getPermissionRuleset(resourceRef);
    const policyOn = async (permission: AppPermission) => {
      const decision = await decisionOn(permission);
      const allows = createConditionAuthorizer(rules());
      return (resource: AppResource) => allows(decision, resource);
    };
    /** The app's owner, if owning the app is all that the caller lacks. Only who may see the app learns who that is. */
    const ownerToAsk = async (
      permission: AppPermission,
      resource: AppResource,
    ) => {
      const owner = (await store.apps.find(resource.name))?.entity.owner;
      const isForOwners =
        owner !== undefined &&
        (await policyOn(permission))({
          ...resource,
          owner: name.toLowerCase(),
        }) &&
        (await policyOn(appReadPermission))({ name: resource.name, owner });
      return isForOwners ? owner : undefined;
    };

    return {
      name,
      async require(permission, { app, stage }) {
        assertInLimit(app);
        const ref = appResourceRef(app, stage);
        const [{ result }] = await permissions.authorize(
          [{ permission, resourceRef: ref }],
          { credentials },
        );
        if (result === AuthorizeResult.ALLOW) return;
        throw new NotAllowedError(
          explainDenial(
            permission.name,
            { app, stage },
            await ownerToAsk(permission, { name: app, stage }),
          ),
        );
      },
      async requireForNew(permission, app) {
        assertInLimit(app);
        const { result } = await decisionOn(permission);
        if (result === AuthorizeResult.DENY)
          throw new NotAllowedError(
            explainDenial(permission.name, { app }, undefined),
          );
      },
      async requireOverall(permission) {
        if (limit)
          throw new NotAllowedError(
            `The token of ${name} is for some apps only. Use one that throughline.serviceTokens does not limit.`,
          );
        const [{ result }] = await permissions.authorize([{ permission }], {
          credentials,
        });
        if (result !== AuthorizeResult.ALLOW)
          throw new NotAllowedError(
            `You are not allowed to do this. Ask the portal's operator for the permission ${permission.name}.`,
          );
      },
      async judge(permission) {
        const allows = await policyOn(permission);
        return (app, stage) =>
          inLimit(app.name) &&
          allows({ name: app.name, owner: app.entity.owner, stage });
      },
      async conditionOf(permission) {
        const decision = await decisionOn(permission);
        const allOf: AppCondition[] = limit ? [limitCondition(limit)] : [];
        if (decision.result === AuthorizeResult.CONDITIONAL)
          allOf.push(createConditionTransformer(rules())(decision.conditions));
        else if (decision.result !== AuthorizeResult.ALLOW)
          return { anyOf: [] };
        return { allOf };
      },
    };
  }
}

function limitCondition(patterns: string[]): AppCondition {
  const isPrefix = (pattern: string) => pattern.endsWith('*');
  return {
    anyOf: [
      { key: 'name', values: patterns.filter(pattern => !isPrefix(pattern)) },
      ...patterns
        .filter(isPrefix)
        .map(pattern => ({ nameStartsWith: pattern.slice(0, -1) })),
    ],
  };
}
