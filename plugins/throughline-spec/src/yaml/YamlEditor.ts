import {
  isCollection,
  isScalar,
  parseAllDocuments,
  Scalar,
  type Document,
  type YAMLError,
} from 'yaml';
import { addTo, type Addition } from './additions';
import { findSlot, spliceDocument, type Slot, type Splice } from './slots';
import { findTelltale } from './syntaxErrors';
import { leavesGap, valueAt, withValue, type YamlPath } from './values';
import { isPlain } from './yamlText';

/**
 * How a {@link YamlEditor} treats a file, and the errors that it throws.
 *
 * @public
 */
export interface YamlEditorOptions {
  /** Lets a change under an anchor show at its aliases too. Otherwise such a change is refused. */
  followsAnchors?: boolean;
  /** Lets a text take the place of a list or a map. Otherwise that is refused. */
  replacesCollections?: boolean;
  /** The error for a file that cannot be read. Only a fault of syntax has a line, which its message names too. */
  unreadable(fault: { message: string; line?: number }): Error;
  /** The error for a value, or a document, that cannot be set without changing something else. */
  refused(path: YamlPath): Error;
}

interface Parsed {
  text: string;
  documents: Document.Parsed[];
  data: unknown[];
}

/** Edits of the parsed text that are not yet made. Both maps are keyed by a path as JSON. */
interface Batch {
  settings: Map<string, { path: YamlPath; value: string }>;
  additions: Map<string, { slot: Slot; depth: number; addition: Addition }>;
  /** What the file is to read as. */
  data: unknown;
}

const BOM = '\uFEFF';

/**
 * Changes single values in the text of someone else's YAML file, and no other byte. Printing the parsed file again would
 * lose its indentation, quoting and line ends. A path starts with the index of its document.
 *
 * @remarks
 * No edit counts before the result has been parsed and compared. Values are read back together, since a parse for each
 * would take quadratic time.
 *
 * @public
 */
export class YamlEditor {
  readonly #options: YamlEditorOptions;
  readonly #bom: string;
  #parsed: Parsed;
  #batch?: Batch;

  constructor(text: string, options: YamlEditorOptions) {
    this.#options = options;
    this.#bom = text.startsWith(BOM) ? BOM : '';
    const parsed = parse(text.slice(this.#bom.length));
    if ('message' in parsed) throw options.unreadable(parsed);
    this.#parsed = parsed;
  }

  /** Throws if one of the values could not be set. */
  get text(): string {
    this.#readBack();
    return this.#bom + this.#parsed.text;
  }

  /** The value of each document, with the edits so far. */
  get documents(): unknown[] {
    return (this.#batch ?? this.#parsed).data as unknown[];
  }

  /** The value at a path, with the edits so far. */
  get(path: YamlPath): unknown {
    return valueAt(this.documents, path);
  }

  /** Sets a text, with the keys that lead to it. The place after a list's last adds an item. Says what it changed, if anything. */
  set(path: YamlPath, value: string): { from?: string } | undefined {
    const { text, documents } = this.#parsed;
    const slot = findSlot(text, documents[Number(path[0])], path.slice(1));
    const old = isScalar(slot?.node) ? slot.node : undefined;
    const earlier = this.#batch?.settings.get(JSON.stringify(path));
    // An unquoted "no" is text to this reader, but not to Helm.
    const misread = !earlier && old?.type === Scalar.PLAIN && !isPlain(value);
    if (this.get(path) === value && !misread) return undefined;

    const { followsAnchors, replacesCollections, refused } = this.#options;
    if (
      !slot ||
      leavesGap(this.documents, path) ||
      (isCollection(slot.node) && !replacesCollections)
    )
      throw refused(path);
    if (!slot.anchored || !followsAnchors) this.#enqueue(slot, path, value);
    else if (this.#batch) {
      this.#readBack();
      return this.set(path, value);
    } else {
      // What else it changes is not known beforehand, so it is read back alone.
      const addition = addTo(undefined, slot.missing, value) ?? value;
      const holdsIt = (data: unknown) => valueAt(data, path) === value;
      if (!this.#apply([slot.fill(addition)], holdsIt)) throw refused(path);
    }
    return { from: (earlier?.value ?? old?.source) || undefined };
  }

  /** Replaces a document and keeps the comments around it. The index after the last adds one. */
  putDocument(index: number, yaml: string): void {
    this.#readBack();
    const { text, documents, data } = this.#parsed;
    const given = parse(yaml);
    const done =
      'data' in given &&
      this.#apply(
        [spliceDocument(text, documents[index], yaml)],
        equals(withValue(data, [index], given.data[0])),
      );
    if (!done) throw this.#options.refused([index]);
  }

  #enqueue(slot: Slot, path: YamlPath, value: string): void {
    const depth = path.length - slot.missing.length;
    const place = JSON.stringify(path.slice(0, depth));
    const before = this.#batch?.additions.get(place)?.addition;
    const addition = addTo(before, slot.missing, value);
    if (addition === undefined) throw this.#options.refused(path);
    const data = withValue(this.documents, path, value);
    this.#batch ??= { settings: new Map(), additions: new Map(), data };
    this.#batch.data = data;
    this.#batch.settings.set(JSON.stringify(path), { path, value });
    this.#batch.additions.set(place, { slot, depth, addition });
  }

  #readBack(): void {
    if (!this.#batch) return;
    const { settings, additions, data } = this.#batch;
    this.#batch = undefined;
    // A map and the last value in it end at the same place, where the inner one's lines come first.
    const splices = [...additions.values()]
      .sort((a, b) => b.depth - a.depth)
      .map(({ slot, addition }) => slot.fill(addition));
    if (this.#apply(splices, equals(data))) return;
    // One at a time, to name the value that is at fault.
    for (const { path, value } of settings.values()) {
      if (settings.size === 1) throw this.#options.refused(path);
      this.set(path, value);
      this.#readBack();
    }
  }

  #apply(splices: Splice[], isRight: (data: unknown) => boolean): boolean {
    const next = parse(spliced(this.#parsed.text, splices));
    if ('message' in next || !isRight(next.data)) return false;
    this.#parsed = next;
    return true;
  }
}

function spliced(text: string, splices: Splice[]): string {
  let at = 0;
  let result = '';
  for (const { from, to, put } of splices.toSorted((a, b) => a.from - b.from)) {
    result += text.slice(at, from) + put;
    at = to;
  }
  return result + text.slice(at);
}

function equals(expected: unknown): (data: unknown) => boolean {
  const json = JSON.stringify(expected);
  return data => JSON.stringify(data) === json;
}

function parse(text: string): Parsed | { message: string; line?: number } {
  if (text.includes('\0')) return { message: 'it is not UTF-8 text' };
  if (/\r(?!\n)/.test(text))
    return { message: 'its lines must end in LF or CRLF, not in CR alone' };
  const documents = parseAllDocuments(text, { merge: true, logLevel: 'error' });
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) return explain(text, error);
  try {
    const data = documents.map(document => document.toJS());
    // An alias inside its own anchor could not be compared later.
    JSON.stringify(data);
    return { text, documents, data };
  } catch (cause) {
    return { message: (cause as Error).message.split('\n')[0] };
  }
}

function explain(text: string, error: YAMLError) {
  const telltale = findTelltale(text);
  if (!telltale)
    return {
      message: error.message.split(':\n')[0],
      line: error.linePos?.[0].line,
    };
  const line = text.slice(0, telltale.offset).split('\n').length;
  return { message: `${telltale.message} at line ${line}`, line };
}
