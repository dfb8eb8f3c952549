import type { Commit } from '@throughline/backstage-plugin-common';

const REPO = 'https://git.example/acme/shop';
export const aPullRequest = (
  number: number,
  title: string,
  author = 'Ana Lind',
) => ({
  number,
  url: `${REPO}/pulls/${number}`,
  title,
  author,
});

/** Its id is `digit` forty times. */
export const aCommit = (digit: string, rest: Partial<Commit> = {}): Commit => ({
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
