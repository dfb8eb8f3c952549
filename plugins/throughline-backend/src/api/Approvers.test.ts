import { findWrittenBy } from '../model/changes/authors';
import { userAliases } from './Approvers';

const user = (profile: object, annotations = {}): any => ({
  metadata: { name: 'alind', annotations },
  spec: { profile },
});
const ana = user({ email: 'Ana@example.com', displayName: 'Ana Lind' });
const other = { name: 'Bo', email: 'bo@example.com' };
const pullRequest = { mergeCommit: 'a', author: other };

it.each([
  ['her address', ana, { author: { email: 'ana@EXAMPLE.com' } }, true],
  ['her name', ana, { author: { name: 'ana lind', email: 'a@home' } }, true],
  ['her login', ana, { author: { login: 'ALind' } }, true],
  [
    "GitHub's hidden address",
    user({}, { 'github.com/user-login': 'ana-l' }),
    { author: { email: '123+ana-l@users.noreply.github.com' } },
    true,
  ],
  [
    "GitLab's hidden address",
    user({}, { 'gitlab.com/user-login': 'https://gitlab.com/ana' }),
    { author: { email: '123-ana@users.noreply.gitlab.com' } },
    true,
  ],
  [
    'a trailer',
    ana,
    { author: other, coAuthors: [{ name: 'Ana Lind' }] },
    true,
  ],
  [
    'a squashed commit',
    ana,
    { author: other, replaced: [{ author: { login: 'alind' } }] },
    true,
  ],
  [
    'her pull request',
    ana,
    { author: other, pullRequest: { author: { login: 'alind' } } },
    true,
  ],
  [
    'a merge that she made by hand',
    ana,
    { author: { login: 'alind' }, isMerge: true },
    true,
  ],
  [
    "her merge of another's pull request",
    ana,
    { author: { login: 'alind' }, isMerge: true, pullRequest },
    false,
  ],
  ['a commit with no author', ana, { author: {} }, false],
  ["another's commit", ana, { author: other }, false],
])('judges whether an approver wrote %s', (_, entity, commit, wrote) => {
  const commits: any[] = [{ sha: 'a', ...commit }];

  expect(Boolean(findWrittenBy(commits, userAliases(entity)!))).toBe(wrote);
});

it('does not go by names alone', () => {
  expect(userAliases(user({ displayName: 'Ana Lind' }))).toBeUndefined();
});
