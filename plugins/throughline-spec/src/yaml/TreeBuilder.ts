import {
  isAlias,
  isMap,
  isScalar,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import { SOURCE_LIMITS } from '../limits';
import { quote } from '../lint/finding';
import {
  NO_BREAK_SPACE,
  tooDeep,
  UnreadableYaml,
  type Budget,
  type Branch,
  type Tree,
  type YamlFault,
} from './tree';

const NULL = /^(|~|null|Null|NULL)$/;
const STANDARD_TAG =
  /^(!|tag:yaml\.org,2002:(str|int|float|bool|null|map|seq|merge))$/;

/** Builds one document's tree. An alias shares its anchor's tree, so measuring a bomb does not set it off. */
export class TreeBuilder {
  /** These may quote the document, so they are reported only if it turns out to be ours. */
  readonly faults: YamlFault[] = [];
  private readonly anchors = new Map<string, Tree>();

  constructor(private readonly budget: Budget) {}

  build(node: ParsedNode | null, fallbackOffset: number): Tree {
    if (!node)
      return { value: null, offset: fallbackOffset, weight: 1, depth: 0 };
    const [offset] = node.range;
    if (isAlias(node)) {
      const target = this.anchors.get(node.source);
      if (target) return this.reuse(target, offset);
      const fix =
        'Define the anchor earlier in the same document; or, if this is text, put it in quotes.';
      this.faults.push({
        offset,
        message: `the alias ${quote(`*${node.source}`)} has no anchor before it`,
        fix,
      });
      return this.build(null, offset);
    }
    if (node.tag && !STANDARD_TAG.test(node.tag)) {
      const fix = 'Remove the tag; or, if this is text, put it in quotes.';
      this.faults.push({
        offset,
        message: `the YAML tag ${quote(node.tag)} means nothing here`,
        fix,
      });
    }

    let tree: Tree;
    if (isScalar(node)) tree = this.buildScalar(node, offset);
    else if (isMap(node)) tree = this.buildMap(node, offset);
    else tree = this.buildList(node.items, offset);
    if (node.anchor) this.anchors.set(node.anchor, tree);
    return tree;
  }

  private reuse(target: Tree, offset: number): Tree {
    this.budget.aliasBytes -= target.weight;
    target.aliased = true;
    if (this.budget.aliasBytes >= 0)
      return { ...target, offset, aliased: false };
    const message = `aliases expand the source by more than ${SOURCE_LIMITS.aliasBytes} bytes`;
    throw new UnreadableYaml({
      offset,
      message,
      fix: 'Use fewer aliases, above all of values that hold aliases.',
    });
  }

  private buildScalar(node: Scalar.Parsed, offset: number): Tree {
    const text = node.source;
    if (text.includes('\uFFFD')) {
      this.faults.push({
        offset,
        message: 'this text has bytes that are not UTF-8',
        fix: 'Save the file as UTF-8.',
      });
    }
    // A map's only line is valid YAML even so, and would be read as a text.
    if (node.type === 'PLAIN' && /^[\w./-]+:\u00A0/.test(text))
      this.faults.push({ offset, ...NO_BREAK_SPACE });
    const isNull = node.tag
      ? node.tag.endsWith(':null')
      : node.type === 'PLAIN' && NULL.test(text);
    return {
      value: isNull ? null : text,
      plain: node.type === 'PLAIN' && !node.tag?.endsWith(':str'),
      offset,
      weight: text.length + 1,
      depth: 0,
    };
  }

  private buildList(items: ParsedNode[], offset: number): Tree {
    const trees = items.map(item => this.build(item, offset));
    const children = new Map(
      trees.map((tree, index) => [index, { keyOffset: tree.offset, tree }]),
    );
    return {
      value: trees.map(tree => tree.value),
      offset,
      children,
      ...this.measure(trees, offset),
    };
  }

  private buildMap(node: YAMLMap.Parsed, offset: number): Tree {
    const own = new Map<string | number, Branch>();
    const merged: Tree[] = [];
    const parts: Tree[] = [];
    for (const pair of node.items) {
      const key = this.build(pair.key, offset);
      const tree = this.build(pair.value, key.offset);
      const name = isScalar(pair.key) ? pair.key.source : key.value;
      parts.push(key, tree);
      if (typeof name !== 'string') {
        const fix =
          'Put text that starts with "{" or "[" in quotes. A spec has no {{ templates }}.';
        this.faults.push({
          offset: key.offset,
          message: 'a key must be text, not a map or a list',
          fix,
        });
      } else if (
        name === '<<' &&
        isScalar(pair.key) &&
        pair.key.type === 'PLAIN'
      ) {
        merged.push(tree);
      } else if (name.startsWith('\u00A0')) {
        this.faults.push({ offset: key.offset, ...NO_BREAK_SPACE });
      } else {
        if (own.has(name))
          this.faults.push({
            offset: key.offset,
            message: `the key ${quote(name)} is repeated`,
            fix: 'Keep only one. FIAAS took the last.',
            fiaasAccepted: true,
          });
        own.set(name, { keyOffset: key.offset, tree });
      }
    }

    const size = this.measure(parts, offset);
    for (const source of merged) this.merge(source, own);
    const value = Object.fromEntries(
      [...own].map(([name, { tree }]) => [name, tree.value]),
    );
    return { value, offset, children: own, ...size };
  }

  private merge(source: Tree, into: Map<string | number, Branch>): void {
    const branches = [...(source.children ?? [])];
    if (Array.isArray(source.value)) {
      for (const [, { tree }] of branches) this.merge(tree, into);
    } else if (source.children) {
      for (const [name, branch] of branches)
        if (!into.has(name)) into.set(name, branch);
    } else {
      this.faults.push({
        offset: source.offset,
        message: '"<<" merges only maps',
        fix: 'Give it the alias of a map.',
      });
    }
  }

  private measure(
    parts: Tree[],
    offset: number,
  ): Pick<Tree, 'weight' | 'depth'> {
    const weight = parts.reduce((sum, part) => sum + part.weight + 1, 2);
    const depth =
      parts.reduce((deepest, part) => Math.max(deepest, part.depth), 0) + 1;
    if (depth > SOURCE_LIMITS.depth) throw tooDeep(offset);
    return { weight, depth };
  }
}
