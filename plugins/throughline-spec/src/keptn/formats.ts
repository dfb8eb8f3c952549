import { z } from 'zod';
import { checkNames, contextMetadata } from '../formats/context';
import {
  aggregation,
  INTERVAL_BOUNDS,
  MAX_RETRIES,
  objectivesOf,
  query,
  RANGE_BOUNDS,
  target,
} from '../formats/evaluation';
import {
  checkedText,
  duration,
  exactlyOne,
  flag,
  integer,
  list,
  objectName,
  resourceName,
  text,
  type Field,
} from '../formats/fields';
import { matrixSpec } from '../formats/releaseMatrix';
import {
  httpUrl,
  KEEP_FOR_BOUNDS,
  mountPath,
  scriptCode,
  scriptParameters,
  taskRetries,
  TIMEOUT_BOUNDS,
} from '../formats/task';
import { closed, taskContainer } from '../formats/taskContainer';
import { SOURCE_LIMITS } from '../limits';
import { operatorOnly, withKeyRules, type Refusal } from '../lint/keyRules';
import { parseGoDuration } from '../values/duration';

/** Go's clients write an unset text as "". */
function orEmpty<T>(field: Field<T>): Field<T | undefined> {
  return z.preprocess(
    value => (value === '' ? undefined : value),
    field.optional(),
  );
}

function foreign<S extends z.ZodObject>(schema: S): S {
  return withKeyRules(schema, { foreign: true });
}

const metadata = foreign(z.strictObject({ name: resourceName }));

function resource<S extends z.ZodObject>(spec: S) {
  return withKeyRules(
    z.strictObject({
      apiVersion: text,
      metadata: metadata.describe('It holds the name.'),
      spec,
    }),
    {
      unknownKeysWarn: true,
      unread: ['kind', 'status'],
    },
  );
}

const lists = z
  .strictObject({
    preDeploymentTasks: checkNames,
    preDeploymentEvaluations: checkNames,
    postDeploymentTasks: checkNames,
    postDeploymentEvaluations: checkNames,
  })
  .partial();

// A link is judged later, because a bad one is only a warning.
const links = list(z.unknown());

const belowSpec: Refusal = {
  cause: 'it has no effect at the top level',
  fix: 'Indent it under spec.',
};

export const keptnAppContext = withKeyRules(
  z
    .strictObject({
      name: resourceName,
      metadata: foreign(metadata.partial()),
      spec: lists
        .extend({
          promotionTasks: checkNames,
          metadata: z.union([
            contextMetadata,
            list(contextMetadata, SOURCE_LIMITS.metadataKeys),
          ]),
          spanLinks: links,
          traceLinks: links,
        })
        .partial(),
    })
    .partial(),
  {
    unknownKeysWarn: true,
    unread: ['apiVersion', 'kind', 'namespace', 'status'],
    refused: { spanLinks: belowSpec, traceLinks: belowSpec },
  },
);

export const keptnApp = resource(
  matrixSpec.partial({ workloads: true }).extend(lists.shape),
);

const dropped: Refusal = {
  cause: 'a task does not use this, so it is left out',
  fix: 'Remove it.',
  severity: 'warning',
};

const HARMLESS = [
  'ports',
  'livenessProbe',
  'readinessProbe',
  'startupProbe',
  'lifecycle',
  'resizePolicy',
  'restartPolicy',
  'stdin',
  'stdinOnce',
  'tty',
  'terminationMessagePath',
  'terminationMessagePolicy',
];

const container = closed(
  taskContainer.extend({
    volumeMounts: list(foreign(z.strictObject({ mountPath }))).optional(),
  }),
  {
    unread: ['name'],
    refused: Object.fromEntries(HARMLESS.map(key => [key, dropped])),
  },
);

const reference = z.strictObject({ name: orEmpty(objectName).optional() });

const runtime = z
  .strictObject({
    inline: z.strictObject({ code: orEmpty(scriptCode).optional() }),
    httpRef: z.strictObject({ url: orEmpty(httpUrl).optional() }),
    configMapRef: reference,
    functionRef: z.strictObject({ name: orEmpty(resourceName).optional() }),
    parameters: withKeyRules(
      z.strictObject({ map: scriptParameters.optional() }),
      { closed: 'parameters stand under "map"' },
    ),
    secureParameters: z.strictObject({
      secret: orEmpty(objectName).optional(),
    }),
    cmdParameters: text,
  })
  .partial();

export type KeptnRuntime = z.output<typeof runtime>;

export const keptnTaskDefinition = resource(
  withKeyRules(
    z
      .strictObject({
        container,
        deno: runtime,
        python: runtime,
        function: runtime,
        retries: taskRetries,
        timeout: duration(TIMEOUT_BOUNDS, parseGoDuration),
        ttlSecondsAfterFinished: integer(...KEEP_FOR_BOUNDS),
        serviceAccount: reference,
        automountServiceAccountToken: z.strictObject({ type: flag.optional() }),
        imagePullSecrets: list(reference),
      })
      .partial()
      .check(
        exactlyOne(['container', 'deno', 'python', 'function'], 'thing to run'),
      ),
    { refused: { volumes: operatorOnly('volumes') } },
  ),
);

const evaluationTarget = target.describe(
  'It is a comparison, such as "<0.01".',
);

/** Of v1alpha1 and v1alpha2. */
export const earlyKeptnEvaluationDefinition = resource(
  z.strictObject({
    source: resourceName.describe(
      'It names a KeptnEvaluationProvider, or is keptn-metric.',
    ),
    objectives: objectivesOf(
      z.strictObject({
        name: text.describe("It is the objective's name."),
        query: orEmpty(query).optional(),
        evaluationTarget,
      }),
    ),
  }),
);

export const keptnEvaluationDefinition = resource(
  z.strictObject({
    objectives: objectivesOf(
      z.strictObject({
        keptnMetricRef: z
          .strictObject({ name: resourceName, namespace: text.optional() })
          .describe('It names a KeptnMetric.'),
        evaluationTarget,
      }),
    ),
    retries: integer(0, MAX_RETRIES + 1).optional(),
    retryInterval: duration(INTERVAL_BOUNDS, parseGoDuration).optional(),
  }),
);

const span = orEmpty(duration(RANGE_BOUNDS, parseGoDuration)).optional();

export const keptnMetric = resource(
  withKeyRules(
    z.strictObject({
      provider: z
        .strictObject({ name: resourceName })
        .describe('It names a KeptnMetricsProvider.'),
      query,
      range: withKeyRules(
        z.strictObject({
          interval: span,
          step: span,
          aggregation: orEmpty(aggregation).optional(),
        }),
        { unread: ['storedResults'] },
      ).optional(),
    }),
    { unread: ['fetchIntervalSeconds'] },
  ),
);

const server = checkedText(
  value => (/^[^\s\p{C}]+$/u.test(value) ? undefined : 'it is not an address'),
  'Write it like http://prometheus.monitoring:9090.',
);

export const keptnMetricsProvider = resource(
  withKeyRules(
    z.strictObject({
      targetServer: server,
      secretKeyRef: foreign(
        z.strictObject({ name: text.optional() }),
      ).optional(),
      secretName: text.optional(),
      insecureSkipTlsVerify: flag.optional(),
    }),
    { unread: ['type'] },
  ),
);
