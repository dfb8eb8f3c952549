import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type Document,
  type ParsedNode,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import {
  inheritedBy,
  Obstructed,
  sharedWith,
  UNUSUAL_LAYOUT,
} from './obstacles';
import type { ParsedFile } from './parseForEditing';
import { MERGE_KEY } from './printValue';
import { isMerge, Resolver, type ParsedPair } from './Resolver';
import {
  append,
  columnOf,
  fillDocument,
  removeEntries,
  replaceNode,
  type ParsedCollection,
  type Place,
  type Splice,
} from './splices';
import {
  entriesOf,
  findDifference,
  isLeaf,
  isNull,
  NULL,
  type Fields,
  type Item,
  type Value,
  type YamlPath,
} from './values';

/**
 * Finds the splices after which one document reads as a wanted value. It walks the text in order, so at each alias it
 * knows what the anchor will hold, and writes out whatever must differ from that.
 */
export class Rewriter {
  readonly splices: Splice[] = [];
  /** Where it writes a value that the text did not have there. */
  readonly written: YamlPath[] = [];
  readonly #text: string;
  readonly #resolver: Resolver;
  /** The scalars that it has replaced, and where each was written. */
  readonly #replaced = new Map<Value, YamlPath>();

  constructor({ text, leaves }: ParsedFile) {
    this.#text = text;
    this.#resolver = new Resolver(text, 'writtenKey', leaves);
  }

  rewrite(
    document: Document.Parsed | undefined,
    index: number,
    wanted: Value,
  ): void {
    const node = document?.contents;
    if (node && !(isScalar(node) && node.value === null))
      this.#rewrite({ node, inFlow: false, indent: 2 }, [index], wanted);
    else if (!isNull(wanted))
      this.splices.push(fillDocument(this.#text, document, wanted));
  }

  #rewrite(place: Place, path: YamlPath, wanted: Value): void {
    const { node } = place;
    if (isMap(node) && wanted instanceof Map)
      this.#rewriteMap({ ...place, node }, path, wanted);
    else if (isSeq(node) && Array.isArray(wanted))
      this.#rewriteList({ ...place, node }, path, wanted);
    else {
      const old = this.#resolver.resolve(node);
      if (!findDifference(old, wanted)) return;
      if (isScalar(node)) this.#replaced.set(old, path);
      this.#replace(
        place,
        path,
        (isAlias(node) && asMerge(node.source, old, wanted)) || wanted,
      );
    }
    if (node.anchor) this.#resolver.anchors.set(node.anchor, wanted);
  }

  #rewriteMap(
    place: Place<YAMLMap.Parsed>,
    path: YamlPath,
    wanted: Fields,
  ): void {
    const { items } = place.node;
    const names = items.map(pair =>
      isMerge(pair) ? undefined : this.#resolver.keyOf(pair),
    );
    // Of a key that is repeated, the last counts.
    const lastPlaces = new Map(names.map((name, at) => [name, at]));
    const inherited: Fields = new Map();
    const removed: number[] = [];
    items.forEach((pair, at) => {
      const name = names[at];
      if (name === undefined) {
        for (const [key, value] of this.#resolver.merged(pair))
          if (!inherited.has(key)) inherited.set(key, value);
        return;
      }
      const value = wanted.get(name);
      if (value && lastPlaces.get(name) === at)
        this.#rewritePair(place, pair, [...path, name], value);
      else this.#resolver.resolve(pair.value);
      if (!value) removed.push(at);
    });

    for (const key of inherited.keys())
      if (!wanted.has(key))
        throw new Obstructed([...path, key], inheritedBy([...path, key]));
    const added: Fields = new Map(
      [...wanted].filter(
        ([key, value]) =>
          !lastPlaces.has(key) && findDifference(inherited.get(key), value),
      ),
    );
    for (const [key, value] of added) this.#noteWritten([...path, key], value);
    this.#finish(place, path, { wanted, removed, added });
  }

  #rewritePair(
    { node: map, inFlow, indent }: Place<YAMLMap.Parsed>,
    { key, value: node }: ParsedPair,
    path: YamlPath,
    wanted: Value,
  ): void {
    if (!node) {
      if (findDifference(NULL, wanted))
        throw new Obstructed(path, UNUSUAL_LAYOUT);
      return;
    }
    const place = {
      node,
      key,
      inFlow: inFlow || map.flow === true,
      indent: this.#indentOf(node, map) ?? indent,
    };
    this.#rewrite(place, path, wanted);
  }

  #rewriteList(
    place: Place<YAMLSeq.Parsed>,
    path: YamlPath,
    wanted: Item[],
  ): void {
    const { node: list, indent } = place;
    const inFlow = place.inFlow || list.flow === true;
    const kept = new Map(wanted.map(({ writtenAt }, at) => [writtenAt, at]));
    const removed: number[] = [];
    list.items.forEach((node, writtenAt) => {
      const at = kept.get(writtenAt);
      if (at !== undefined)
        this.#rewrite(
          { node, inFlow, indent },
          [...path, at],
          wanted[at].value,
        );
      else {
        this.#resolver.resolve(node);
        removed.push(writtenAt);
      }
    });
    const added = wanted.filter(({ writtenAt }) => writtenAt === undefined);
    this.#finish(place, path, { wanted, removed, added });
  }

  #finish(
    place: Place<ParsedCollection>,
    path: YamlPath,
    edit: { wanted: Value; removed: number[]; added: Value },
  ): void {
    const { wanted, removed, added } = edit;
    if (removed.length > 0 && removed.length === place.node.items.length) {
      this.#replace(place, path, wanted);
      return;
    }
    this.splices.push(...removeEntries(this.#text, place, removed));
    if (entriesOf(added).length > 0)
      this.splices.push(append(this.#text, place, added));
  }

  #replace(place: Place, path: YamlPath, value: Value): void {
    this.#noteWritten(path, value);
    this.splices.push(...replaceNode(this.#text, place, value));
  }

  #noteWritten(path: YamlPath, value: Value): void {
    this.written.push(path);
    this.#assertUnshared(path, value);
  }

  /** Who anchors a value means its aliases to follow it. Only they can say whether the two should now part. */
  #assertUnshared(path: YamlPath, value: Value): void {
    const source = isLeaf(value) && this.#replaced.get(value);
    if (source) throw new Obstructed(source, sharedWith(path));
    for (const [step, inner] of entriesOf(value))
      this.#assertUnshared([...path, step], inner);
  }

  #indentOf(node: ParsedNode, parent: ParsedNode): number | undefined {
    return isMap(node) && !node.flow
      ? Math.max(1, columnOf(this.#text, node) - columnOf(this.#text, parent))
      : undefined;
  }
}

/** What can stand for the alias of a map, so that the keys which do not change stay shared. */
function asMerge(name: string, old: Value, wanted: Value): Fields | undefined {
  if (!(old instanceof Map && wanted instanceof Map)) return undefined;
  if ([...old.keys()].some(key => !wanted.has(key))) return undefined;
  return new Map([
    [MERGE_KEY, { data: name, text: name, literal: `*${name}` }],
    ...[...wanted].filter(([key, value]) =>
      findDifference(old.get(key), value),
    ),
  ]);
}
