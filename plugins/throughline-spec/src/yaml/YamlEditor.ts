import {
  findObstacle,
  Obstructed,
  overriddenByMerge,
  sharedWith,
  UNUSUAL_LAYOUT,
  type YamlObstacle,
} from './obstacles';
import {
  parseForEditing,
  type ParsedFile,
  type Readings,
} from './parseForEditing';
import { Rewriter } from './Rewriter';
import { spliced, spliceDocument, type Splice } from './splices';
import {
  dataReader,
  entriesOf,
  findDifference,
  isLeaf,
  isNull,
  literalOf,
  textLeaf,
  valueAt,
  withValue,
  type Leaf,
  type Value,
  type YamlPath,
} from './values';

/**
 * How a {@link YamlEditor} treats a file, and the errors that it throws.
 *
 * @public
 */
export interface YamlEditorOptions {
  /**
   * The file is for Helm, Kustomize or Flux. It may repeat a key, an edit must be right for each of those readers, and
   * a value that a new key would reach through an alias is written out. Otherwise such an edit is refused.
   */
  forKubernetesTools?: boolean;
  /** Lets a text take the place of a list or a map. Otherwise that is refused. */
  replacesCollections?: boolean;
  /** The error for a file that cannot be read. Only a fault of syntax has a line, which its message names too. */
  unreadable(fault: { message: string; line?: number }): Error;
  /** The error for a value, or a document, that cannot be set without changing something else. */
  refused(path: YamlPath, obstacle: YamlObstacle): Error;
}

const BOM = '\uFEFF';

/**
 * Changes single values in the text of someone else's YAML file, and no other value. Printing the parsed file again would
 * lose its indentation, quoting and line ends. A path starts with the index of its document.
 *
 * @remarks
 * No edit counts before the result has been parsed, resolved and compared. Edits are made and read back together, since
 * a parse for each would take quadratic time.
 *
 * @public
 */
export class YamlEditor {
  readonly #options: YamlEditorOptions;
  readonly #bom: string;
  readonly #dataOf = dataReader();
  readonly #writtenOut: YamlPath[] = [];
  #parsed: ParsedFile;
  /** What the file is to read as. */
  #wanted: Readings;
  /** The paths of the edits that are not yet made. */
  #pending: YamlPath[] = [];

  constructor(text: string, options: YamlEditorOptions) {
    this.#options = options;
    this.#bom = text.startsWith(BOM) ? BOM : '';
    const parsed = this.#parse(text.slice(this.#bom.length));
    if ('message' in parsed) throw options.unreadable(parsed);
    this.#parsed = parsed;
    this.#wanted = parsed.readings;
  }

  /** Throws if one of the edits could not be made. */
  get text(): string {
    this.#makeEdits();
    return this.#bom + this.#parsed.text;
  }

  /** The keys that were written out, so that they keep their values. Throws as `text` does. */
  get writtenOut(): YamlPath[] {
    this.#makeEdits();
    return [...this.#writtenOut];
  }

  /** The value of each document, with the edits so far. */
  get documents(): unknown[] {
    const all = this.get([]) as unknown[];
    return this.#parsed.documents.length === 0 && all[0] === null ? [] : all;
  }

  /** The value at a path, with the edits so far. */
  get(path: YamlPath): unknown {
    const value = this.#valueAt(path);
    return value && this.#dataOf(value);
  }

  /** The scalar at a path as YAML, which keeps the number `1.10` apart from `1.1` and from the text. */
  getLiteral(path: YamlPath): string | undefined {
    const value = this.#valueAt(path);
    return isLeaf(value) ? literalOf(value) : undefined;
  }

  /** Sets a text, with the keys that lead to it. The place after a list's last adds an item. Says what it changed, if anything. */
  set(path: YamlPath, value: string): { from?: string } | undefined {
    return this.#setLeaf(path, textLeaf(value));
  }

  /** As `set`, for a scalar that `getLiteral` gave. */
  setLiteral(path: YamlPath, yaml: string): { from?: string } | undefined {
    const parsed = this.#parse(`- ${yaml}`);
    const leaf =
      'readings' in parsed && valueAt(parsed.readings.writtenKey, [0, 0]);
    if (!leaf || !isLeaf(leaf))
      throw this.#options.refused(path, UNUSUAL_LAYOUT);
    return this.#setLeaf(path, leaf);
  }

  /** Removes a key of a map or an item of a list, if it is there. */
  remove(path: YamlPath): void {
    if (this.#valueAt(path)) this.#want(path, undefined);
  }

  /** Replaces a document and keeps the comments around it. The index after the last adds one. */
  putDocument(index: number, yaml: string): void {
    this.#makeEdits();
    const { text, documents } = this.#parsed;
    const given = this.#parse(yaml);
    if ('message' in given)
      throw this.#options.refused([index], UNUSUAL_LAYOUT);
    this.#want([index], valueAt(given.readings.writtenKey, [0]));
    this.#attempt(() => [spliceDocument(text, documents[index], yaml)]);
  }

  #parse(text: string) {
    return parseForEditing(text, !this.#options.forKubernetesTools);
  }

  #valueAt(path: YamlPath): Value | undefined {
    const { laterLine, writtenKey } = this.#wanted;
    return valueAt(
      this.#options.forKubernetesTools ? laterLine : writtenKey,
      path,
    );
  }

  #setLeaf(path: YamlPath, leaf: Leaf): { from?: string } | undefined {
    const { refused, replacesCollections = false } = this.#options;
    const { writtenKey } = this.#wanted;
    const old = this.#valueAt(path);
    const losesNothing = isNull(leaf) && entriesOf(old ?? leaf).length === 0;
    const obstacle = findObstacle(
      writtenKey,
      path,
      replacesCollections || losesNothing,
    );
    if (obstacle) throw refused(path, obstacle);
    // Even if it is there: it must then stay, whatever happens to its anchor.
    this.#want(path, leaf);
    if (!findDifference(old, leaf)) return undefined;
    return { from: (isLeaf(old) && old.text) || undefined };
  }

