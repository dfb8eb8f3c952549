import type { MetadataEntry } from '@throughline/backstage-plugin-common';
import type { Snapshot } from '../releases/types';
import type { Target } from './types';

/** Context, stage, release and workload, the later winning. Sorted by key. */
export function mergeMetadata(
  snapshot: Snapshot,
  target: Pick<Target, 'metadata'>,
  workload?: string,
): MetadataEntry[] {
  const named = ({ name }: { name: string }) => name === workload;
  const layers: Array<
    [MetadataEntry['from'], Record<string, string> | undefined]
  > = [
    ['context', snapshot.definition.context.metadata],
    ['stage', target.metadata],
    ['release', snapshot.metadata],
    ['workload', snapshot.definition.workloads.find(named)?.context.metadata],
    ['workload', snapshot.workloads.find(named)?.request?.metadata],
  ];
  const merged = new Map<string, MetadataEntry>();
  for (const [from, layer = {}] of layers) {
    for (const [key, value] of Object.entries(layer))
      merged.set(key, { key, value, from });
  }
  return [...merged.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
}

export function toRecord(entries: MetadataEntry[]): Record<string, string> {
  return Object.fromEntries(entries.map(({ key, value }) => [key, value]));
}
