import {
  isCollection,
  isMap,
  isScalar,
  isSeq,
  Scalar,
  type Document,
  type Pair,
  type ParsedNode,
} from 'yaml';
import {
  blockOf,
  flowEntriesOf,
  flowOf,
  fitsOneLine,
  like,
  type Addition,
  type Entries,
} from './additions';
import { lineEndOf } from './decode';
import type { YamlPath } from './values';

/** Text to put in place of a range. */
export interface Splice {
  from: number;
  to: number;
  put: string;
}

/** Where a path ends in a document's text: at its value, or where the keys that it lacks would go. */
export interface Slot {
  /** The steps of the path that the text lacks. */
  missing: YamlPath;
  /** What the whole path leads to, if it lacks none. */
  node?: ParsedNode;
  /** Whether it is in a value that has an anchor. */
  anchored: boolean;
  /** Takes a text if no step is missing, and otherwise the entries that lead to the texts. */
  fill(addition: Addition): Splice;
}

/** Undefined if something else stands in the path's way. */
export function findSlot(
  text: string,
  document: Document.Parsed | undefined,
  path: YamlPath,
): Slot | undefined {
  let node: ParsedNode | null | undefined = document?.contents;
  let pair: Pair<ParsedNode, ParsedNode | null> | undefined;
  let missing = path;
  let inFlow = false;
  let anchored = false;
  let indent = 2;
  const slot = (fill: Slot['fill']): Slot => ({
    missing,
    node: (missing.length === 0 && node) || undefined,
    anchored,
    fill,
  });
  const entriesBelow = (at: number, column: number) =>
    slot(entries =>
      linesBelow(text, at, blockOf(entries as Entries, indent), column),
    );

  while (missing.length > 0 && (isMap(node) || isSeq(node))) {
    const [step] = missing;
    if (isSeq(node) !== (typeof step === 'number')) return undefined;
    inFlow ||= node.flow === true;
    pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && key.source === step)
      : undefined;
    const child: ParsedNode | null | undefined = isSeq(node)
      ? node.items[Number(step)]
      : pair?.value;
    const column = columnOf(text, node);
    if (child === undefined) {
      if (!inFlow) return entriesBelow(lastLineOf(text, node), column);
      const last = lastOf(node);
      const at = last ? last.range[1] : node.range[0] + 1;
      return slot(entries =>
        insert(at, `${last ? ', ' : ''}${flowEntriesOf(entries as Entries)}`),
      );
    }
    if (pair && isMap(child) && !child.flow)
      indent = Math.max(1, columnOf(text, child) - column);
    anchored ||= child?.anchor !== undefined;
    node = child;
    missing = missing.slice(1);
  }

  const isEmpty = !node || (isScalar(node) && node.value === null);
  if (isEmpty && missing === path) {
    const at = document?.directives.docEnd
      ? text.lastIndexOf('\n...', document.range[2] - 1) + 1
      : text.length;
    return slot(entries =>
      wholeLines(text, at, blockOf(entries as Entries, indent)),
    );
  }
  if (!node || (!isEmpty && missing.length > 0)) return undefined;

  const old = node;
  const to = endOf(text, old);
  if (old.range[0] < old.range[1])
    return slot(addition => ({
      from: old.range[0],
      to,
      put:
        typeof addition === 'string'
          ? like(old, addition, inFlow)
          : flowOf(addition),
    }));
  if (!pair) return undefined;
  const below = entriesBelow(
    pair.key.range[1],
    columnOf(text, pair.key) + indent,
  );
  return slot(addition => {
    if (typeof addition === 'string')
      return insert(to, ` ${like(old, addition, inFlow)}`);
    return inFlow || fitsOneLine(addition)
      ? insert(to, ` ${flowOf(addition)}`)
      : below.fill(addition);
  });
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
  return insert(
    at + text.slice(at).search(/\r?\n|$/),
    lines.map(line => start + line).join(''),
  );
}

function columnOf(text: string, { range: [start] }: ParsedNode): number {
  const before = text.slice(text.lastIndexOf('\n', start) + 1, start);
  // Joining files leaves a byte order mark before a later document too.
  return before.replace('\uFEFF', '').length;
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
