import type { YamlPath } from '@throughline/backstage-plugin-spec';
import { describePath, refusal, type YamlFile } from './YamlFile';

interface Candidate {
  index: number;
  kind: unknown;
  /** How many of the key's steps the document has. */
  depth: number;
}

/** The key's path in the document of a values file that decides it. */
export function locateValue(file: YamlFile, key: YamlPath): YamlPath {
  const candidates = file.documents.flatMap((document, index): Candidate[] => {
    if (document === null) return [];
    const depth = key.findIndex(
      (_, at) => file.get([index, ...key.slice(0, at + 1)]) === undefined,
    );
    const kind = file.get([index, 'kind']);
    return [{ index, kind, depth: depth < 0 ? key.length : depth }];
  });
  if (candidates.length < 2) return [file.first, ...key];
  const { index } = candidates.every(({ kind }) => typeof kind === 'string')
    ? pickObject(file, key, candidates)
    : pickLayer(file, key, candidates);
  return [index, ...key];
}

/** Each document is a Kubernetes object of its own, as in a file for Flux. */
function pickObject(
  file: YamlFile,
  key: YamlPath,
  objects: Candidate[],
): Candidate {
  const holders = objects.filter(({ depth }) => depth === key.length);
  const releases = objects.filter(({ kind }) => kind === 'HelmRelease');
  const deepest = deepestOf(objects);
  const isValue = key[0] === 'spec' && key[1] === 'values';
  const [found, second] =
    [
      holders,
      isValue ? releases : [],
      objects.filter(({ kind }) => deepest.some(one => one.kind === kind)),
    ].find(some => some.length > 0) ?? [];
  if (!second) return found;
  throw refusal(file.path, describePath(key), {
    cause: `it could belong to document ${found.index + 1} or to document ${second.index + 1}`,
    fix:
      holders.length > 0
        ? 'Give each object a file of its own'
        : 'Write the key in the one that is meant',
  });
}

/** Helm merges the maps of a values file's documents. Of any other value, it takes the last. */
function pickLayer(
  file: YamlFile,
  key: YamlPath,
  layers: Candidate[],
): Candidate {
  const firstIndex = key.findIndex(step => typeof step === 'number');
  const reached = ({ index, depth }: Candidate) =>
    file.get([index, ...key.slice(0, depth)]);
  const decider = layers.findLast(
    layer =>
      layer.depth >= (firstIndex < 0 ? key.length : firstIndex) ||
      !isMap(reached(layer)),
  );
  if (!decider) return deepestOf(layers)[0];

  const { index, depth } = decider;
  const parent = key.slice(0, depth);
  const hidden = layers.find(
    layer => layer.index !== index && isMap(file.get([layer.index, ...parent])),
  );
  if (!hidden || reached(decider) !== null || depth === key.length)
    return decider;
  if (hidden.index > index) return hidden;
  throw refusal(file.path, describePath(key), {
    cause: `document ${index + 1} empties ${describePath(parent)}, and a key there would bring back the values of document ${hidden.index + 1}`,
    fix: 'Merge the documents into one',
  });
}

function deepestOf(candidates: Candidate[]): Candidate[] {
  const most = Math.max(...candidates.map(({ depth }) => depth));
  return candidates.filter(({ depth }) => depth === most);
}

function isMap(value: unknown): boolean {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
