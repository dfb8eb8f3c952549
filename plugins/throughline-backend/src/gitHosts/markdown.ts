import { rolloutPath } from '../model/appPath';
import type { Rollout } from '../model/rollouts/types';
import type { TraceUrl } from '../model/tracing/traceUrl';
import { oneLine } from '../runtime/oneLine';

/**
 * Shows text as it is, on one line. It is a code span because backslashes stop neither mentions, references to issues
 * nor GitLab's quick actions. It is not for a table's cell, which a `|` would end.
 */
export function literal(text: string): string {
  const line = oneLine(text).trim() || ' ';
  const longest = (line.match(/`+/g) ?? []).reduce(
    (most, run) => Math.max(most, run.length),
    0,
  );
  const fence = '`'.repeat(longest + 1);
  const padding = longest > 0 ? ' ' : '';
  return `${fence}${padding}${line}${padding}${fence}`;
}

/** `label` is Markdown. */
export function link(label: string, url: string): string {
  const escaped = url.replace(/[\s()<>\\`]/g, character =>
    character === '(' || character === ')'
      ? `%${character.charCodeAt(0).toString(16)}`
      : encodeURIComponent(character),
  );
  return `[${label}](${escaped})`;
}

export interface BodyLinks {
  traceUrl: TraceUrl;
  /** `app.baseUrl`. */
  portalUrl?: string;
}

/** The paragraphs, which are Markdown, and then the ways back to the rollout. */
export function pullRequestBody(
  rollout: Rollout,
  { traceUrl, portalUrl }: BodyLinks,
  paragraphs: string[],
): string {
  const page = inPortal(portalUrl, rolloutPath(rollout));
  const trace = traceUrl(rollout);
  const traceparent = `00-${rollout.traceId}-${rollout.spanId}-01`;
  return [
    ...paragraphs,
    [
      ...(page ? [link('The rollout in the portal', page)] : []),
      ...(trace ? [link('Its trace', trace)] : []),
      `traceparent: ${literal(traceparent)}`,
    ]
      .map(line => `- ${line}`)
      .join('\n'),
  ].join('\n\n');
}

/** Undefined if the portal's address is not known. */
export function inPortal(
  portalUrl: string | undefined,
  path: string,
): string | undefined {
  if (!portalUrl) return undefined;
  return portalUrl.replace(/(?<!\/)\/+$/, '') + path;
}
