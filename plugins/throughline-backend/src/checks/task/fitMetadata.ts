/** Linux starts no program that is given a longer argument, or `NAME=value`. The closing NUL counts. */
export const STRING_BYTES = 128 * 1024 - 1;

/** Well below that, as all of a task's variables must also fit into one Job, which holds 1.5 MiB. */
const ABRIDGED_BYTES = 64 * 1024;

type Entry = [key: string, value: string];

export function fitsVariable(name: string, value: string): boolean {
  return Buffer.byteLength(`${name}=${value}`) <= STRING_BYTES;
}

/** Divides metadata that is too large for one variable. The shortest entries stay in the JSON, so that few must move. */
export function abridge(metadata: Record<string, string>): {
  kept: Record<string, string>;
  moved: Entry[];
} {
  const entries = Object.entries(metadata);
  const bySize = entries
    .map(entry => ({ entry, bytes: Buffer.byteLength(JSON.stringify(entry)) }))
    .sort((a, b) => a.bytes - b.bytes);
  const kept = new Set<Entry>();
  let room = ABRIDGED_BYTES;
  for (const { entry, bytes } of bySize) {
    room -= bytes;
    if (room >= 0) kept.add(entry);
  }
  return {
    kept: Object.fromEntries(entries.filter(entry => kept.has(entry))),
    moved: entries.filter(entry => !kept.has(entry)),
  };
}

/** As plain text, since JSON's escapes could make them six times as long, and too much for a Job. */
export function metadataVariables(moved: Entry[]): Entry[] {
  return [
    ['THROUGHLINE_METADATA_COUNT', String(moved.length)],
    ...moved.flatMap(([key, value], index): Entry[] => [
      [`THROUGHLINE_METADATA_KEY_${index}`, key],
      [`THROUGHLINE_METADATA_VALUE_${index}`, value],
    ]),
  ];
}
