import { REPO_ROOT } from '@throughline/demo';
import { existsSync, globSync } from 'node:fs';
import { join } from 'node:path';
import { PAGES, readPage } from '../harness/manual';

const MARKDOWN = [
  ...PAGES,
  ...globSync(
    [
      '.changeset/*.md',
      '{packages,plugins}/*/CHANGELOG.md',
      '{deploy,examples}/**/*.md',
    ],
    { cwd: REPO_ROOT },
  ),
];

/** A comment in a code block looks like a heading, and is none. */
const proseOf = (page: string) =>
  readPage(page).replace(/^( *)```[^]*?^\1```$/gm, '');

/** As GitHub makes them from the headings. */
const anchorsOf = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const linksOf = (page: string) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].map(
    ([written, path, anchor]) => ({
      written,
      target: path ? join(page, '..', path) : page,
      anchor,
    }),
  );

describe('the links in Markdown files', () => {
  it.each(MARKDOWN)('lead to a file and a heading from %s', page => {
    const broken = linksOf(page).filter(
      ({ target, anchor }) =>
        !existsSync(join(REPO_ROOT, target)) ||
        (anchor && !anchorsOf(target).includes(anchor)),
    );
    expect(broken.map(({ written }) => written)).toEqual([]);
  });

  it('lead from the index to every page of the manual', () => {
    const index = 'docs/README.md';
    const listed = [index, ...linksOf(index).map(({ target }) => target)];
    expect(
      PAGES.filter(page => page.startsWith('docs/') && !listed.includes(page)),
    ).toEqual([]);
  });
});
