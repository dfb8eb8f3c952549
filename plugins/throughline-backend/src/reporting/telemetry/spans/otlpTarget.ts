import {
  MAX_TIMEOUT_SECONDS,
  PROTOCOLS,
  type TelemetrySettings,
} from '../../../config/telemetrySettings';

/** Where spans go. What is absent here, OpenTelemetry's exporters read from the environment. */
export interface OtlpTarget {
  url: string;
  protocol: (typeof PROTOCOLS)[number];
  timeoutMs: number;
  /** If set, the environment's are not sent. */
  headers?: Record<string, string>;
  compression?: 'gzip' | 'none';
  caFile?: string;
}

const TRACES_PATH = '/v1/traces';

/**
 * App-config, then the variables for traces, then those for all signals. Undefined if spans are not exported.
 * The variables are also the portal's, so a bad one is a warning and never stops its start.
 */
export function otlpTarget(
  config: TelemetrySettings['otlp'],
  env: NodeJS.ProcessEnv,
  warn: (message: string) => void,
): OtlpTarget | undefined {
  const read = (name: string) => env[`OTEL_${name}`]?.trim() || undefined;
  const option = (name: string) =>
    read(`EXPORTER_OTLP_TRACES_${name}`) ?? read(`EXPORTER_OTLP_${name}`);

  const exporters = (read('TRACES_EXPORTER') ?? 'otlp').toLowerCase();
  const switchedOff =
    read('SDK_DISABLED')?.toLowerCase() === 'true' ||
    !exporters.split(',').some(name => name.trim() === 'otlp');
  const endpoint =
    config.endpoint ?? (switchedOff ? undefined : option('ENDPOINT'));
  if (!config.enabled || !endpoint) return undefined;

  const named = config.protocol ?? option('PROTOCOL') ?? 'http/protobuf';
  const protocol = PROTOCOLS.find(known => known === named.toLowerCase());
  if (!protocol) {
    warn(
      `No spans are exported: the OTLP protocol is "${named}". Use ${PROTOCOLS.join(', ')}.`,
    );
    return undefined;
  }

  const whole = config.endpoint
    ? config.endpoint.endsWith(TRACES_PATH)
    : read('EXPORTER_OTLP_TRACES_ENDPOINT') !== undefined;
  const url =
    protocol === 'grpc' ? grpcUrl(endpoint) : httpUrl(endpoint, whole);
  if (!url) {
    warn(
      'No spans are exported: OTEL_EXPORTER_OTLP_TRACES_ENDPOINT or OTEL_EXPORTER_OTLP_ENDPOINT must be a URL that starts with https:// or http://.',
    );
    return undefined;
  }

  const timeoutMs = config.timeoutSeconds
    ? config.timeoutSeconds * 1000
    : Number(option('TIMEOUT'));
  return {
    url,
    protocol,
    timeoutMs:
      timeoutMs > 0 ? Math.min(timeoutMs, MAX_TIMEOUT_SECONDS * 1000) : 10_000,
    // The environment's headers are the secrets of the environment's collector.
    headers:
      config.headers ??
      (config.endpoint && option('ENDPOINT') ? {} : undefined),
    compression: config.compression,
    caFile: config.caFile,
  };
}

function httpUrl(endpoint: string, whole: boolean): string | undefined {
  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint))
    return undefined;
  const url = new URL(endpoint);
  if (!whole) url.pathname = url.pathname.replace(/\/$/, '') + TRACES_PATH;
  return url.href;
}

/** gRPC also takes a bare host and port. */
function grpcUrl(endpoint: string): string | undefined {
  const url = endpoint.includes('://') ? endpoint : `https://${endpoint}`;
  return URL.canParse(url) ? endpoint : undefined;
}
