import type { ErrorCode, YAMLError } from 'yaml';
import { NO_BREAK_SPACE, type YamlFault } from './tree';

const INDENT =
  'Indent the keys of one map, or the items of one list, by the same number of spaces.';
const QUOTE =
  'Put text in quotes if it holds ": " or " #", or starts with punctuation.';

// The parser's own messages can quote the file, and a broken file may be anybody's, even a Secret.
const EXPLANATIONS: Partial<Record<ErrorCode, [cause: string, fix: string]>> = {
  TAB_AS_INDENT: ['a tab is used to indent', 'Indent with spaces.'],
  BAD_INDENT: [
    'the indentation is wrong, or a bracket is not closed',
    `${INDENT} Close each [ and {.`,
  ],
  BAD_DQ_ESCAPE: [
    'a backslash in double quotes starts no known escape',
    'Use single quotes, or write \\\\.',
  ],
  BAD_SCALAR_START: ['text starts with a reserved character', QUOTE],
  BLOCK_AS_IMPLICIT_KEY: ['a key follows a value', `${INDENT} ${QUOTE}`],
  MULTILINE_IMPLICIT_KEY: [
    'a key runs over several lines',
    `Put ": " after each key. ${INDENT}`,
  ],
  MISSING_CHAR: [
    'a quote, bracket, comma, colon, dash or space is missing',
    `Add it. ${INDENT}`,
  ],
};

/** Slips that the parser notices only by their consequences, often on another line. */
const TELLTALES: [RegExp, Omit<YamlFault, 'offset'>][] = [
  [
    /^<{7} /m,
    {
      message: 'the file holds an unresolved merge conflict',
      fix: 'Resolve the conflict.',
    },
  ],
  [
    /^```/m,
    {
      message: 'the file holds a Markdown code fence',
      fix: 'Remove the lines that start with ```.',
    },
  ],
  [/(^ *-?|:)\u00A0/m, NO_BREAK_SPACE],
];

/** The slip that explains all of a file's syntax errors, if it has one. */
export function findTelltale(text: string): YamlFault | undefined {
  for (const [pattern, fault] of TELLTALES) {
    const offset = text.search(pattern);
    if (offset >= 0) return { offset, ...fault };
  }
  return undefined;
}

export function explainSyntaxError({ code, pos }: YAMLError): YamlFault {
  const [cause, fix] = EXPLANATIONS[code] ?? [
    'something unexpected is here',
    `${INDENT} ${QUOTE}`,
  ];
  return {
    offset: pos[0],
    message: `the file is not valid YAML: ${cause}`,
    fix,
  };
}
