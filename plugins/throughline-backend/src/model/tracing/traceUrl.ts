import type { RolloutSummary } from '../rollouts/types';

/** Where the tracing backend shows a rollout's trace. */
export type TraceUrl = (rollout: RolloutSummary) => string | undefined;

// Only a word counts, so that a template may hold JSON, as Grafana's do.
const PLACEHOLDER = /\{\{\s*([\w.-]+)\s*\}\}/g;
const NAMES = ['traceId', 'spanId', 'app', 'stage', 'start', 'end'] as const;
type Name = (typeof NAMES)[number];

export function createTraceUrl(
  { traceUrl }: { traceUrl?: string },
  now: () => number = Date.now,
): TraceUrl {
  return rollout => {
    const values: Record<Name, string | number> = {
      ...rollout,
      start: rollout.createdAt,
      end: rollout.finishedAt ?? now(),
    };
    const url = traceUrl?.replace(PLACEHOLDER, (_, name: Name) =>
      encodeURIComponent(values[name]),
    );
    // Also escapes the template's own quotes and spaces. A value can still spoil a host name.
    return url && URL.canParse(url) ? new URL(url).href : undefined;
  };
}

export function explainInvalidTraceUrl(template: string): string | undefined {
  const used = [...template.matchAll(PLACEHOLDER)].map(([, name]) => name);
  const unknown = used.find(name => !NAMES.some(known => known === name));
  if (unknown !== undefined)
    return `{{ ${unknown} }} is no placeholder. Use ${NAMES.join(', ')}`;
  const sample = template.replace(PLACEHOLDER, 'x');
  if (sample.includes('{{')) return 'has a {{ that starts no placeholder';
  if (!used.includes('traceId')) return 'must contain {{ traceId }}';
  if (!/^https?:\/\//.test(sample) || !URL.canParse(sample))
    return 'must be a URL that starts with https:// or http://';
  const { username, password } = new URL(sample);
  return username || password
    ? 'must hold no user or password: everyone who can read an app sees it'
    : undefined;
}
