import { otlpTarget } from '../reporting/telemetry/spans/otlpTarget';
import { createTraceUrl } from '../model/tracing/traceUrl';
import { telemetrySettings } from './telemetrySettings';

describe('the OTLP target', () => {
  const ALL = { OTEL_EXPORTER_OTLP_ENDPOINT: 'https://all.example.com' };
  const warn = jest.fn();
  const target = (env: object, otlp: object = {}) =>
    otlpTarget(telemetrySettings.parse({ otlp }).otlp, env as any, warn);

  it.each([
    [{}, {}],
    [{ OTEL_EXPORTER_OTLP_ENDPOINT: ' ', OTEL_TRACES_EXPORTER: 'otlp' }, {}],
    [{ ...ALL, OTEL_SDK_DISABLED: 'TRUE' }, {}],
    [{ ...ALL, OTEL_TRACES_EXPORTER: 'none' }, {}],
    [ALL, { enabled: false }],
  ])('is none with %j and %j', (env, otlp) => {
    expect(target(env, otlp)).toBeUndefined();
  });

  it('prefers the variables for traces, and takes their URL as it is', () => {
    expect(
      target({
        ...ALL,
        OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc',
        OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/json',
        OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'https://own.example.com/in',
        OTEL_EXPORTER_OTLP_TIMEOUT: '500',
      }),
    ).toEqual({
      url: 'https://own.example.com/in',
      protocol: 'http/json',
      timeoutMs: 500,
    });
  });

  it('prefers app-config, even to a disabled SDK', () => {
    const endpoint = 'https://config.example.com/v1/traces';
    expect(
      target({ ...ALL, OTEL_SDK_DISABLED: 'true' }, { endpoint }),
    ).toMatchObject({ url: endpoint, protocol: 'http/protobuf' });
  });

  it.each([
    { OTEL_EXPORTER_OTLP_ENDPOINT: 'collector:4318' },
    { ...ALL, OTEL_EXPORTER_OTLP_PROTOCOL: 'thrift' },
  ])('is none, with a warning, for %j', env => {
    warn.mockClear();
    expect(target(env)).toBeUndefined();
    expect(warn).toHaveBeenCalledTimes(1);
  });

  it('refuses a bad header without quoting it', () => {
    const otlp = { headers: { key: 's3cret\n' } };
    const { message } = telemetrySettings.safeParse({ otlp }).error!;
    expect(message).toContain('printable');
    expect(message).not.toContain('s3cret');
  });
});

describe('the trace URL', () => {
  const rollout: any = { traceId: 'ab', spanId: 'cd', createdAt: 5 };
  const urlOf = (traceUrl: string, more = {}) =>
    createTraceUrl(
      telemetrySettings.parse({ traceUrl }),
      () => 9,
    )({ ...rollout, ...more });

  it('escapes what it fills in', () => {
    expect(
      urlOf('https://t.example.com/{{traceId}}?a={{ app }}&s={{ spanId }}', {
        app: 'a&b=$&',
      }),
    ).toBe('https://t.example.com/ab?a=a%26b%3D%24%26&s=cd');
  });

  it("may hold Grafana's JSON, and ends now while the rollout runs", () => {
    const template =
      'https://g.example.com/explore?panes={"a":{"query":"{{ traceId }}","range":{"from":"{{ start }}","to":"{{ end }}"}}}';
    const panes = (more = {}) =>
      JSON.parse(new URL(urlOf(template, more)!).searchParams.get('panes')!);
    expect(panes().a).toEqual({ query: 'ab', range: { from: '5', to: '9' } });
    expect(panes({ finishedAt: 7 }).a.range.to).toBe('7');
  });

  it.each([
    ['https://t.example.com/{{ traceID }}', 'is no placeholder'],
    ['https://t.example.com/{{ traceId }', 'starts no placeholder'],
    ['https://t.example.com/{{ app }}', 'must contain'],
    ['ftp://t.example.com/{{ traceId }}', 'https://'],
    ['https://me:pw@t.example.com/{{ traceId }}', 'password'],
  ])('%s is refused at start-up', (template, why) => {
    expect(() => urlOf(template)).toThrow(why);
  });
});
