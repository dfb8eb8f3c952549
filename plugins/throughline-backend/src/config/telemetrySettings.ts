import { z } from 'zod';
import { explainInvalidTraceUrl } from '../model/tracing/traceUrl';
import { flag, httpUrl, secret } from './fields';

export const PROTOCOLS = ['http/protobuf', 'http/json', 'grpc'] as const;
export const MAX_TIMEOUT_SECONDS = 60;

const otlp = z.strictObject({
  enabled: flag
    .default(true)
    .describe(
      'Set it to `false` to send no spans, whatever the environment says.',
    ),
  endpoint: httpUrl
    .optional()
    .describe(
      'The URL of the collector. With none here or in the environment, no spans are sent.',
    ),
  protocol: z
    .enum(PROTOCOLS)
    .optional()
    .describe(
      'How spans are sent. If the environment does not say either, it is `http/protobuf`.',
    ),
  // Checked here, because gRPC's own complaint would quote the secret.
  headers: secret(
    z.record(
      z.string().regex(/^[\w.-]+$/),
      z.string().regex(/^[ -~]*$/, 'must be printable ASCII, on one line'),
    ),
  )
    .optional()
    .describe(
      'HTTP headers to send with each request, such as `authorization`.',
    ),
  timeoutSeconds: z.coerce
    .number()
    .positive()
    .max(MAX_TIMEOUT_SECONDS)
    .optional()
    .describe(
      'How long to wait for each request. If the environment does not say either, it is 10.',
    ),
  compression: z
    .enum(['gzip', 'none'])
    .optional()
    .describe(
      'How requests are compressed. If the environment does not say either, they are not.',
    ),
  caFile: z
    .string()
    .min(1)
    .optional()
    .describe(
      "The path of a PEM file with the authority that signed the collector's certificate.",
    ),
  resourceAttributes: z
    .record(z.string(), z.string())
    .optional()
    .describe('Attributes to add to the OpenTelemetry resource of every span.'),
});

export const telemetrySettings = z
  .strictObject({
    traceUrl: z
      .string()
      .superRefine((template, context) => {
        const message = explainInvalidTraceUrl(template);
        if (message) context.addIssue({ code: 'custom', message });
      })
      .optional()
      .describe(
        'The URL of a trace in your tracing backend, which each rollout then links to. It must contain `{{ traceId }}`, and may contain `{{ spanId }}`, `{{ app }}`, `{{ stage }}`, `{{ start }}` and `{{ end }}`.',
      ),
    otlp: otlp
      .prefault({})
      .describe(
        'Sends spans to an OpenTelemetry collector. Each key takes precedence over its `OTEL_*` environment variable.',
      ),
    kubernetesEvents: flag
      .default(true)
      .describe('Records what rollouts do as Kubernetes Events.'),
    backstageEvents: flag
      .default(true)
      .describe("Publishes what rollouts do to Backstage's events service."),
    maxDoraStages: z.coerce
      .number()
      .int()
      .min(0)
      .default(5000)
      .describe(
        'If the apps have more stages than this in all, the DORA gauges cover all apps together, with no `app` attribute.',
      ),
    maxBacklog: z.coerce
      .number()
      .int()
      .min(1)
      .default(100_000)
      .describe(
        'How many spans or events are kept for each destination while it cannot be reached. Past this number, the oldest are dropped.',
      ),
  })
  .prefault({})
  .describe('Where Throughline reports what its rollouts do.');

export type TelemetrySettings = z.infer<typeof telemetrySettings>;
