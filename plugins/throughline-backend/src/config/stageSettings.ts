import {
  explainInvalidMetadata,
  resolvePlatform,
} from '@throughline/backstage-plugin-spec';
import { z } from 'zod';
import type { DriverDefinition } from '../model/drivers';
import { messageOf } from '../runtime/messageOf';
import { explained, flag, httpUrl, name } from './fields';
import { explainInvalidTemplate } from './namespaceTemplate';
import { policyFields } from './policySettings';
import { releasePullRequestSettings } from './releasePullRequestSettings';

function explainInvalidPlatform(layer: unknown): string | undefined {
  try {
    resolvePlatform(layer);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export const platform = explained(
  z.record(z.string(), z.unknown()),
  explainInvalidPlatform,
);

export const hook = z.strictObject({
  url: httpUrl,
  token: z.string().min(1).optional(),
  timeoutSeconds: z.coerce.number().positive().max(120).default(10),
});

const stageNames = z.array(z.string());
const after = z.union(
  [
    stageNames,
    z.strictObject({ all: stageNames }),
    z.strictObject({ any: stageNames.min(1) }),
  ],
  { error: 'write a list of stages, { all: [...] } or { any: [...] }' },
);

const fields = z.strictObject({
  after: after.optional(),
  ...policyFields,
  promotion: z.enum(['automatic', 'manual']).optional(),

  releasePullRequest: z
    .union([releasePullRequestSettings, z.literal(false)])
    .optional(),
  cluster: z.string().min(1).optional(),
  namespace: explained(z.string(), explainInvalidTemplate).optional(),
  createNamespace: flag.optional(),
  namespaceAccess: z.enum(['own', 'unclaimed', 'shared']).optional(),
  metadata: explained(
    z.record(z.string(), z.string()),
    explainInvalidMetadata,
  ).optional(),
  platform: platform.optional(),
  hook: z.union([hook, z.literal(false)]).optional(),
  fiaasApplications: flag.optional(),
  offBranchCommits: flag.optional(),
});

const whole = fields
  .required({ cluster: true, namespace: true })
  .extend({ name });

/** The stage's driver, and each driver's settings under its name. */
type DriverKeys = { driver?: string } & Record<string, unknown>;
export type StageConfig = z.infer<typeof whole> & DriverKeys;
export type StageOverride = z.infer<typeof fields> & DriverKeys;

/** A stage of a pipeline, and what one app may have in its place. Throws if a driver's name cannot be a key of theirs. */
export function stageSchemas(drivers: DriverDefinition[]): {
  stage: z.ZodType<StageConfig>;
  override: z.ZodType<StageOverride>;
} {
  const names = drivers.map(driver => driver.name);
  const taken = names.find(
    (each, index) =>
      names.indexOf(each) !== index || each === 'driver' || each in whole.shape,
  );
  if (taken !== undefined)
    throw new Error(
      `A module adds the driver "${taken}", but another driver or a key of a stage has that name. Rename the driver.`,
    );
  const followers = drivers.flatMap(({ followedBy = [] }) => followedBy);
  const keys = {
    driver: z.enum(names).optional(),
    ...Object.fromEntries(
      drivers.flatMap(({ name: key, settings }) => {
        if (!settings) return [];
        // One app can do without a driver that follows the stage's own.
        const schema = followers.includes(key)
          ? z.union([settings, z.literal(false)])
          : settings;
        return [[key, schema.optional()]];
      }),
    ),
  };
  return { stage: whole.extend(keys), override: fields.extend(keys) };
}
