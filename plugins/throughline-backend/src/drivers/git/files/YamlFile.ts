import { StepFailure } from '@throughline/backstage-plugin-node';
import { isDeepStrictEqual } from 'node:util';
import {
  isNode,
  isScalar,
  parseAllDocuments,
  Scalar,
  type Document,
} from 'yaml';
import { messageOf } from '../../../runtime/messageOf';
import { splice, type Edit, type KeyPath } from './splice';
import { isPlain } from './yamlText';

const BOM = '\ufeff';

interface Parsed {
  text: string;
  document?: Document.Parsed;
  data: unknown;
}

interface Setting {
  path: KeyPath;
  value: string;
}

/**
 * Someone else's YAML file, in which single values are set. Each edit is read back before it counts. Edits that do not
 * touch are read back together, since parsing the file for each would take quadratic time.
 */
export class YamlFile {
  readonly #bom: string;
  #parsed: Parsed;
  /** Edits of the parsed text that are not yet made, and the data that they are to give. */
  #pending?: { edits: Array<Setting & Edit>; data: unknown };

  constructor(
    readonly path: string,
    text: string,
  ) {
    this.#bom = text.startsWith(BOM) ? BOM : '';
    try {
      this.#parsed = parse(text.slice(this.#bom.length));
    } catch (error) {
      throw new StepFailure(
        `${path} cannot be edited: ${messageOf(error)}. Mend the file, and retry`,
      );
    }
  }

  /** Throws if one of the values could not be set. */
  get text(): string {
    this.#readBack();
    return this.#bom + this.#parsed.text;
  }

  get(path: KeyPath): unknown {
    return valueAt((this.#pending ?? this.#parsed).data, path);
  }

  /** The places in a list of the entries that have that name under one of the keys. */
  find(list: string, keys: string[], name: string): number[] {
    const entries = this.get([list]);
    return (Array.isArray(entries) ? [...entries.keys()] : []).filter(index =>
      keys.some(key => this.get([list, index, key]) === name),
    );
  }

  /** Says what it changed, if anything. Keys that are missing are added. */
  set(path: KeyPath, value: string): { from?: string } | undefined {
    const { text, document } = this.#parsed;
    const { edits = [], data } = { ...this.#parsed, ...this.#pending };
    const edit = splice(text, document?.contents ?? null, path, value);
    // What an anchor holds is meant to show in other places too.
    const anchored = path.some((_, index) => {
      const above = document?.getIn(path.slice(0, index + 1), true);
      return isNode(above) && above.anchor !== undefined;
    });
    const standsAlone =
      edit &&
      !anchored &&
      edits.every(({ from, to }) => to < edit.from || edit.to < from);
    if (!standsAlone && this.#pending) {
      this.#readBack();
      return this.set(path, value);
    }

    const node = document?.getIn(path, true);
    const plain = isScalar(node) && node.type === Scalar.PLAIN;
    // An unquoted "no" is text to this reader, but not to Helm.
    if (this.get(path) === value && (!plain || isPlain(value)))
      return undefined;

    if (standsAlone)
      this.#pending = {
        edits: [...edits, { ...edit, path, value }],
        data: withValue(data, path, value),
      };
    else {
      const next = edit && tryParse(edited(text, [edit]));
      if (!next || valueAt(next.data, path) !== value)
        throw this.#refusal(path);
      this.#parsed = next;
    }
    const from = isScalar(node) ? node.source : undefined;
    return { from: from || undefined };
  }

  #readBack(): void {
    if (!this.#pending) return;
    const { edits, data } = this.#pending;
    this.#pending = undefined;
    const next = tryParse(edited(this.#parsed.text, edits));
    if (next && isDeepStrictEqual(next.data, data)) this.#parsed = next;
    else if (edits.length === 1) throw this.#refusal(edits[0].path);
    // One at a time, to name the value that is at fault.
    else
      for (const { path, value } of edits) {
        this.set(path, value);
        this.#readBack();
      }
  }

  #refusal(path: KeyPath): StepFailure {
    return new StepFailure(
      `${describePath(path)} cannot be set in ${this.path} without changing something else: a list, a map, an alias or another value is in its way. Correct the key or write it out in the file, and retry`,
    );
  }
}

function edited(text: string, edits: Edit[]): string {
  const ordered = edits.toSorted((a, b) => a.from - b.from);
  return (
    ordered
      .map(
        ({ from, put }, index) =>
          text.slice(ordered[index - 1]?.to ?? 0, from) + put,
      )
      .join('') + text.slice(ordered.at(-1)?.to)
  );
}

export function describePath(path: KeyPath): string {
  return path
    .map(step => (typeof step === 'number' ? `[${step}]` : `.${step}`))
    .join('')
    .replace(/^\./, '');
}

function parse(text: string): Parsed {
  if (/\r(?!\n)/.test(text))
    throw new Error('its lines must end in LF or CRLF');
  const all = parseAllDocuments(text, { merge: true, logLevel: 'error' });
  const [error] = all.flatMap(({ errors }) => errors);
  if (error) throw new Error(error.message.split(':\n')[0]);
  const filled = all.filter(document => document.toJS() !== null);
  if (filled.length > 1) throw new Error('it holds several YAML documents');
  const document = filled.at(0) ?? all.at(-1);
  return { text, document, data: document?.toJS() };
}

function tryParse(text: string): Parsed | undefined {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

function valueAt(data: unknown, [step, ...rest]: KeyPath): unknown {
  if (step === undefined) return data;
  return typeof data === 'object' && data !== null && Object.hasOwn(data, step)
    ? valueAt(Reflect.get(data, step), rest)
    : undefined;
}

function withValue(
  data: unknown,
  [step, ...rest]: KeyPath,
  value: string,
): unknown {
  if (step === undefined) return value;
  const inner = withValue(valueAt(data, [step]), rest, value);
  return typeof step === 'number'
    ? (Array.isArray(data) ? data : []).toSpliced(step, 1, inner)
    : { ...(data as object), [step]: inner };
}
