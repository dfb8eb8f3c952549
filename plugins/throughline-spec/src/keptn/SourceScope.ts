import { error, quote, warning, type Finding } from '../lint/finding';
import { didYouMean, suggestOrComplete } from '../lint/suggest';
import { withRole, type FoundDocument } from '../source/files';
import type { SourceDocument } from '../source/SourceDocument';
import { identify, Scope, type Reference } from './Scope';
import { HINTS, Ration } from '../Ration';

/** The documents of one kind and name. */
interface Namesakes {
  all: SourceDocument[];
  /** In each namespace. */
  first: Map<string | undefined, SourceDocument>;
}

/** The documents of a folder. A namespace matters only where it tells two of one name apart. */
export class SourceScope extends Scope {
  /** By kind and name. */
  private readonly index = new Map<string, Namesakes>();
  private readonly hints = new Ration(HINTS);

  /** With `partial`, a document may be out of sight. */
  constructor(
    private readonly found: FoundDocument[],
    private readonly partial: boolean = false,
  ) {
    super();
    for (const { role, document } of found) {
      const { name, namespace } = identify(document);
      if (name === undefined) continue;
      const namesakes = this.named({ kind: role, name });
      namesakes.all.push(document);
      if (!namesakes.first.has(namespace))
        namesakes.first.set(namespace, document);
      this.index.set(`${role}/${name}`, namesakes);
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
    const names = this.hints.take()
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

  private named({ kind, name }: { kind: string; name: string }): Namesakes {
    return this.index.get(`${kind}/${name}`) ?? { all: [], first: new Map() };
  }
}
