import {
  isAlias,
  isCollection,
  isMap,
  isScalar,
  isSeq,
  Scalar,
  type Document,
  type ParsedNode,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { lineEndOf } from './decode';
import { blockOf, fitsOneLine, flowEntriesOf, like } from './printValue';
import type { Value } from './values';

/** Text to put in place of a range. */
export interface Splice {
  from: number;
  to: number;
  put: string;
}

/** A node, and how the text around it is laid out. */
export interface Place<Node = ParsedNode> {
  node: Node;
  /** The key whose value it is. */
  key?: ParsedNode;
  inFlow: boolean;
  /** How far the file indents a map under its key. */
  indent: number;
}

export type ParsedCollection = YAMLMap.Parsed | YAMLSeq.Parsed;

/** Ranges that are removed may overlap. Of two splices at one place, the first given comes first. */
export function spliced(text: string, splices: Splice[]): string {
  let at = 0;
  let result = '';
  for (const { from, to, put } of splices.toSorted((a, b) => a.from - b.from)) {
    result += text.slice(at, from) + put;
    at = Math.max(at, to);
  }
  result += text.slice(at);
  // A line is removed with the line end before it, and the first has none.
  return /^\r?\n/.test(text) ? result : result.replace(/^\r?\n/, '');
}

export function replaceNode(
  text: string,
  { node, key, inFlow, indent }: Place,
  value: Value,
): Splice[] {
  const [from] = node.range;
  const to = endOf(text, node);
  const put = like(node, value, inFlow);
  const isBlock = isCollection(node) && !node.flow;
  const isEmpty = from === node.range[1];
  const spaceBefore = isEmpty ? to : text.slice(0, from).trimEnd().length;
  const spaced = put && ` ${put}`;

  const colon = key && /^ *: *(#.*)?\r?\n/.exec(text.slice(key.range[1], from));
  if (isBlock && colon && !node.anchor && !node.tag)
    return [
      insert(text.indexOf(':', key.range[1]) + 1, spaced),
      removeLines(text, from, node),
    ];
  if (isBlock && !put && startsLine(text, from))
    return [removeLines(text, from, node)];
  if (key && !isBlock && !inFlow && !fitsOneLine(value))
    return [
      { from: spaceBefore, to, put: '' },
      linesBelow(
        text,
        to,
        blockOf(value, indent),
        columnOf(text, key) + indent,
      ),
    ];
  // Kustomize fails on a map with comments that is merged into braces.
  if (isAlias(node) && !inFlow && !fitsOneLine(value)) {
    const start = lineEndOf(text) + ' '.repeat(columnOf(text, node));
    return [{ from, to, put: blockOf(value, indent).join(start) }];
  }
  return isEmpty || !put
    ? [{ from: spaceBefore, to, put: spaced }]
    : [{ from, to, put }];
}

/** Adds the entries of a map, or the items of a list, after the last. */
export function append(
  text: string,
  { node, inFlow, indent }: Place<ParsedCollection>,
  entries: Value,
): Splice {
  if (!inFlow && !node.flow)
    return linesBelow(
      text,
      lastLineOf(text, node),
      blockOf(entries, indent),
      columnOf(text, node),
    );
  const last = lastOf(node);
  return last
    ? insert(last.range[1], `, ${flowEntriesOf(entries)}`)
    : insert(node.range[0] + 1, flowEntriesOf(entries));
}

/** Removes the entries or items at these places. At least one must stay. */
export function removeEntries(
  text: string,
  { node, inFlow }: Place<ParsedCollection>,
  places: number[],
): Splice[] {
  if (places.length === 0) return [];
  const spans = isMap(node)
    ? node.items.map(({ key, value }) => ({
        from: key.range[0],
        last: value ?? key,
      }))
    : node.items.map(item => ({
        from: node.flow ? item.range[0] : dashOf(text, item),
        last: item,
      }));
  const firstKept = spans.findIndex((_, place) => !places.includes(place));
  return places.map(place => {
    const { from, last } = spans[place];
    if (!inFlow && !node.flow && startsLine(text, from))
      return removeLines(text, from, last);
    return place < firstKept
      ? { from, to: spans[firstKept].from, put: '' }
      : { from: spans[place - 1].last.range[1], to: last.range[1], put: '' };
  });
}

/** Fills a document that has no value. */
export function fillDocument(
  text: string,
  document: Document.Parsed | undefined,
  value: Value,
): Splice {
  const at = document?.directives.docEnd
    ? text.lastIndexOf('\n...', document.range[2] - 1) + 1
    : text.length;
  return wholeLines(text, at, blockOf(value, 2));
}

/** Replaces a document and keeps the comments around it. With no document, it adds one at the end. */
export function spliceDocument(
  text: string,
  document: Document.Parsed | undefined,
  yaml: string,
): Splice {
  const lines = yaml.trimEnd().split('\n');
  if (!document?.contents)
    return wholeLines(text, text.length, text ? ['---', ...lines] : lines);
  const [from, to] = document.contents.range;
  return {
    from,
    to: text.slice(0, to).trimEnd().length,
    put: lines.join(lineEndOf(text)),
  };
}

export function columnOf(text: string, { range: [start] }: ParsedNode): number {
  const before = text.slice(text.lastIndexOf('\n', start) + 1, start);
  // Joining files leaves a byte order mark before a later document too.
  return before.replace('\uFEFF', '').length;
}

function insert(at: number, put: string): Splice {
  return { from: at, to: at, put };
}

/** At the start of a line, or at the end of the text. */
function wholeLines(text: string, at: number, lines: string[]): Splice {
  const lineEnd = lineEndOf(text);
  const before = at === 0 || text[at - 1] === '\n' ? '' : lineEnd;
  return insert(at, before + lines.map(line => line + lineEnd).join(''));
}

/** Below the line that holds this place, and so after its comment. */
function linesBelow(
  text: string,
  at: number,
  lines: string[],
  column: number,
): Splice {
  const start = lineEndOf(text) + ' '.repeat(column);
  return insert(endOfLine(text, at), lines.map(line => start + line).join(''));
}

/** From the line that holds this place to the node's last. */
function removeLines(text: string, at: number, last: ParsedNode): Splice {
  const lineFeed = Math.max(0, text.lastIndexOf('\n', at));
  return {
    from: text[lineFeed - 1] === '\r' ? lineFeed - 1 : lineFeed,
    to: endOfLine(text, lastLineOf(text, last)),
    put: '',
  };
}

function startsLine(text: string, at: number): boolean {
  return text.slice(text.lastIndexOf('\n', at) + 1, at).trim() === '';
}

function endOfLine(text: string, at: number): number {
  return at + text.slice(at).search(/\r?\n|$/);
}

function dashOf(text: string, item: ParsedNode): number {
  return text.lastIndexOf('-', item.range[0] - 1);
}

function lastOf(node: ParsedNode): ParsedNode | undefined {
  if (isSeq(node)) return node.items.at(-1);
  const pair = isMap(node) ? node.items.at(-1) : undefined;
  return pair?.value ?? pair?.key;
}

function lastLeafOf(node: ParsedNode): ParsedNode {
  const last = isCollection(node) && !node.flow && lastOf(node);
  return last ? lastLeafOf(last) : node;
}

/** A block's range takes in its last line end. */
function endOf(text: string, node: ParsedNode): number {
  return text.slice(0, lastLeafOf(node).range[1]).trimEnd().length;
}

/** A place on the node's last line. Blank lines can belong to a block of text. */
function lastLineOf(text: string, node: ParsedNode): number {
  const leaf = lastLeafOf(node);
  const type = isScalar(leaf) && leaf.type;
  if (type !== Scalar.BLOCK_LITERAL && type !== Scalar.BLOCK_FOLDED)
    return endOf(text, leaf);
  const [from, to] = leaf.range;
  return from + text.slice(from, to).replace(/\r?\n$/, '').length;
}
