import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Surface } from './contract/Surface';
import { syncFiles } from './syncFiles';

let root: string;
const sync = (write: boolean, file: string, record: string) =>
  syncFiles(
    root,
    {
      files: { 'deploy/one.yaml': file },
      contract: { 'cli.tsv': Surface.parse(record) },
    },
    { write },
  );
const read = (path: string) => readFileSync(join(root, path), 'utf8');

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'throughline-sync-'));
  sync(true, 'old', 'promote\n');
});
afterEach(() => rmSync(root, { recursive: true }));

it('finds stale files without writing them', () => {
  expect(sync(false, 'old', 'promote\n')).toEqual({ stale: [], breaks: [] });
  expect(sync(false, 'new', 'promote\nretry\n')).toEqual({
    stale: ['deploy/one.yaml', 'cli.tsv'],
    breaks: [],
  });
  expect(read('deploy/one.yaml')).toBe('old');
});

it('records what was added, and never a break', () => {
  sync(true, 'old', 'promote\nretry\n');
  expect(sync(true, 'old', 'promote\n').breaks).toEqual([
    'cli.tsv: retry is gone',
  ]);
  expect(read('cli.tsv')).toBe('promote\nretry\n');
});
