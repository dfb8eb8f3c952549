import { withRole, type FoundDocument } from '../documents/roles';
import type { SourceDocument } from '../documents/SourceDocument';
import { readKeptnApp, readKeptnContext } from '../keptn/app';
import { readKeptnEvaluation } from '../keptn/evaluations';
import { identify } from '../keptn/Scope';
import { SourceScope } from '../keptn/SourceScope';
import { readKeptnTask } from '../keptn/tasks';
import { quote, warning } from '../lint/finding';
import { explainInvalidName, toName } from '../values/names';
import {
  writeContext,
  writeEvaluation,
  writeMatrix,
  writeTask,
  type Rename,
} from './keptnDocuments';
import type { Conversion } from './rewrite';

/** Makes our documents of Keptn's, and remembers which others they drew on. */
export class KeptnConverter {
  /** The metrics, providers and parents that are now part of something converted. */
  readonly absorbed = new Set<SourceDocument>();
  private readonly scope: SourceScope;
  private readonly contexts: SourceDocument[];
  private readonly providers = new Set<string>();

  constructor(
    found: FoundDocument[],
    private readonly rename: Rename,
    private readonly commentsOf: (document: SourceDocument) => string[],
  ) {
    this.scope = new SourceScope(found);
    this.contexts = withRole(found, 'KeptnAppContext');
  }

  /** Undefined for a document that has no counterpart of its own. */
  convert({ role, document }: FoundDocument): Conversion[] | undefined {
    switch (role) {
      case 'KeptnAppContext':
        return [
          writeContext(withAppName(readKeptnContext(document)), this.rename),
        ];
      case 'KeptnApp': {
        const { context, ...matrix } = withAppName(
          readKeptnApp(document, this.contexts),
        );
        return [
          writeMatrix(matrix),
          ...(context
            ? [writeContext({ ...context, name: matrix.name }, this.rename)]
            : []),
        ];
      }
      case 'KeptnTaskDefinition': {
        const { definition, partsFrom = [] } = readKeptnTask(
          document,
          this.scope,
        );
        partsFrom.forEach(used => this.absorbed.add(used));
        return [
          writeTask(
            { ...definition, name: this.rename(definition.name) },
            document,
          ),
        ];
      }
      case 'KeptnEvaluationDefinition':
        return [this.convertEvaluation(document)];
      default:
        return undefined;
    }
  }

  private convertEvaluation(document: SourceDocument): Conversion {
    const reading = readKeptnEvaluation(document, this.scope);
    const { definition, providers, partsFrom = [] } = reading;
    definition.objectives.forEach(({ provider }, index) => {
      const name = providers[index];
      if (this.providers.has(name)) return;
      this.providers.add(name);
      const at = 'server' in provider ? `, for ${quote(provider.server)}` : '';
      document.add(
        warning(
          ['spec', 'objectives', index],
          `the operator must have a metric provider named ${quote(name)}${at}`,
          'Ask for one, or write the name of one that exists in "provider".',
        ),
      );
    });
    const notes = [...new Set(partsFrom)].flatMap(used => {
      if (this.absorbed.has(used)) return [];
      this.absorbed.add(used);
      return this.commentsOf(used).map(
        text => ` (from ${identify(used).name})${text}`,
      );
    });
    return {
      ...writeEvaluation({
        ...reading,
        definition: { ...definition, name: this.rename(definition.name) },
      }),
      notes,
    };
  }
}

function withAppName<T extends { name?: string; document: SourceDocument }>(
  reading: T,
): T {
  const { name, document } = reading;
  if (!name || !explainInvalidName(name)) return reading;
  const message = `${quote(name)} becomes ${toName(name)}, because an app's name has no dots and at most 63 characters`;
  document.add(
    warning(
      ['metadata', 'name'],
      message,
      "Use the new name in the catalog and in the workloads' annotations.",
    ),
  );
  return { ...reading, name: toName(name) };
}
