import { withRole, type FoundDocument } from '../documents/roles';
import type { SourceDocument } from '../documents/SourceDocument';
import { error, quote, warning, type Finding } from '../lint/finding';
import { didYouMean, suggestOrComplete } from '../lint/suggest';
import { MAX_SUGGESTIONS, WorkLimit } from '../lint/WorkLimit';
import { identify, Scope, type Reference } from './Scope';

/** The documents of one kind and name. */
interface SameNamed {
  all: SourceDocument[];
  /** In each namespace. */
  first: Map<string | undefined, SourceDocument>;
}

/** The documents of a folder. A namespace matters only where it tells two of one name apart. */
export class SourceScope extends Scope {
  /** By kind and name. */
  private readonly index = new Map<string, SameNamed>();
  private readonly suggestions = new WorkLimit(MAX_SUGGESTIONS);

  /** With `partial`, a document may be in a file that was not read. */
  constructor(
    private readonly found: FoundDocument[],
    private readonly partial: boolean = false,
  ) {
    super();
    for (const { role, document } of found) {
      const { name, namespace } = identify(document);
      if (name === undefined) continue;
      const sameNamed = this.named({ kind: role, name });
      sameNamed.all.push(document);
      if (!sameNamed.first.has(namespace))
        sameNamed.first.set(namespace, document);
      this.index.set(`${role}/${name}`, sameNamed);
    }
  }

  /** Reads the metrics and providers, so that one that nothing uses is linted too. */
  readAll(): void {
    for (const kind of ['KeptnMetric', 'KeptnMetricsProvider'] as const) {
      const places = new Map<string, string>();
      for (const document of withRole(this.found, kind)) {
        (kind === 'KeptnMetric' ? this.metric : this.provider)(document);
        const { name, namespace } = identify(document);
        const earlier = places.get(`${namespace}/${name}`);
        if (name && earlier)
          document.add(
            error(
              ['metadata', 'name'],
              `the ${kind} ${quote(name)} is already defined at ${earlier}`,
              'Rename or remove one of them.',
            ),
          );
        else places.set(`${namespace}/${name}`, document.place);
      }
    }
  }

  find(reference: Reference): SourceDocument | undefined {
    const { all, first } = this.named(reference);
    const own = identify(reference.from).namespace;
    return (
      first.get(reference.namespace || own) ??
      first.get(own) ??
      (all.length === 1 ? all[0] : undefined)
    );
  }

  explainMissing(reference: Reference): Finding {
    const { kind, name, path } = reference;
    if (this.named(reference).all.length > 1)
      return error(
        path,
        `several namespaces have a ${kind} named ${quote(name)}`,
        'Keep only one, or state the namespace.',
      );
    if (this.partial)
      return warning(
        path,
        `the ${kind} ${quote(name)} is not here, so this definition is not checked in full`,
        'Lint the whole folder.',
      );
    const names = this.suggestions.take()
      ? withRole(this.found, kind).flatMap(
          document => identify(document).name ?? [],
        )
      : [];
    return error(
      path,
      `unknown ${kind} ${quote(name)}${didYouMean(suggestOrComplete(name, names))}`,
      `Add a ${kind} of that name to the folder.`,
    );
  }

  private named({ kind, name }: { kind: string; name: string }): SameNamed {
    return this.index.get(`${kind}/${name}`) ?? { all: [], first: new Map() };
  }
}
