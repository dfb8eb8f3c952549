import { analyse } from 'scslre';

/** The operator's pattern for the start of a host: the only regular expression that is built at run time. */
export function compileHostPattern(pattern: string): RegExp {
  // eslint-disable-next-line no-restricted-syntax
  const { source } = new RegExp(pattern);
  // eslint-disable-next-line no-restricted-syntax
  return new RegExp(`^(?:${source})`);
}

export function explainInvalidHostPattern(pattern: string): string | undefined {
  let compiled: RegExp;
  try {
    compiled = compileHostPattern(pattern);
  } catch {
    return 'it is not a regular expression';
  }
  // A host has at most 253 characters, so only exponential time is a danger.
  return analyse(compiled, { reportTypes: { Move: false } }).reports.some(
    ({ exponential }) => exponential,
  )
    ? 'a repetition in it can match the same text in many ways, so one host could stall the backend. Write (a+)+ as a+'
    : undefined;
}
