import { isScalar, Scalar, type ParsedNode } from 'yaml';
import { entriesOf, isLeaf, type Leaf, type Value } from './values';
import { doubleQuoted, isPlain } from './yamlText';

/** The key that is printed as `<<`. No file that can be edited holds a zero byte. */
export const MERGE_KEY = '\0<<';

/** A scalar does, and so do a list of scalars and an empty map. */
export function fitsOneLine(value: Value): boolean {
  return value instanceof Map
    ? value.size === 0
    : entriesOf(value).every(([, item]) => isLeaf(item));
}

export function blockOf(collection: Value, indent: number): string[] {
  return entriesOf(collection).flatMap(([step, inner]) => {
    const lead = typeof step === 'number' ? '-' : `${keyOf(step, false)}:`;
    if (isLeaf(inner)) return `${lead} ${leafOf(inner, false)}`.trimEnd();
    if (fitsOneLine(inner)) return `${lead} ${flowOf(inner)}`;
    const lines = blockOf(inner, indent);
    return typeof step === 'number'
      ? lines.map((line, index) => `${index === 0 ? '- ' : '  '}${line}`)
      : [lead, ...lines.map(line => ' '.repeat(indent) + line)];
  });
}

export function flowOf(value: Value): string {
  if (isLeaf(value)) return leafOf(value, true);
  const entries = flowEntriesOf(value);
  if (Array.isArray(value)) return `[${entries}]`;
  return entries ? `{ ${entries} }` : '{}';
}

export function flowEntriesOf(collection: Value): string {
  return entriesOf(collection)
    .map(([step, inner]) =>
      typeof step === 'number'
        ? flowOf(inner)
        : `${keyOf(step, true)}: ${flowOf(inner)}`,
    )
    .join(', ');
}

/** On one line, and a text in the quotes that the old value had. */
export function like(old: ParsedNode, value: Value, inFlow: boolean): string {
  if (!isLeaf(value)) return flowOf(value);
  const { text, literal } = value;
  const type = isScalar(old) && literal === undefined && old.type;
  if (type === Scalar.QUOTE_DOUBLE) return doubleQuoted(text);
  return type === Scalar.QUOTE_SINGLE && /^[ -~]*$/.test(text)
    ? `'${text.replaceAll("'", "''")}'`
    : leafOf(value, inFlow);
}

function leafOf({ text, literal }: Leaf, inFlow: boolean): string {
  if (literal === undefined) return textOf(text, inFlow);
  return literal === '' && inFlow ? 'null' : literal;
}

function keyOf(key: string, inFlow: boolean): string {
  return key === MERGE_KEY ? '<<' : textOf(key, inFlow);
}

/** Between brackets, some readers take any colon for the end of a key. */
function textOf(text: string, inFlow: boolean): string {
  return isPlain(text) && !(inFlow && text.includes(':'))
    ? text
    : doubleQuoted(text);
}
