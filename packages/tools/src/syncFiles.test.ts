import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Surface } from './contract/Surface';
import { syncFiles } from './syncFiles';

const ONE_FLAG = 'throughline > promote\nthroughline > promote > --wait\n';
const NO_FLAG = 'throughline > promote\n';
const CLEAN = { stale: [], unexplained: [] };

let root: string;
const sync = (write: boolean, record: string, file = 'old') =>
  syncFiles(
    root,
    {
      files: { 'deploy/one.yaml': file },
      contract: { cli: Surface.parse(record) },
    },
    { write },
  );
const read = (path: string) => readFileSync(join(root, path), 'utf8');
const addChangeset = (text: string, packages = "'@throughline/cli': minor\n") =>
  writeFileSync(
    join(root, '.changeset/one.md'),
    `---\n${packages}---\n\n${text}\n`,
  );

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'throughline-sync-'));
  mkdirSync(join(root, '.changeset'));
  mkdirSync(join(root, 'contract'));
  writeFileSync(join(root, 'contract/cli.tsv'), '');
  sync(true, ONE_FLAG);
});
afterEach(() => rmSync(root, { recursive: true }));

it('finds stale files without writing them', () => {
  expect(sync(false, ONE_FLAG)).toEqual(CLEAN);
  expect(sync(false, `${ONE_FLAG}throughline > retry\n`, 'new')).toEqual({
    stale: ['deploy/one.yaml', 'contract/cli.tsv'],
    unexplained: [],
  });
  expect(read('deploy/one.yaml')).toBe('old');
});

it('records what was added, with no changeset', () => {
  const more = `${ONE_FLAG}throughline > retry\n`;
  sync(true, more);
  expect(read('contract/cli.tsv')).toBe(more);
});

it.each([true, false])('refuses a missing record, with write %s', write => {
  rmSync(join(root, 'contract/cli.tsv'));
  expect(() => sync(write, NO_FLAG, 'new')).toThrow(
    'contract/cli.tsv is missing',
  );
  expect(read('deploy/one.yaml')).toBe('old');
});

describe('a break', () => {
  const CHANGE = '`throughline promote` has lost `--wait`.';
  const STEP = '**To upgrade,** use `--follow`.';
  const NOTE = `**Breaking:** ${CHANGE} ${STEP}`;

  it('is refused with the note to write, and recorded once that is written', () => {
    const { unexplained } = sync(true, NO_FLAG);
    expect(unexplained).toEqual([
      {
        change: 'contract/cli.tsv: throughline > promote > --wait is gone',
        note: '**Breaking:** `--wait` of `throughline promote` [what has changed]. **To upgrade,** [what to do].',
      },
    ]);
    expect(read('contract/cli.tsv')).toBe(ONE_FLAG);

    addChangeset(unexplained[0].note);
    expect(sync(true, NO_FLAG).unexplained).toEqual([]);
    expect(read('contract/cli.tsv')).toBe(NO_FLAG);
  });

  it('passes the check after a release has taken its changeset', () => {
    addChangeset(NOTE);
    expect(sync(false, NO_FLAG).stale).toEqual(['contract/cli.tsv']);
    sync(true, NO_FLAG);
    rmSync(join(root, '.changeset/one.md'));
    expect(sync(false, NO_FLAG)).toEqual(CLEAN);
  });

  it('does not let another one through', () => {
    sync(true, `${ONE_FLAG}throughline > retry\n`);
    addChangeset(NOTE);
    expect(sync(true, NO_FLAG).unexplained).toMatchObject([
      { change: 'contract/cli.tsv: throughline > retry is gone' },
    ]);
    expect(read('contract/cli.tsv')).toContain('retry');
  });

  it.each([
    ['a later paragraph', `Promoting is simpler.\n\n${NOTE}`],
    ['an item of a list', `Changes:\n\n- Faster.\n- ${NOTE}\n- Smaller.`],
    ['a note that is wrapped anywhere', NOTE.replaceAll(' ', '\n  ')],
    ['a note that says why nothing breaks', `**Not breaking:** ${CHANGE}`],
  ])('is explained by %s', (_, text) => {
    addChangeset(text);
    expect(sync(true, NO_FLAG).unexplained).toEqual([]);
  });

  it.each([
    ['only mentions the entry', `${CHANGE} ${STEP}`],
    ['has no upgrade step', `**Breaking:** ${CHANGE}`],
    ['has an empty upgrade step', `**Breaking:** ${CHANGE} **To upgrade,**`],
    ['has its step in another item', `- **Breaking:** ${CHANGE}\n- ${STEP}`],
    ['is about another command', NOTE.replace('promote', 'release')],
    ['is about a longer name', NOTE.replace('--wait', '--wait-for')],
    [
      'names the entry only as a replacement',
      '**Breaking:** `throughline promote` has lost `--sync`. **To upgrade,** use `--wait`.',
    ],
  ])('is not explained by a note that %s', (_, text) => {
    addChangeset(text);
    expect(sync(true, NO_FLAG).unexplained).toHaveLength(1);
  });

  it('is not explained by a changeset that reaches no changelog', () => {
    addChangeset(NOTE, '');
    expect(sync(true, NO_FLAG).unexplained).toHaveLength(1);
  });
});
