import { isScalar, Scalar, type ParsedNode } from 'yaml';
import type { YamlPath } from './values';
import { doubleQuoted, isPlain } from './yamlText';

/** What an editor writes in one place of a file. */
export type Addition = string | Entries;

/** A list's if the keys are numbers, and otherwise a map's. */
export type Entries = Map<string | number, Addition>;

/** Changes `addition`. Undefined if it already has another kind of value on that path. */
export function addTo(
  addition: Addition | undefined,
  [step, ...rest]: YamlPath,
  value: string,
): Addition | undefined {
  if (step === undefined)
    return typeof addition === 'object' ? undefined : value;
  if (typeof addition === 'string') return undefined;
  const entries: Entries = addition ?? new Map();
  if (entries.size > 0 && isList(entries) !== (typeof step === 'number'))
    return undefined;
  const inner = addTo(entries.get(step), rest, value);
  return inner === undefined ? undefined : entries.set(step, inner);
}

/** A text does, and so does a list of texts. */
export function fitsOneLine(addition: Addition): boolean {
  return (
    typeof addition === 'string' ||
    (isList(addition) &&
      [...addition.values()].every(item => typeof item === 'string'))
  );
}

export function blockOf(entries: Entries, indent: number): string[] {
  return [...entries].flatMap(([step, inner]) => {
    const lead = typeof step === 'number' ? '-' : `${scalarOf(step, false)}:`;
    if (typeof inner === 'string') return `${lead} ${scalarOf(inner, false)}`;
    if (fitsOneLine(inner)) return `${lead} ${flowOf(inner)}`;
    const lines = blockOf(inner, indent);
    return typeof step === 'number'
      ? lines.map((line, index) => `${index === 0 ? '- ' : '  '}${line}`)
      : [lead, ...lines.map(line => ' '.repeat(indent) + line)];
  });
}

export function flowOf(addition: Addition): string {
  if (typeof addition === 'string') return scalarOf(addition, true);
  const entries = flowEntriesOf(addition);
  return isList(addition) ? `[${entries}]` : `{ ${entries} }`;
}

export function flowEntriesOf(entries: Entries): string {
  return [...entries]
    .map(([step, inner]) =>
      typeof step === 'number'
        ? flowOf(inner)
        : `${scalarOf(step, true)}: ${flowOf(inner)}`,
    )
    .join(', ');
}

/** In the quotes that the old value had. */
export function like(old: ParsedNode, value: string, inFlow: boolean): string {
  const type = isScalar(old) ? old.type : undefined;
  if (type === Scalar.QUOTE_DOUBLE) return doubleQuoted(value);
  return type === Scalar.QUOTE_SINGLE && /^[ -~]*$/.test(value)
    ? `'${value.replaceAll("'", "''")}'`
    : scalarOf(value, inFlow);
}

/** Between brackets, some readers take any colon for the end of a key. */
function scalarOf(value: string, inFlow: boolean): string {
  return isPlain(value) && !(inFlow && value.includes(':'))
    ? value
    : doubleQuoted(value);
}

function isList(entries: Entries): boolean {
  const [first] = entries.keys();
  return typeof first === 'number';
}
