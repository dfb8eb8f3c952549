import { StepFailure } from '@throughline/backstage-plugin-node';
import { YamlEditor, type YamlPath } from '@throughline/backstage-plugin-spec';

/** A file of values, a kustomization or a chart: someone else's YAML, with one document. */
export class YamlFile {
  readonly #editor: YamlEditor;
  readonly #document: number;

  constructor(
    readonly path: string,
    text: string,
  ) {
    const unreadable = ({ message }: { message: string }) =>
      new StepFailure(
        `${path} cannot be edited: ${message}. Mend the file, and retry`,
      );
    this.#editor = new YamlEditor(text, {
      // What an anchor holds is meant to show in other places too.
      followsAnchors: true,
      unreadable,
      refused: ([, ...key]) =>
        new StepFailure(
          `${describePath(key)} cannot be set in ${path} without changing something else: a list, a map, an alias or another value is in its way. Correct the key or write it out in the file, and retry`,
        ),
    });
    const { documents } = this.#editor;
    const filled = [...documents.keys()].filter(at => documents[at] !== null);
    if (filled.length > 1)
      throw unreadable({ message: 'it holds several YAML documents' });
    this.#document = filled.at(0) ?? Math.max(0, documents.length - 1);
  }

  /** Throws if one of the values could not be set. */
  get text(): string {
    return this.#editor.text;
  }

  get(path: YamlPath): unknown {
    return this.#editor.get([this.#document, ...path]);
  }

  /** The places in a list of the entries that have that name under one of the keys. */
  find(list: string, keys: string[], name: string): number[] {
    const entries = this.get([list]);
    return (Array.isArray(entries) ? [...entries.keys()] : []).filter(index =>
      keys.some(key => this.get([list, index, key]) === name),
    );
  }

  /** Says what it changed, if anything. Keys that are missing are added. */
  set(path: YamlPath, value: string): { from?: string } | undefined {
    return this.#editor.set([this.#document, ...path], value);
  }
}

export function describePath(path: YamlPath): string {
  return path
    .map(step => (typeof step === 'number' ? `[${step}]` : `.${step}`))
    .join('')
    .replace(/^\./, '');
}
