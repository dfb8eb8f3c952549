import type { Problem } from '@throughline/backstage-plugin-common';

/** The keys and indexes that lead to a value in a document. */
export type Path = readonly (string | number)[];

/** In a finding's basis, stands for each index of a list. */
export const EVERY_ITEM = -1;

/** A problem that knows its place in a document, but not yet its file and line. */
export interface Finding extends Pick<Problem, 'severity' | 'message' | 'fix'> {
  path: Path;
  /** Point at the key, not at its value. */
  atKey?: boolean;
  /** Other values that it follows from. If one of them was itself refused, the finding is only an echo. */
  basis?: Path[];
  /** FIAAS deployed such a spec, so in a file of FIAAS's this error is only a warning. */
  fiaasAccepted?: boolean;
}

export type Report = (finding: Finding) => void;

export function error(
  path: Path,
  message: string,
  fix: string,
  basis?: Path[],
): Finding {
  return { severity: 'error', path, message, fix, basis };
}

export function warning(
  path: Path,
  message: string,
  fix: string,
  basis?: Path[],
): Finding {
  return { severity: 'warning', path, message, fix, basis };
}

export function warnIfFiaasAccepted(finding: Finding): Finding {
  return finding.fiaasAccepted ? { ...finding, severity: 'warning' } : finding;
}

/** The message and its fix, for an Error. */
export function asSentences({ message, fix }: Finding): string {
  return `${message.replace(/[^?]$/, '$&.')} ${fix}`;
}

export function formatPath(path: Path): string {
  const steps = path.map(step => {
    if (typeof step === 'number') return `[${step}]`;
    return /^[\w-]{1,63}$/.test(step) ? `.${step}` : `[${quote(step)}]`;
  });
  return steps.join('').replace(/^\./, '') || 'the document';
}

/** A user's text, made short and safe to print. */
export function quote(text: string): string {
  const quoted = JSON.stringify(
    text.length > 80 ? `${text.slice(0, 77)}...` : text,
  );
  // A character that cannot be seen is often the very mistake.
  return quoted.replace(
    /(?! )[\p{C}\p{Z}]/gu,
    hidden => `\\u${hidden.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
