import { z } from 'zod';
import { explainInvalidTraceUrl } from '../model/tracing/traceUrl';
import { flag, httpUrl } from './fields';

export const PROTOCOLS = ['http/protobuf', 'http/json', 'grpc'] as const;
export const MAX_TIMEOUT_SECONDS = 60;

const otlp = z.strictObject({
  enabled: flag.default(true),
  endpoint: httpUrl.optional(),
  protocol: z.enum(PROTOCOLS).optional(),
  // Checked here, because gRPC's own complaint would quote the secret.
  headers: z
    .record(
      z.string().regex(/^[\w.-]+$/),
      z.string().regex(/^[ -~]*$/, 'must be printable ASCII, on one line'),
    )
    .optional(),
  timeoutSeconds: z.coerce
    .number()
    .positive()
    .max(MAX_TIMEOUT_SECONDS)
    .optional(),
  compression: z.enum(['gzip', 'none']).optional(),
  caFile: z.string().min(1).optional(),
  resourceAttributes: z.record(z.string(), z.string()).optional(),
});

/** `throughline.telemetry`. */
export const telemetrySettings = z
  .strictObject({
    traceUrl: z
      .string()
      .superRefine((template, context) => {
        const message = explainInvalidTraceUrl(template);
        if (message) context.addIssue({ code: 'custom', message });
      })
      .optional(),
    otlp: otlp.prefault({}),
    kubernetesEvents: flag.default(true),
    backstageEvents: flag.default(true),
    maxBacklog: z.coerce.number().int().min(1).default(100_000),
  })
  .prefault({});

export type TelemetrySettings = z.infer<typeof telemetrySettings>;
