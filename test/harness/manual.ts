import { REPO_ROOT } from '@throughline/demo';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const PAGES = globSync(
  ['*.md', 'docs/**/*.md', '{packages,plugins}/*/README.md'],
  { cwd: REPO_ROOT },
).sort();

export const readPage = (page: string) =>
  readFileSync(join(REPO_ROOT, page), 'utf8');

export interface Block {
  /** `page:line` */
  at: string;
  language: string;
  /** The word after the language, which says what a fragment is part of. */
  partOf?: string;
  text: string;
}

export function blocksOf(page: string): Block[] {
  const text = readPage(page);
  return [...text.matchAll(/^( *)```(\w*)(?: (\S+))?\n([^]*?)^\1```$/gm)].map(
    ({ 1: indent, 2: language, 3: partOf, 4: body, index }) => ({
      at: `${page}:${text.slice(0, index).split('\n').length}`,
      language,
      partOf: partOf || undefined,
      text: body.replace(new RegExp(`^${indent}`, 'gm'), ''),
    }),
  );
}

/** The code spans in the second cell of the table row that starts with `label`. */
export function namesInRow(page: string, label: string): string[] {
  const cells = readPage(page)
    .split('\n')
    .map(line => line.split('|').map(cell => cell.trim()))
    .find(row => row[1] === label);
  const names = [...(cells?.[2] ?? '').matchAll(/`(.+?)`/g)].map(
    ([, name]) => name,
  );
  if (names.length === 0) throw new Error(`${page} has no row "${label}".`);
  return names;
}
