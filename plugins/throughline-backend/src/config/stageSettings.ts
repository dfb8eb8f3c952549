import { explainInvalidMetadata } from '@throughline/backstage-plugin-spec';
import { z } from 'zod';
import type { DriverDefinition } from '../model/drivers';
import { explained, flag, name } from './fields';
import { hookSettings } from './hookSettings';
import { explainInvalidTemplate } from './namespaceTemplate';
import { platformSettings } from './platformSettings';
import { policyFields } from './policySettings';
import { releasePullRequestSettings } from './releasePullRequestSettings';

const stageNames = z.array(z.string());
const after = z.union(
  [
    stageNames,
    z.strictObject({
      all: stageNames.describe('A release must pass each of these stages.'),
    }),
    z.strictObject({
      any: stageNames
        .min(1)
        .describe('A release must pass one of these stages.'),
    }),
  ],
  { error: 'write a list of stages, { all: [...] } or { any: [...] }' },
);

/** A stage's keys for one app. They have no defaults, so that a key that is left out keeps the stage's value. */
const fields = z.strictObject({
  cluster: z
    .string()
    .min(1)
    .optional()
    .describe(
      'The cluster to deploy to, by its name in `kubernetes.clusterLocatorMethods` or `throughline.clusters`.',
    ),
  namespace: explained(z.string(), explainInvalidTemplate)
    .optional()
    .describe(
      "The namespace to deploy to. It may contain `{{ app }}`, `{{ stage }}`, and the `{{ owner }}` and `{{ system }}` of the app's entity.",
    ),
  createNamespace: flag
    .optional()
    .describe(
      'Creates the namespace if it is missing. Throughline never deletes a namespace.',
    ),
  namespaceAccess: z
    .enum(['own', 'unclaimed', 'shared'])
    .optional()
    .describe(
      "Which namespaces an app may use when `namespace` takes the name from the app's entity. `own`: a namespace that was created for the app, or that consents to it. `unclaimed`: also one that no other app holds. `shared`: any namespace.",
    ),
  after: after
    .optional()
    .describe(
      'The stages that a release must pass before it enters this one. A plain list means the same as `all`.',
    ),
  promotion: z
    .enum(['automatic', 'manual'])
    .optional()
    .describe(
      'Whether a release enters the stage by itself, or only when someone promotes it.',
    ),
  ...policyFields,
  releasePullRequest: z
    .union([releasePullRequestSettings, z.literal(false)])
    .optional()
    .describe(
      'Opens a pull request in the origin repo of each workload that differs from what the stage runs. `false` turns that off.',
    ),
  metadata: explained(z.record(z.string(), z.string()), explainInvalidMetadata)
    .optional()
    .describe(
      "Keys and values to add to each rollout's metadata, which its tasks and spans get.",
    ),
  platform: platformSettings
    .optional()
    .describe('Overrides keys of `throughline.platform` in this stage.'),
  hook: z
    .union([hookSettings, z.literal(false)])
    .optional()
    .describe(
      'Replaces `throughline.hook` in this stage. `false` turns the hook off.',
    ),
  fiaasApplications: flag
    .optional()
    .describe(
      "Deploys the FIAAS `Application` resources in the stage's namespaces, so that existing FIAAS pipelines keep working.",
    ),
  offBranchCommits: flag
    .optional()
    .describe(
      "Lets in releases of commits that are not on the branch of the app's source, such as those of a pull request.",
    ),
});

const { shape } = fields;

/** A stage of a pipeline. */
const whole = z.strictObject({
  name: name.describe(
    'The name of the stage, such as `prod`. It must be unique in the pipeline.',
  ),
  ...fields.required({ cluster: true, namespace: true }).shape,
  createNamespace: shape.createNamespace.default(false),
  namespaceAccess: shape.namespaceAccess.default('own'),
  promotion: shape.promotion.default('automatic'),
  autoRollback: shape.autoRollback.default(false),
  fiaasApplications: shape.fiaasApplications.default(false),
  offBranchCommits: shape.offBranchCommits.default(false),
});

/** The stage's driver, and each driver's settings under its name. */
type DriverKeys = { driver?: string } & Record<string, unknown>;
export type StageConfig = z.infer<typeof whole> & DriverKeys;
export type StageOverride = z.infer<typeof fields> & DriverKeys;

/** A stage of a pipeline, and what one app may have in its place. Throws if a driver's name cannot be a key of theirs. */
export function stageSchemas(drivers: DriverDefinition[]): {
  stage: z.ZodType<StageConfig>;
  override: z.ZodType<StageOverride>;
} {
  const names = drivers.map(each => each.name);
  const taken = names.find(
    (each, index) =>
      names.indexOf(each) !== index || each === 'driver' || each in whole.shape,
  );
  if (taken !== undefined)
    throw new Error(
      `A module adds the driver "${taken}", but another driver or a key of a stage has that name. Rename the driver.`,
    );
  const followers = drivers.flatMap(({ followedBy = [] }) => followedBy);
  const driver = z
    .enum(names)
    .meta({ extensible: true })
    .describe(
      'How a release is deployed. `apply` writes to the cluster, `git` commits to a repo, `argocd` syncs an Argo CD Application, and `observe` follows what another tool deploys. Backend modules can add drivers.',
    );
  const keys = {
    driver: driver.optional(),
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
  return {
    stage: whole
      .extend({ ...keys, driver: driver.default(names[0]) })
      .meta({ extensible: true }),
    override: fields.extend(keys).meta({ extensible: true }),
  };
}
