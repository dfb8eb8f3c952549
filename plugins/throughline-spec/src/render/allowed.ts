import { error, quote, type Path } from '../lint/finding';
import { listNames } from '../lint/suggest';
import { explainClosed, type Closable } from '../platform/closed';
import { fillPlaceholders, matchesPattern } from '../platform/placeholders';
import type { Platform } from '../platform/platform';
import type { Rendering } from './manifest';

export type Limit = Exclude<keyof NonNullable<Platform['allowed']>, 'images'>;

/** Something that a spec picks: a name, or a key with its value. */
export interface Choice {
  path: Path;
  name: string;
  value?: string;
}

/** Refuses a choice that the operator's list does not admit. Without a list, any is admitted. */
export function checkAllowed(
  rendering: Rendering,
  limit: Limit,
  choice: Choice,
): void {
  const patterns = filled(rendering, rendering.platform.allowed?.[limit]);
  if (!patterns || admits(patterns, choice)) return;
  const { path, name, value } = choice;
  const choices =
    patterns.length > 0 ? `Keep to ${listNames(patterns)}` : 'Remove it';
  rendering.report(
    error(
      path,
      `${quote(value ? `${name}=${value}` : name)} is not among the operator's allowed.${limit}`,
      `${choices}, or ask the operator to add it.`,
    ),
  );
}

/**
 * For choices of which some are closed until the operator opens them. A list under `allowed` says all
 * that is admitted, so where there is one, it decides alone.
 */
export function checkOpen(
  rendering: Rendering,
  kind: Closable,
  limit: Limit | undefined,
  choice: Choice,
): void {
  const { allowed, opened, kept } = rendering.platform;
  if (limit && allowed?.[limit]) {
    checkAllowed(rendering, limit, choice);
    return;
  }
  const { path, name, value = '' } = choice;
  const reason = explainClosed(
    kind,
    name,
    value,
    rendering.anyNamespace ? undefined : rendering.namespace,
  );
  if (
    !reason ||
    kept === 'all' ||
    kept?.includes(`${kind} ${name}=${value}`) ||
    admits(filled(rendering, opened?.[kind]) ?? [], choice)
  )
    return;
  const what =
    name === '*'
      ? 'a toleration with no key'
      : `the ${kind.slice(0, -1)} ${quote(name)}`;
  rendering.report(
    error(
      path,
      `${what} is closed to repos, because ${reason}`,
      `Remove it, or ask the operator to add ${quote(name)} to platform.opened.${kind}.`,
    ),
  );
}

/** The entries of the map at `parent`. */
export function choicesIn(
  parent: Path,
  map: Record<string, string> = {},
): Choice[] {
  return Object.entries(map).map(([name, value]) => ({
    path: [...parent, name],
    name,
    value,
  }));
}

function filled(
  { app, stage, name, namespace, anyNamespace }: Rendering,
  patterns: string[] | undefined,
): string[] | undefined {
  return patterns?.map(pattern =>
    fillPlaceholders(pattern, {
      app,
      stage,
      workload: name,
      namespace: anyNamespace ? '*' : namespace,
    }),
  );
}

/** Key and value are matched apart, so that no value can pass for the rest of a key. */
function admits(patterns: string[], { name, value = '' }: Choice): boolean {
  return patterns.some(pattern => {
    const [key, ...rest] = pattern.split('=');
    return (
      matchesPattern(key, name) &&
      (rest.length === 0 || matchesPattern(rest.join('='), value))
    );
  });
}
