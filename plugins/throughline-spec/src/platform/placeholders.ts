/** What the operator's suffixes and patterns can name. */
export type Placeholders = Record<
  'app' | 'stage' | 'namespace' | 'workload',
  string
>;

export function fillPlaceholders(
  template: string,
  values: Placeholders,
): string {
  return template.replace(
    /\{\{\s*(app|stage|namespace|workload)\s*\}\}/g,
    (_, key: keyof Placeholders) => values[key],
  );
}

/** The template with a short name for each placeholder, so that the rest of it can be judged. */
export function withSampleNames(template: string): string {
  return fillPlaceholders(template, {
    app: 'a',
    stage: 'a',
    namespace: 'a',
    workload: 'a',
  });
}

export function explainUnknownPlaceholder(
  template: string,
): string | undefined {
  return /\{\{|\}\}/.test(withSampleNames(template))
    ? 'its placeholders can be only {{ app }}, {{ stage }}, {{ namespace }} and {{ workload }}'
    : undefined;
}

/**
 * `*` stands for any text of at least `shortest` characters. No regular expression is built, so a repo's text cannot make
 * matching slow.
 */
export function matchesPattern(
  pattern: string,
  text: string,
  shortest: number = 0,
): boolean {
  const [first, ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let from = first.length + shortest;
  for (const part of parts) {
    const at = text.indexOf(part, from);
    if (at < 0) return false;
    from = Math.max(at, from) + part.length + shortest;
  }
  return from + last.length <= text.length && text.endsWith(last);
}
