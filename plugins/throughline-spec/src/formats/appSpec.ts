import { z } from 'zod';
import { SOURCE_LIMITS } from '../limits';
import { operatorOnly, withKeyRules, type Refusal } from '../lint/keyRules';
import { explainInvalidName } from '../values/names';
import { configFiles } from './configFiles';
import { workloadContext } from './context';
import { imagePlacement, origin, ORIGIN_NOTE, SET_NOTE } from './delivery';
import { datadog, extensions } from './extensions';
import {
  compatibility,
  flag,
  image,
  integer,
  list,
  mapOf,
  name,
  NAME_FIX,
  rule,
  text,
  toInteger,
} from './fields';
import { followImage } from './follow';
import { healthchecks } from './healthchecks';
import { ingress, portReference, ports, urlPath } from './networking';
import { annotations, labels } from './objectMetadata';
import { labelSelector, tolerations } from './placement';
import { configMaps, podKeys } from './pod';
import { replicas } from './replicas';
import { appResources } from './resources';
import { schedule } from './schedule';
import { variables } from './variables';

// No defaults here: a release stores a spec as written, and a stage's overrides merge in before any apply.

export const prometheus = z
  .strictObject({
    enabled: flag.describe('Default: true.'),
    port: portReference.describe(
      "A port's name, or a number on the container. Default: http.",
    ),
    path: urlPath.describe('Default: /_/metrics.'),
  })
  .partial();

const metrics = z.strictObject({ prometheus, datadog }).partial();

const settings = {
  compatibility: compatibility.describe(
    "none leaves FIAAS's labels, variables, paths and defaults. Default: the operator's choice.",
  ),
  schedule: schedule.describe(
    'Runs it as a CronJob. A cron expression, or a map.',
  ),
  replicas,
  ports: ports.describe('Default: one http port, 80 to 8080.'),
  ingress: ingress.describe('Default: "/" on the default hosts. [] for none.'),
  healthchecks,
  resources: appResources,
  metrics,
  labels,
  annotations,
  secrets_in_environment: flag.describe(
    "Also give the workload's Secret as variables. Default: false.",
  ),
  admin_access: flag.describe(
    "Mount the service account's token. Default: false.",
  ),
  env: variables.describe(
    'Variables, by name. Each is a text, which the container gets exactly as written, or a map that says where its value comes from.',
  ),
  command: list(text).describe("Replaces the image's entrypoint."),
  args: list(text).describe("Replaces the image's arguments."),
  progress_deadline_seconds: integer(1, 86_400).describe(
    'How long a deploy may make no progress. Default: 600.',
  ),
  enable_service_links: flag.describe(
    "Give variables for the namespace's Services. Default: false.",
  ),
  config_maps: configMaps.describe('Further ConfigMaps, which apps can share.'),
  config_files: configFiles.describe(
    'Files from the repo. A release holds them, and a change of one replaces the pods.',
  ),
  ...podKeys,
  node_selector: labelSelector.describe('Labels that a node must have.'),
  nodeSelector: labelSelector.describe('Another spelling of node_selector.'),
  tolerations,
  service_account: z
    .strictObject({
      roles: list(name).describe('Among those that the operator offers.'),
    })
    .partial(),
  extensions: extensions.describe(
    "Other keys than these go to the operator's mutators.",
  ),
};

function leftFromV2(fix: string): Refusal {
  return {
    cause: 'only version 2 has this key, so it has no effect',
    fix,
    fiaasAccepted: true,
  };
}

const refused: Record<string, Refusal> = {
  autoscaler: leftFromV2('Set replicas.minimum and replicas.maximum.'),
  config: leftFromV2('Remove it.'),
  has_secrets: leftFromV2('Remove it.'),
  host: leftFromV2('Move it to an item of ingress.'),
  prometheus: leftFromV2('Move it under metrics.'),
  cron: {
    cause: 'a spec has no such key, so the workload would run all the time',
    fix: 'Rename it to schedule.',
    fiaasAccepted: true,
  },
  kind: {
    cause:
      'a spec has no such key, and renders a Deployment unless it has a schedule',
    fix: 'Remove it. For a CronJob, set schedule. For another kind of workload, keep its manifests in Helm or Kustomize, and name it in a Workload document.',
    fiaasAccepted: true,
  },
  volumes: {
    cause:
      'a spec has no such key, so its pods would have no volume for their data',
    fix: 'Remove it. For empty folders, use scratch. For a workload with other volumes, keep its manifests in Helm or Kustomize, and name it in a Workload document.',
    fiaasAccepted: true,
  },
  // Files that began as version 2 often still have it, and FIAAS let them.
  namespace: operatorOnly('its namespace, so this is ignored', 'warning'),
};

/** The top-level keys that FIAAS does not have. */
export const KEYS_NOT_IN_FIAAS = [
  'image',
  'follow',
  'origin',
  'set',
  'context',
  'stages',
  'compatibility',
  'env',
  'command',
  'args',
  'progress_deadline_seconds',
  'enable_service_links',
  'config_maps',
  'node_selector',
  'nodeSelector',
  'tolerations',
  'service_account',
  'schedule',
  'config_files',
  ...Object.keys(podKeys),
];

function sameInEveryStage(what: string): Refusal {
  return {
    cause: `a release has the same ${what} in every stage`,
    fix: 'Move it to the top level of the spec.',
  };
}

const stageOverride = withKeyRules(z.strictObject(settings).partial(), {
  refused: {
    ...refused,
    image: sameInEveryStage('image'),
    follow: sameInEveryStage('image'),
    origin: sameInEveryStage('origin'),
    set: sameInEveryStage('place for its image'),
    context: sameInEveryStage('context'),
  },
});

/** The spec of one workload: FIAAS's version 3, with our keys. */
export const appSpec = withKeyRules(
  z.strictObject({
    version: z.preprocess(toInteger, z.literal(3, 'Write version: 3.')),
    image: image.optional().describe('Leave it out if CI supplies it.'),
    follow: followImage.optional(),
    origin: origin.optional().describe(ORIGIN_NOTE),
    set: imagePlacement.optional().describe(SET_NOTE),
    ...stageOverride.shape,
    context: workloadContext
      .optional()
      .describe("This workload's own checks and metadata."),
    stages: mapOf(
      z.string().check(rule(explainInvalidName, NAME_FIX)),
      stageOverride,
      SOURCE_LIMITS.stages,
    )
      .optional()
      .describe(
        'Overrides by stage name. Maps merge by key, and lists replace.',
      ),
  }),
  { refused, notInFiaas: KEYS_NOT_IN_FIAAS },
);

export type AppSpec = z.output<typeof appSpec>;

/** The part of a spec that a stage can override. */
export type Settings = z.output<typeof stageOverride>;
