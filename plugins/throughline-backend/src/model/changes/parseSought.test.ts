import { parseSought } from './parseSought';

const SHA = '0123456789abcdef0123456789abcdef01234567';

it.each([
  [SHA, { sha: SHA }],
  [' ABCDEF1\n', { sha: 'abcdef1' }],
  ['1234567', { sha: '1234567' }],
  ['12', { pullRequest: 12 }],
  ['#12', { pullRequest: 12 }],
  ['!12', { pullRequest: 12 }],
  ['PR #12', { pullRequest: 12 }],
  ['#1234567', { pullRequest: 1234567 }],
  [
    'https://github.com/Acme/Shop/pull/12/files?w=1#diff-1',
    { repo: 'github.com/acme/shop', pullRequest: 12 },
  ],
  [
    `https://github.com/acme/shop/pull/12/commits/${SHA}`,
    { repo: 'github.com/acme/shop', sha: SHA },
  ],
  [
    'https://git.example.com/lab/acme/web/shop/-/merge_requests/7/diffs',
    { repo: 'git.example.com/lab/acme/web/shop', pullRequest: 7 },
  ],
  [
    `https://git.example.com/acme/shop/-/commit/${SHA}`,
    { repo: 'git.example.com/acme/shop', sha: SHA },
  ],
  [
    'http://localhost:3000/pulls/2024/pulls/3/',
    { repo: 'localhost:3000/pulls/2024', pullRequest: 3 },
  ],
  ...[
    '',
    'abcdef',
    '#0',
    '#',
    'main',
    'https://github.com/acme/shop',
    'http://',
  ].map(text => [text, undefined]),
])('reads %j', (text, sought) => {
  expect(parseSought(text as string)).toEqual(sought);
});
