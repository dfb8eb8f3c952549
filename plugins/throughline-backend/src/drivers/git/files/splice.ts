import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Scalar,
  type Pair,
  type ParsedNode,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { doubleQuoted, isPlain } from './yamlText';

/** A number is a place in a list. */
export type KeyPath = Array<string | number>;

type ParsedPair = Pair<ParsedNode, ParsedNode | null>;
type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;

/** Text to put in place of a range. */
export interface Edit {
  from: number;
  to: number;
  put: string;
}

/** The edit that sets one value, and changes no other byte. Undefined if something else stands in the path's way. */
export function splice(
  text: string,
  root: ParsedNode | null,
  path: KeyPath,
  value: string,
): Edit | undefined {
  const eol = /\r?\n/.exec(text)?.[0] ?? '\n';
  const replace = (from: number, to: number, put: string) => ({
    from,
    to,
    put,
  });
  const columnOf = (at: number) =>
    at - (text.slice(0, at).lastIndexOf('\n') + 1);
  /** New lines go below the one that holds this place, and so after its comment. */
  const linesBelow = (at: number, lines: string[], indent: number) => {
    const end = at + text.slice(at).search(/\r?\n|$/);
    const put = lines.map(line => `${eol}${' '.repeat(indent)}${line}`);
    return replace(end, end, put.join(''));
  };
  const endOf = (node: ParsedNode): number => {
    const last = isMap(node) || isSeq(node) ? lastOf(node) : undefined;
    return last && !(node as Collection).flow
      ? endOf(last)
      : text.slice(0, node.range[1]).trimEnd().length;
  };

  let node = root;
  let pair: ParsedPair | undefined;
  let inFlow = false;
  let rest = path;
  while (rest.length > 0 && (isMap(node) || isSeq(node))) {
    const [step] = rest;
    if (isSeq(node) !== (typeof step === 'number')) return undefined;
    inFlow ||= node.flow === true;
    pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && key.source === step)
      : undefined;
    const child: ParsedNode | null | undefined = isSeq(node)
      ? node.items[Number(step)]
      : pair?.value;
    if (child === undefined) {
      if (isSeq(node) && step !== node.items.length) return undefined;
      if (!inFlow)
        return linesBelow(
          endOf(node),
          blockOf(rest, value),
          columnOf(node.range[0]),
        );
      const last = lastOf(node);
      const at = last ? last.range[1] : node.range[0] + 1;
      const entry = flowOf(rest, value).slice(1, -1);
      return replace(at, at, last ? `, ${entry}` : entry);
    }
    node = child;
    rest = rest.slice(1);
  }

  const isEmpty = !node || (isScalar(node) && node.value === null);
  if (!isEmpty && (rest.length > 0 || !(isScalar(node) || isAlias(node))))
    return undefined;
  if (isEmpty && rest === path)
    return replace(
      text.length,
      text.length,
      `${/(^|\n)$/.test(text) ? '' : eol}${blockOf(path, value).join(eol)}${eol}`,
    );
  if (!node) return undefined;

  const [from, to] = node.range;
  if (from < to) {
    const put =
      rest.length > 0 ? flowOf(rest, value) : like(node, value, inFlow);
    // A block scalar's range takes in its last line end.
    return replace(from, endOf(node), put);
  }
  if (!pair) return undefined;
  if (rest.length > 0 && !inFlow)
    return linesBelow(
      pair.key.range[1],
      blockOf(rest, value),
      columnOf(pair.key.range[0]) + 2,
    );
  const at = endOf(node);
  return replace(
    at,
    at,
    ` ${inFlow ? flowOf(rest, value) : scalarOf(value, false)}`,
  );
}

function lastOf(collection: Collection): ParsedNode | undefined {
  if (isSeq(collection)) return collection.items.at(-1);
  const pair = collection.items.at(-1);
  return pair?.value ?? pair?.key;
}

/** In the quotes that the old value had. */
function like(old: ParsedNode, value: string, inFlow: boolean): string {
  const type = isScalar(old) ? old.type : undefined;
  if (type === Scalar.QUOTE_DOUBLE) return doubleQuoted(value);
  return type === Scalar.QUOTE_SINGLE && /^[ -~]*$/.test(value)
    ? `'${value.replaceAll("'", "''")}'`
    : scalarOf(value, inFlow);
}

function scalarOf(value: string, inFlow: boolean): string {
  return isPlain(value) && !(inFlow && value.includes(':'))
    ? value
    : doubleQuoted(value);
}

function flowOf([step, ...rest]: KeyPath, value: string): string {
  if (step === undefined) return scalarOf(value, true);
  return typeof step === 'number'
    ? `[${flowOf(rest, value)}]`
    : `{${scalarOf(step, true)}: ${flowOf(rest, value)}}`;
}

function blockOf([step, ...rest]: KeyPath, value: string): string[] {
  if (step === undefined) return [scalarOf(value, false)];
  const inner = blockOf(rest, value);
  if (typeof step === 'number')
    return inner.map((line, index) => `${index === 0 ? '- ' : '  '}${line}`);
  const key = scalarOf(step, false);
  return rest.length === 0
    ? [`${key}: ${inner[0]}`]
    : [`${key}:`, ...inner.map(line => `  ${line}`)];
}
