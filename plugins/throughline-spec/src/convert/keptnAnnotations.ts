import { isMap as isYamlMap, isScalar, visit, type Document } from 'yaml';
import type { SourceDocument } from '../documents/SourceDocument';
import { warning, type Path } from '../lint/finding';
import { isMap } from '../values/maps';
import type { Rename } from './keptnDocuments';

const WORKLOAD_KINDS = [
  'Deployment',
  'ReplicaSet',
  'StatefulSet',
  'DaemonSet',
  'Rollout',
  'Pod',
];

const LIST_SUFFIXES = [
  'pre-deployment-tasks',
  'post-deployment-tasks',
  'pre-deployment-evaluations',
  'post-deployment-evaluations',
];

/** Keptn's keys and ours. Where two have one counterpart, the earlier wins. */
const KEYS = new Map([
  ...[
    'app',
    'workload',
    'version',
    'container',
    'metadata',
    ...LIST_SUFFIXES,
  ].map(suffix => [`keptn.sh/${suffix}`, `throughline.dev/${suffix}`] as const),
  ['keptn.sh/pre-task', 'throughline.dev/pre-deployment-tasks'],
  ['keptn.sh/post-task', 'throughline.dev/post-deployment-tasks'],
]);

const MAPS: Path[] = [['metadata'], ['spec', 'template', 'metadata']].flatMap(
  owner => [
    [...owner, 'annotations'],
    [...owner, 'labels'],
  ],
);

/** The keys that any selector in a document matches on: a workload's, a Service's or an affinity's. */
export function selectedKeys(
  value: unknown,
  inSelector: boolean = false,
): string[] {
  if (typeof value !== 'object') return inSelector ? [String(value)] : [];
  return Object.entries(value ?? {}).flatMap(([key, item]) => [
    ...(inSelector ? [key] : []),
    ...selectedKeys(item, inSelector || /selector$/i.test(key)),
  ]);
}

/** The change that gives a workload our keys for Keptn's; undefined if it has none of those. */
export function convertAnnotations(
  document: SourceDocument,
  selected: Set<string>,
  rename: Rename,
): ((target: Document) => void) | undefined {
  if (!WORKLOAD_KINDS.includes(String(document.at(['kind'])?.value)))
    return undefined;
  const changes = MAPS.flatMap(path => {
    const map = document.at(path)?.value;
    if (!isMap(map)) return [];
    const taken = new Set(Object.keys(map));
    return [...KEYS]
      .filter(([from]) => from in map)
      .map(([from, to]) => {
        const keep = (cause: string, fix: string): undefined => {
          document.add({
            ...warning([...path, from], `${from} stays, because ${cause}`, fix),
            atKey: true,
          });
          return undefined;
        };
        if (path.at(-1) === 'labels' && selected.has(from))
          return keep(
            'a selector uses it',
            'Leave it: Throughline reads it as it is.',
          );
        if (taken.has(to))
          return keep(`${to} is there too`, 'Merge the two into that one.');
        taken.add(to);
        return { path, from, to };
      });
  });
  if (changes.length === 0) return undefined;

  return target => {
    if (changes.some(change => change && sharesNodes(target, change)))
      expandAliases(target, document);
    for (const change of changes) {
      const map = change && target.getIn(change.path, true);
      if (!change || !isYamlMap(map)) continue;
      for (const { key, value } of map.items) {
        if (!isScalar(key) || key.value !== change.from) continue;
        key.value = change.to;
        if (
          isScalar(value) &&
          LIST_SUFFIXES.some(suffix => change.to.endsWith(suffix))
        )
          value.value = String(value.value).replace(/[^,\s]+/g, rename);
      }
    }
  };
}

/** Whether the key is reached through an alias, or an alias elsewhere would change with it. */
function sharesNodes(
  target: Document,
  { path, from }: { path: Path; from: string },
): boolean {
  if (!target.hasIn([...path, from])) return true;
  return path.some((_, index) => {
    const node = target.getIn(path.slice(0, index + 1), true);
    return isYamlMap(node) && node.anchor !== undefined;
  });
}

/** Writes each alias and merge key out, so that one map can change alone. Opening the document bounded their size. */
function expandAliases(target: Document, document: SourceDocument): void {
  visit(target, {
    Alias(_, alias) {
      const copy = alias.resolve(target)?.clone();
      if (!copy || !(isYamlMap(copy) || isScalar(copy))) return undefined;
      visit(copy, { Value: (__, node) => void delete node.anchor });
      return copy;
    },
  });
  for (const path of MAPS) {
    const map = target.getIn(path, true);
    if (!isYamlMap(map) || !map.has('<<')) continue;
    map.delete('<<');
    for (const [key, value] of Object.entries(document.at(path)?.value ?? {}))
      if (!map.has(key)) map.add(target.createPair(key, quoted(target, value)));
  }
}

/** A label's value is text, even where it looks like a number. */
function quoted(target: Document, value: unknown): unknown {
  return Object.assign(target.createNode(String(value ?? '')), {
    type: 'QUOTE_DOUBLE',
  });
}
