import { z } from 'zod';
import { SOURCE_LIMITS } from '../limits';
import { operatorOnly, withKeyRules, type Refusal } from '../lint/keyRules';
import { explainInvalidName } from '../values/names';
import { explainInvalidBytes, explainInvalidCpu } from '../values/quantity';
import { workloadContext } from './context';
import { imagePlacement, origin, ORIGIN_NOTE, SET_NOTE } from './delivery';
import { datadog, extensions } from './extensions';
import {
  BYTES_FIX,
  checkedText,
  compatibility,
  CPU_FIX,
  envMap,
  flag,
  image,
  integer,
  list,
  mapOf,
  name,
  NAME_FIX,
  objectName,
  rule,
  text,
  toInteger,
  type Field,
} from './fields';
import { healthchecks } from './healthchecks';
import { ingress, portReference, ports, urlPath } from './networking';
import { annotations, labels } from './objectMetadata';
import { labelSelector, tolerations } from './placement';
import { replicas } from './replicas';

// No defaults here: a release stores a spec as written, and a stage's overrides merge in before any apply.

/** In place of a quantity: no request or limit at all, where leaving it out would give the default. */
export const UNSET = 'none';

function quantity(
  explain: (value: string) => string | undefined,
  fix: string,
): Field<string> {
  return checkedText(
    value => (value === UNSET ? undefined : explain(value)),
    `${fix} For no amount, write ${UNSET}.`,
  );
}

const quantities = z
  .strictObject({
    cpu: quantity(explainInvalidCpu, CPU_FIX),
    memory: quantity(explainInvalidBytes, BYTES_FIX),
  })
  .partial();

export const resources = z
  .strictObject({
    limits: quantities.describe('Default: 400m and 512Mi.'),
    requests: quantities.describe('Default: 200m and 256Mi.'),
  })
  .partial();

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

const configMap = z.union([
  z.strictObject({
    name: objectName,
    env: flag.optional().describe('Give its keys as variables. Default: true.'),
    mount: flag
      .optional()
      .describe('Mount it at /var/run/config-maps/NAME/. Default: true.'),
    optional: flag
      .optional()
      .describe('Start pods even if it is missing. Default: false.'),
  }),
  objectName,
]);

const settings = {
  compatibility: compatibility.describe(
    "none leaves FIAAS's labels, variables, paths and defaults. Default: the operator's choice.",
  ),
  replicas,
  ports: ports.describe('Default: one http port, 80 to 8080.'),
  ingress: ingress.describe('Default: "/" on the default hosts. [] for none.'),
  healthchecks,
  resources,
  metrics,
  labels,
  annotations,
  secrets_in_environment: flag.describe(
    "Also give the workload's Secret as variables. Default: false.",
  ),
  admin_access: flag.describe(
    "Mount the service account's token. Default: false.",
  ),
  env: envMap.describe(
    'Variables, by name. The container gets each text exactly as written.',
  ),
  command: list(text).describe("Replaces the image's entrypoint."),
  args: list(text).describe("Replaces the image's arguments."),
  progress_deadline_seconds: integer(1, 86_400).describe(
    'How long a deploy may make no progress. Default: 600.',
  ),
  enable_service_links: flag.describe(
    "Give variables for the namespace's Services. Default: false.",
  ),
  config_maps: list(configMap).describe(
    'Further ConfigMaps, which apps can share.',
  ),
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
  kind: {
    cause: 'a spec has no such key, and always renders a Deployment',
    fix: 'Remove it. For another kind of workload, keep its manifests in Helm or Kustomize, and name it in a Workload document.',
    fiaasAccepted: true,
  },
  volumes: {
    cause:
      'a spec has no such key, so its pods would have no volume for their data',
    fix: 'Remove it. For a workload with volumes, keep its manifests in Helm or Kustomize, and name it in a Workload document.',
    fiaasAccepted: true,
  },
  // Files that began as version 2 often still have it, and FIAAS let them.
  namespace: operatorOnly('its namespace, so this is ignored', 'warning'),
};

/** The top-level keys that FIAAS does not have. */
export const KEYS_NOT_IN_FIAAS = [
  'image',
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
