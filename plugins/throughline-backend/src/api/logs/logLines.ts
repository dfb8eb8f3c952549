import { stripVTControlCharacters } from 'node:util';

const LINE_CHARACTERS = 8 * 1024;
const LOG_CHARACTERS = 64 * 1024;
const TIMED =
  /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d) /;

export interface LogLine {
  /** In nanoseconds since 1970, which tells lines apart where milliseconds would not. */
  at?: bigint;
  text: string;
}

export interface LogTail {
  lines: LogLine[];
  /** Lines before these were dropped. */
  skipped: boolean;
}

/**
 * The end of a timed log, holding no more than that in memory. `after`: the time of the last line that the reader has.
 * `limit`: how many lines were asked for. `ended`: the container has, so a last line with no end is whole.
 */
export async function readTail(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  { after, limit, ended }: { after?: bigint; limit: number; ended: boolean },
): Promise<LogTail> {
  let lines: LogLine[] = [];
  let size = 0;
  let count = 0;
  let dropped = false;
  let overlaps = false;
  let found = false;
  for await (const raw of splitLines(chunks, ended)) {
    const line = parseLine(raw);
    count++;
    // The times of stdout and stderr may cross, so the reader's last line decides, and times only until that is found.
    if (after !== undefined && line.at === after) {
      [lines, size, dropped, overlaps, found] = [[], 0, false, true, true];
      continue;
    }
    if (after !== undefined && !found && (line.at ?? 0n) < after) {
      overlaps = true;
      continue;
    }
    lines.push(line);
    size += line.text.length;
    while (size > LOG_CHARACTERS) {
      size -= lines.shift()?.text.length ?? 0;
      dropped = true;
    }
  }
  const gap = after !== undefined && !overlaps && count >= limit;
  return { lines, skipped: dropped || gap };
}

async function* splitLines(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  ended: boolean,
): AsyncIterable<string> {
  const decoder = new TextDecoder();
  let rest = '';
  for await (const chunk of chunks) {
    const lines = (rest + decoder.decode(chunk, { stream: true })).split('\n');
    rest = (lines.pop() ?? '').slice(0, LINE_CHARACTERS + 1);
    yield* lines;
  }
  if (ended && rest) yield rest;
}

function parseLine(raw: string): LogLine {
  const [stamp = '', seconds, fraction = '', zone] = TIMED.exec(raw) ?? [];
  const time = Date.parse(`${seconds}${zone}`);
  const text = harmless(raw.slice(stamp.length, LINE_CHARACTERS));
  return {
    at: Number.isNaN(time)
      ? undefined
      : BigInt(time) * 1_000_000n + BigInt(fraction.padEnd(9, '0')),
    text: raw.length > LINE_CHARACTERS ? `${text} [cut]` : text,
  };
}

/** A pod prints what its callers send it, and that must not steer a terminal or turn text around. */
function harmless(text: string): string {
  return stripVTControlCharacters(text.replace(/\r$/, '')).replace(
    /[^\P{Cc}\t]|\p{Cs}|[\u2028-\u202e\u2066-\u2069]/gu,
    character => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
