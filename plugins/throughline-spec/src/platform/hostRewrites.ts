/** The operator's pattern for the start of a host: the only regular expression that is built at run time. */
export function compileHostPattern(pattern: string): RegExp {
  // eslint-disable-next-line no-restricted-syntax
  const { source } = new RegExp(pattern);
  // eslint-disable-next-line no-restricted-syntax
  return new RegExp(`^(?:${source})`);
}

export function explainInvalidHostPattern(pattern: string): string | undefined {
  try {
    compileHostPattern(pattern);
    return undefined;
  } catch {
    return 'it is not a regular expression';
  }
}
