import type { PermissionsRegistryService } from '@backstage/backend-plugin-api';
import {
  createConditionExports,
  createPermissionResourceRef,
  createPermissionRule,
} from '@backstage/plugin-permission-node';
import {
  doctorReadPermission,
  RESOURCE_TYPE_APP,
  throughlinePermissions,
} from '@throughline/backstage-plugin-common';
import { z } from 'zod';
import type { CatalogApps } from '../intake/catalog/CatalogApps';

/** What a permission rule sees. */
export interface AppResource {
  name: string;
  owner?: string;
  stage?: string;
}

export interface AppFilter {
  key: keyof AppResource;
  values: string[];
}

export const resourceRef = createPermissionResourceRef<
  AppResource,
  AppFilter
>().with({
  pluginId: 'throughline',
  resourceType: RESOURCE_TYPE_APP,
});

const isOwner = createPermissionRule({
  name: 'IS_APP_OWNER',
  description: "The app's entity is owned by one of these users or groups",
  resourceRef,
  paramsSchema: z.object({
    claims: z.array(z.string()).describe('Entity refs'),
  }),
  apply: ({ owner }, { claims }) =>
    claims.some(claim => claim.toLowerCase() === owner),
  toQuery: ({ claims }) => ({
    key: 'owner',
    values: claims.map(claim => claim.toLowerCase()),
  }),
});

const isApp = createPermissionRule({
  name: 'IS_APP',
  description: 'The app has one of these names',
  resourceRef,
  paramsSchema: z.object({ apps: z.array(z.string()).describe('App names') }),
  apply: ({ name }, { apps }) => apps.includes(name),
  toQuery: ({ apps }) => ({ key: 'name', values: apps }),
});

const isStage = createPermissionRule({
  name: 'IS_STAGE',
  description: 'The action is in one of these stages',
  resourceRef,
  paramsSchema: z.object({
    stages: z.array(z.string()).describe('Stage names'),
  }),
  apply: ({ stage }, { stages }) =>
    stage !== undefined && stages.includes(stage),
  toQuery: ({ stages }) => ({ key: 'stage', values: stages }),
});

/** The rules that a policy's conditions may name. */
export const appRules = { isOwner, isApp, isStage };

const exported = createConditionExports({ resourceRef, rules: appRules });

/** A typed condition for each rule, for a permission policy. */
export const appConditions = exported.conditions;

/** A policy's answer that allows the permission where the conditions hold. */
export const createAppConditionalDecision = exported.createConditionalDecision;

export function registerPermissions(
  registry: PermissionsRegistryService,
  apps: CatalogApps,
): void {
  registry.addPermissions([doctorReadPermission]);
  registry.addResourceType({
    resourceRef,
    permissions: throughlinePermissions,
    rules: Object.values(appRules),
    getResources: refs =>
      Promise.all(
        refs.map(async ref => {
          const [name, stage] = ref.split(':');
          const app = await apps.find(name);
          return app && { name, owner: app.entity.owner, stage };
        }),
      ),
  });
}
