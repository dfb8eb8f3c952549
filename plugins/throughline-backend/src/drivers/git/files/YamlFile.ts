import { StepFailure } from '@throughline/backstage-plugin-node';
import {
  YamlEditor,
  type YamlObstacle,
  type YamlPath,
} from '@throughline/backstage-plugin-spec';

/** A file of values, a kustomization or a chart: someone else's YAML. A path starts with the index of its document. */
export class YamlFile extends YamlEditor {
  /** The document that Kustomize, or Helm in a chart's own files, reads. They ignore any later one. */
  readonly first: number;

  constructor(
    readonly path: string,
    text: string,
  ) {
    super(text, {
      forKubernetesTools: true,
      unreadable: ({ message }) =>
        new StepFailure(
          `${path} cannot be edited: ${message}. Mend the file, and retry`,
        ),
      refused: ([, ...key], obstacle) =>
        refusal(path, describePath(key), obstacle),
    });
    const { documents } = this;
    const filled = documents.findIndex(document => document !== null);
    this.first = filled < 0 ? Math.max(0, documents.length - 1) : filled;
  }

  /** The path of a field of a kustomization or a chart. Go reads those in any case, and the spelling that sorts last wins. */
  field(parent: YamlPath, name: string): YamlPath {
    const spellings = Object.keys(this.get(parent) ?? {}).filter(
      key => key.toLowerCase() === name.toLowerCase(),
    );
    return [...parent, spellings.sort().at(-1) ?? name];
  }

  /** The text in such a field. It is empty if there is none. */
  textOf(parent: YamlPath, name: string): string {
    return String(this.get(this.field(parent, name)) ?? '');
  }

  /** The paths of the entries of a list at the top of the first document. */
  entries(list: string): YamlPath[] {
    const path = this.field([this.first], list);
    const entries = this.get(path);
    return Array.isArray(entries) ? entries.map((_, at) => [...path, at]) : [];
  }
}

export function refusal(
  file: string,
  what: string,
  { cause, fix }: YamlObstacle,
): StepFailure {
  return new StepFailure(
    `${what} cannot be set in ${file}: ${cause}. ${fix}, and retry`,
  );
}

export function describePath(path: YamlPath): string {
  return path
    .map(step => (typeof step === 'number' ? `[${step}]` : `.${step}`))
    .join('')
    .replace(/^\./, '');
}
