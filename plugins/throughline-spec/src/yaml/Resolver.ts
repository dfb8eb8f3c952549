import {
  isAlias,
  isScalar,
  isSeq,
  Scalar,
  type Pair,
  type ParsedNode,
  type YAMLMap,
} from 'yaml';
import {
  entriesOf,
  isLeaf,
  NULL,
  type Fields,
  type Leaf,
  type Value,
} from './values';
import { doubleQuoted, isPlain } from './yamlText';

export type ParsedPair = Pair<ParsedNode, ParsedNode | null>;

/**
 * Who wins when a map writes a key above a `<<` that brings it too. The YAML standard and Flux keep the written key.
 * Helm and Kustomize apply the lines in order.
 */
export type MergeRule = 'writtenKey' | 'laterLine';

/** Roughly, what a document's aliases may add if they were written out. It bounds every walk of its value. */
const MAX_ALIAS_BYTES = 4 * 1024 * 1024;

/** Its message can follow "the file cannot be edited:". */
export class Unresolvable extends Error {}

/** Resolves the nodes of one document, which it must be given in the order of the text. */
export class Resolver {
  readonly anchors = new Map<string, Value>();
  readonly #weights = new WeakMap<Value, number>();
  #aliasBytes = 0;

  constructor(
    private readonly text: string,
    private readonly rule: MergeRule,
    /** Each scalar's value, so that a second pass finds the objects of the first. */
    private readonly leaves: WeakMap<Scalar, Leaf>,
  ) {}

  resolve(node: ParsedNode | null): Value {
    if (!node) return NULL;
    if (isAlias(node)) return this.#follow(node.source);
    // An alias inside its own anchor would never end.
    if (node.anchor) this.anchors.delete(node.anchor);
    let value: Value;
    if (isScalar(node)) {
      value = this.leaves.get(node) ?? leafOf(node);
      this.leaves.set(node, value);
    } else if (isSeq(node))
      value = node.items.map((item, writtenAt) => ({
        value: this.resolve(item),
        writtenAt,
      }));
    else value = this.#resolveMap(node);
    if (node.anchor) this.anchors.set(node.anchor, value);
    return value;
  }

  keyOf({ key }: ParsedPair): string {
    const value = this.resolve(key);
    if (isScalar(key)) return key.source;
    return isLeaf(value)
      ? value.text
      : this.text.slice(key.range[0], key.range[1]);
  }

  /** The keys that a `<<` brings. Of several maps, the first wins. */
  merged({ value }: ParsedPair): Fields {
    const source = this.resolve(value);
    const maps = Array.isArray(source)
      ? source.map(item => item.value)
      : [source];
    const fields: Fields = new Map();
    for (const map of maps) {
      if (!(map instanceof Map))
        throw new Unresolvable('"<<" merges only maps');
      for (const [key, inner] of map)
        if (!fields.has(key)) fields.set(key, inner);
    }
    return fields;
  }

  #resolveMap(node: YAMLMap.Parsed): Fields {
    const fields: Fields = new Map();
    for (const pair of node.items) {
      if (!isMerge(pair))
        fields.set(this.keyOf(pair), this.resolve(pair.value));
      else
        for (const [key, value] of this.merged(pair))
          if (this.rule === 'laterLine' || !fields.has(key))
            fields.set(key, value);
    }
    return fields;
  }

  #follow(name: string): Value {
    const value = this.anchors.get(name);
    if (!value)
      throw new Unresolvable(`the alias *${name} has no anchor before it`);
    this.#aliasBytes += this.#weigh(value);
    if (this.#aliasBytes > MAX_ALIAS_BYTES)
      throw new Unresolvable(
        `its aliases expand it by more than ${MAX_ALIAS_BYTES} bytes`,
      );
    return value;
  }

  #weigh(value: Value): number {
    if (isLeaf(value)) return value.text.length + 8;
    const weight =
      this.#weights.get(value) ??
      entriesOf(value).reduce(
        (sum, [key, inner]) => sum + String(key).length + this.#weigh(inner),
        8,
      );
    this.#weights.set(value, weight);
    return weight;
  }
}

export function isMerge({ key }: ParsedPair): boolean {
  return isScalar(key) && key.type === Scalar.PLAIN && key.source === '<<';
}

function leafOf({ value: data, source: text, tag, type }: Scalar.Parsed): Leaf {
  if (tag === '!' || tag === 'tag:yaml.org,2002:str') return { data, text };
  if (tag) return { data, text, literal: `!<${tag}> ${doubleQuoted(text)}` };
  // An unquoted "no" is text to this parser, but not to Helm.
  const mayBeOther =
    type === Scalar.PLAIN && /^[\w.:+-]+$/.test(text) && !isPlain(text);
  return typeof data !== 'string' || mayBeOther
    ? { data, text, literal: text }
    : { data, text };
}
