import {
  formatProblem,
  type Problem,
} from '@throughline/backstage-plugin-common';
import { oneLine, printable, type Terminal } from './Terminal';

/**
 * The terminal as commands see it. A string is always printed as one line, whatever it holds, so that no
 * text from a user or a cluster can pose as a row. Several lines are given as a list.
 */
export interface Screen extends Terminal {
  out: (lines: string | string[]) => void;
  err: (lines: string | string[]) => void;
}

export function screenOf(terminal: Terminal): Screen {
  const printer = (stream: 'out' | 'err') => (lines: string | string[]) =>
    terminal[stream]([lines].flat().map(asLine).join('\n'));
  return {
    env: terminal.env,
    ask: terminal.ask?.bind(terminal),
    isClosed: terminal.isClosed?.bind(terminal),
    out: printer('out'),
    err: printer('err'),
  };
}

function asLine(text: string): string {
  return printable(text.includes('\n') ? oneLine(text) : text);
}

/** For a document in which each line end is meant: JSON, YAML or a patch. */
export function linesOf(document: string): string[] {
  return document.split(/\r?\n/);
}

/** An error's message may list several problems, and may quote a user. Only its first line starts at the margin. */
export function messageLines(message: string): string[] {
  return linesOf(message).map((line, index) => (index ? `  ${line}` : line));
}

export function problemLines({
  file,
  message,
  fix,
  ...rest
}: Problem): string[] {
  return linesOf(
    formatProblem({
      ...rest,
      file: file && asLine(file),
      message: asLine(message),
      fix: asLine(fix),
    }),
  );
}

/** Puts an empty line between those that are not empty. */
export function paragraphs(blocks: Array<string | string[]>): string[] {
  return blocks
    .filter(block => block.length > 0)
    .flatMap(block => ['', block].flat())
    .slice(1);
}

/** A cell keeps its indent. Any other run of white space becomes one space, or it could fill a row and start the next. */
export function table(rows: string[][]): string[] {
  const cells = rows.map(row =>
    row.map(cell => `${/^ */.exec(cell)?.[0]}${printable(oneLine(cell))}`),
  );
  const widths = (cells.at(0) ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column].length), 0),
  );
  return cells.map(row =>
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join('  ')
      .trimEnd(),
  );
}

export function json(value: unknown): string[] {
  return linesOf(JSON.stringify(value, null, 2));
}
