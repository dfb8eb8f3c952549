import { closeSync, existsSync, openSync, read } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { tailOffset } from '../../processes/logTail';

export interface LogRequest {
  file: string;
  /** The start of the run, if each line is to begin with a time. */
  startedAt?: string;
  tailLines?: number;
  limitBytes?: number;
  /** Whether to wait for more at the end of the file. */
  follow: () => boolean;
}

const FOLLOW_INTERVAL_MS = 50;
const CHUNK_BYTES = 64 * 1024;
const NEWLINE = 10;

export async function* readLog({
  file,
  startedAt,
  tailLines,
  limitBytes,
  follow,
}: LogRequest): AsyncGenerator<Buffer> {
  // A simulated container prints nothing, and has no file.
  const open = () => (existsSync(file) ? openSync(file, 'r') : undefined);
  // Before the first wait: the container's next crash deletes this run's file.
  let fd = open();
  try {
    let offset =
      tailLines === undefined || fd === undefined
        ? 0
        : await tailOffset(fd, tailLines);
    const end = offset + (limitBytes ?? Infinity);

    let atLineStart = true;
    for (;;) {
      // Asked before reading, so that what a container prints just before it exits is not missed.
      const more = follow();
      fd ??= open();
      while (fd !== undefined && offset < end) {
        const chunk = Buffer.alloc(Math.min(CHUNK_BYTES, end - offset));
        const { bytesRead } = await promisify(read)(
          fd,
          chunk,
          0,
          chunk.length,
          offset,
        );
        if (bytesRead === 0) break;
        const bytes = chunk.subarray(0, bytesRead);
        yield startedAt
          ? withTimes(bytes, { startedAt, offset, atLineStart })
          : bytes;
        offset += bytesRead;
        atLineStart = bytes.at(-1) === NEWLINE;
      }
      if (!more || offset >= end) return;
      await sleep(FOLLOW_INTERVAL_MS);
    }
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** A task writes straight to its file, so a line's time is made up: the run's start, and a nanosecond for each byte before it. */
function withTimes(
  bytes: Buffer,
  place: { startedAt: string; offset: number; atLineStart: boolean },
): Buffer {
  const second = place.startedAt.slice(0, 19);
  const parts: Buffer[] = [];
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
    const fraction = String(place.offset + start).padStart(9, '0');
    if (start > 0 || place.atLineStart)
      parts.push(Buffer.from(`${second}.${fraction}Z `));
    parts.push(bytes.subarray(start, end));
    start = end;
  }
  return Buffer.concat(parts);
}
