import { countCommits, groupCommits, namesNoCommits } from './groupCommits';
import type { Changes, Commit } from './types';

const REPO = 'https://git.example/acme/shop';
const aPullRequest = (number: number, title: string, author = 'Ana Lind') => ({
  number,
  url: `${REPO}/pulls/${number}`,
  title,
  author,
});

/** Its id is `digit` forty times. */
const aCommit = (digit: string, rest: Partial<Commit> = {}): Commit => ({
  sha: digit.repeat(40),
  url: `${REPO}/commit/${digit.repeat(40)}`,
  repo: REPO,
  subject: `Change ${digit}`,
  author: 'Ana Lind',
  authoredAt: '2026-03-01T08:00:00.000Z',
  workloads: [],
  tickets: [],
  ...rest,
});

const pullRequest = aPullRequest(7, 'Gift cards');
const ticket = { id: 'WEB-1', url: 'https://tickets.example/WEB-1' };

describe('groupCommits', () => {
  it('joins the commits of a pull request, wherever they lie in the list', () => {
    const [{ name, groups }] = groupCommits([
      aCommit('a', { pullRequest, author: 'Ravi Nair', tickets: [ticket] }),
      aCommit('b'),
      aCommit('c', {
        pullRequest,
        coAuthors: ['Ines Duarte'],
        authoredAt: '2026-02-01T08:00:00.000Z',
        tickets: [ticket],
      }),
    ]);
    expect(name).toBe('acme/shop');
    expect(groups).toMatchObject([
      {
        label: '#7',
        title: 'Gift cards',
        authors: ['Ana Lind', 'Ravi Nair', 'Ines Duarte'],
        authoredAt: '2026-02-01T08:00:00.000Z',
        tickets: [ticket],
        commits: [{ subject: 'Change a' }, { subject: 'Change c' }],
      },
      { label: 'bbbbbbb', title: 'Change b', isPullRequest: false },
    ]);
  });

  it('keeps apart the pull requests of two repos that have one number', () => {
    const repo = 'https://git.example/acme/api';
    const other = { ...pullRequest, url: `${repo}/pulls/7` };
    const commits = [
      aCommit('a', { pullRequest }),
      aCommit('b', { repo, pullRequest: other }),
    ];
    expect(groupCommits(commits).map(({ name }) => name)).toEqual([
      'acme/shop',
      'acme/api',
    ]);
    expect(countCommits(commits, 2)).toBe('2 commits, 2 pull requests');
  });

  it('gives no time where the Git host gave none', () => {
    const [{ groups }] = groupCommits([
      aCommit('a', { authoredAt: new Date(0).toISOString() }),
    ]);
    expect(groups[0].authoredAt).toBeUndefined();
  });
});

it('does not take the pull requests of a cut list for all of them', () => {
  expect(countCommits([aCommit('a', { pullRequest })], 1_200)).toBe(
    '1,200 commits, at least 1 pull request',
  );
  expect(countCommits([aCommit('a')], 1)).toBe('1 commit');
});

const FOLDER =
  "The commits of the app's source are not listed, because it is not in a repo on GitHub, GitLab or Gitea.";
// prettier-ignore
it.each<[string, Partial<Changes>, boolean]>([
  ['a source in a folder', { notes: [FOLDER], untracked: true }, true],
  ['the same commit', {}, true],
  ['a refused token', { notes: [FOLDER, 'git.example refused the token.'] }, false],
  ['a host that has yet to answer', { pending: true }, false],
  ['commits of a workload alone', { notes: [FOLDER], total: 1 }, false],
  ['a rollback', { removedTotal: 1 }, false],
])('has nothing to tell of %s: %j', (_, rest, quiet) => {
  const none = { to: 3, commits: [], total: 0, removed: [], removedTotal: 0, notes: [] };
  expect(namesNoCommits({ ...none, ...rest })).toBe(quiet);
});