  #want(path: YamlPath, value: Value | undefined): void {
    const { writtenKey, laterLine } = this.#wanted;
    const edit = (documents: Value) => withValue(documents, path, value) ?? [];
    const edited = edit(writtenKey);
    this.#wanted = {
      writtenKey: edited,
      laterLine: laterLine === writtenKey ? edited : edit(laterLine),
    };
    this.#pending.push(path);
  }

  #makeEdits(): void {
    if (this.#pending.length === 0) return;
    const { documents } = this.#parsed;
    this.#attempt(() =>
      entriesOf(this.#wanted.writtenKey).flatMap(([, wanted], index) => {
        const rewriter = new Rewriter(this.#parsed);
        rewriter.rewrite(documents[index], index, wanted);
        for (const path of rewriter.written) this.#noteWritten(path);
        return rewriter.splices;
      }),
    );
  }

  #noteWritten(path: YamlPath): void {
    const isMeant = (edit: YamlPath) =>
      sharedSteps(edit, path) === Math.min(edit.length, path.length);
    if (this.#pending.some(isMeant)) return;
    if (!this.#options.forKubernetesTools)
      throw new Obstructed(path, sharedWith(path));
    this.#writtenOut.push(path);
  }

  #attempt(findSplices: () => Splice[]): void {
    try {
      this.#parsed = this.#readBack(spliced(this.#parsed.text, findSplices()));
    } catch (error) {
      if (!(error instanceof Obstructed)) throw error;
      throw this.#options.refused(this.#blame(error.path), error.obstacle);
    } finally {
      this.#wanted = this.#parsed.readings;
      this.#pending = [];
    }
  }

  #readBack(text: string): ParsedFile {
    const next = text === this.#parsed.text ? this.#parsed : this.#parse(text);
    if ('message' in next) throw new Obstructed([], UNUSUAL_LAYOUT);
    const { writtenKey, laterLine } = next.readings;
    const wrong = findDifference(this.#wanted.writtenKey, writtenKey);
    if (wrong) throw new Obstructed(wrong, UNUSUAL_LAYOUT);
    const overridden =
      this.#options.forKubernetesTools &&
      findDifference(this.#wanted.laterLine, laterLine);
    if (overridden)
      throw new Obstructed(overridden, overriddenByMerge(overridden));
    return next;
  }

  /** The edit that is nearest to a fault, or else one whose key has the same name. */
  #blame(fault: YamlPath): YamlPath {
    const nearness = (edit: YamlPath) =>
      sharedSteps(edit, fault) + (edit.includes(fault.at(-1) ?? '') ? 0.5 : 0);
    return this.#pending.reduce((best, edit) =>
      nearness(edit) >= nearness(best) ? edit : best,
    );
  }
}

function sharedSteps(a: YamlPath, b: YamlPath): number {
  const first = a.findIndex((step, at) => step !== b[at]);
  return first < 0 ? a.length : first;
}
