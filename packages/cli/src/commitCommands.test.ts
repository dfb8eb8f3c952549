import type { Commit } from '@throughline/backstage-plugin-common';
import {
  aRollout,
  cli,
  replies,
  requests,
  SILENCE,
} from './__testUtils__/scriptedBackend';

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

const CHANGES = 'GET /apps/shop/changes';
const post = (route: string) => `POST /apps/shop/stages/prod/${route}`;
const pullRequest = aPullRequest(7, 'Gift cards');
const tickets = [{ id: 'WEB-1', url: 'https://tickets.example/WEB-1' }];
const COMMITS = [
  aCommit('a', { pullRequest, tickets }),
  aCommit('b', { pullRequest, author: 'Ravi Nair' }),
  aCommit('c', { authoredAt: '2026-02-01T08:00:00.000Z' }),
];
const changes = (commits: Commit[], rest: object = {}) => ({
  from: 3,
  to: 4,
  commits,
  total: commits.length,
  removed: [],
  removedTotal: 0,
  notes: [],
  ...rest,
});
const FOLDER = changes([], {
  notes: [
    "The commits of the app's source are not listed, because it is not in a repo on GitHub, GitLab or Gitea.",
  ],
  untracked: true,
});
const UNDONE = changes([], {
  from: 4,
  to: 3,
  removed: COMMITS,
  removedTotal: 3,
});
const found = (rest: object = {}) => ({
  app: 'shop',
  repo: REPO,
  sha: COMMITS[0].sha,
  url: COMMITS[0].url,
  subject: 'Change a',
  pullRequest: { ...pullRequest, state: 'merged' },
  release: 4,
  stages: [
    {
      name: 'dev',
      running: true,
      since: '2026-03-02T10:00:00.123Z',
      reason: 'Runs it in release 4',
    },
    {
      name: 'eu',
      running: false,
      partly: true,
      reason: 'Only some workloads run it',
    },
    { name: 'prod', running: false, reason: 'Runs release 3, without it' },
  ],
  ...rest,
});
const run = (command: string) => cli(...command.split(' '));

beforeEach(() => {
  const rollout = aRollout();
  Object.assign(replies, {
    'GET /apps/shop': [
      { stages: [{ name: 'prod', rollout, rollback: { release: 3 } }] },
    ],
    'GET /apps/shop/rollouts/r2/trace': [
      { rollouts: [{ ...rollout, spans: [] }] },
    ],
    'GET /apps/shop/diff?stage=prod': [
      {
        stage: 'prod',
        from: 3,
        to: 4,
        images: [],
        artifacts: [],
        metadata: [],
        documents: [],
      },
    ],
    [post('requests')]: [{ release: 4, rollout, created: true }],
    [post('approvals')]: [{ release: 4, created: false }],
    [post('bypasses')]: [{ rollout, created: true }],
    [post('rollbacks')]: [{ rollout, created: true }],
  });
});

describe('changes', () => {
  it('lists the commits by pull request, with authors and links', async () => {
    replies[`${CHANGES}?stage=prod`] = [
      changes(COMMITS, { total: 300, notes: ['The token was refused.'] }),
    ];
    expect((await run('changes shop prod')).out.split('\n')).toEqual([
      'shop in prod: from release 3 to release 4',
      '',
      'Brings 300 commits, at least 1 pull request:',
      `  ${REPO}`,
      '    #7         Ana Lind, Ravi Nair  Gift cards [WEB-1]',
      `                                    ${REPO}/pulls/7`,
      '                                    https://tickets.example/WEB-1',
      '      aaaaaaa  Ana Lind             Change a',
      '      bbbbbbb  Ravi Nair            Change b',
      '    ccccccc    Ana Lind             Change c',
      '  Not listed: 297 more.',
      '',
      'Note: The token was refused.',
    ]);
  });

  it.each([
    ['', ''],
    [' prod --release 4 --from 2', '?stage=prod&from=2&to=4'],
    [' --rollout r9', '?rollout=r9'],
    [' prod --rollout newest', '?rollout=r2'],
    [' prod --rollback', '?stage=prod&to=3'],
    [' prod --rollback --release 1', '?stage=prod&to=1'],
  ])('prints the reply to "changes shop%s --json"', async (words, query) => {
    replies[CHANGES + query] = [UNDONE];
    expect(JSON.parse((await run(`changes shop${words} --json`)).out)).toEqual(
      UNDONE,
    );
  });

  it.each([
    '--rollback',
    '--rollout newest',
    'prod --rollout r9',
    '--rollout r9 --release 4',
  ])('refuses "changes shop %s" before it asks', async words => {
    expect([(await run(`changes shop ${words}`)).code, requests]).toEqual([
      2,
      [],
    ]);
  });

  it('says why an app has no commits, and does not say that none differ', async () => {
    replies[CHANGES] = [FOLDER, changes([])];
    expect((await run('changes shop')).out).toMatch(
      /4\n\nNote: .*not in a repo.*$/,
    );
    expect((await run('changes shop')).out).toMatch(/No commits differ\.$/);
  });
});

describe.each([
  ['diff shop prod', '?stage=prod&to=4'],
  ['promote shop prod', '?rollout=r2'],
  ['promote shop prod --bypass --reason fire', '?rollout=r2'],
  ['approve shop prod', '?stage=prod&to=4'],
  ['rollback shop prod', '?rollout=r2'],
  ['trace shop prod', '?rollout=r2'],
])('%s', (command, query) => {
  it('lists the pull requests', async () => {
    replies[CHANGES + query] = [changes(COMMITS)];
    expect((await run(command)).out).toMatch(
      /#7 +Ana Lind, Ravi Nair +Gift cards/,
    );
  });

  it('says nothing of commits for a source in a folder', async () => {
    replies[CHANGES + query] = [FOLDER];
    const { code, out, err } = await run(command);
    expect(code).toBe(0);
    expect(out + err).not.toMatch(/commit/i);
  });

  it('succeeds when the commits cannot be had', async () => {
    replies[CHANGES + query] = [503];
    expect(await run(command)).toMatchObject({
      code: 0,
      err: expect.stringContaining('throughline changes shop'),
    });
  });

  it('does not ask for them with --json', async () => {
    expect((await run(`${command} --json`)).code).toBe(0);
    expect(requests.filter(({ route }) => route.startsWith(CHANGES))).toEqual(
      [],
    );
  });
});

it('does not wait for a Git host that is silent', async () => {
  replies[`${CHANGES}?rollout=r2`] = [SILENCE];
  expect(await run('promote shop prod')).toMatchObject({
    code: 0,
    err: 'The commits are not at hand. To list them: throughline changes shop --rollout r2',
  });
}, 4_000);

it('lists what a rollback takes away', async () => {
  replies[`${CHANGES}?rollout=r2`] = [UNDONE];
  expect((await run('rollback shop prod')).out).toMatch(
    /^Rolling .*\n\nTakes away 3 commits, 1 pull request:/,
  );
});

it('cuts a long list short, and names the command for the rest', async () => {
  const many = Array.from({ length: 100 }, (_, n) => aCommit(String(n)));
  replies[`${CHANGES}?stage=prod&to=4`] = [changes(many)];
  const lines = (await run('approve shop prod')).out.split('\n');
  expect([lines.length, lines.at(-1)]).toEqual([
    25,
    '  For the rest: throughline changes shop prod --release 4',
  ]);
});

it("starts a rollback's trace at its release's commits, earliest first", async () => {
  replies[`${CHANGES}?rollout=r2`] = [UNDONE];
  replies[`${CHANGES}?to=4`] = [changes(COMMITS)];
  expect((await run('trace shop prod')).out).toMatch(
    /^WRITTEN .*\n2026-02-01T08:00:00Z +ccccccc .*\n2026-03-01T08:00:00Z +#7 .*\n\nSTAGE /,
  );
});

describe('where', () => {
  it('names the first release, and the stages that run it', async () => {
    replies['GET /apps/shop/where?q=aaaaaaa'] = [
      found({ mergedAs: 'd'.repeat(40) }),
    ];
    expect((await run('where shop aaaaaaa')).out.split('\n')).toEqual([
      'shop: commit aaaaaaa: Change a',
      `  ${COMMITS[0].url}`,
      '  In pull request #7: Gift cards',
      '  Merged as ddddddd',
      'Release 4 is the first that holds it.',
      '',
      'STAGE  RUNS IT  SINCE                 DETAIL',
      'dev    yes      2026-03-02T10:00:00Z  Runs it in release 4',
      'eu     partly   -                     Only some workloads run it',
      'prod   no       -                     Runs release 3, without it',
    ]);
  });

  it("prints the API's reply, and keeps a # out of the URL", async () => {
    replies['GET /apps/shop/where?q=%237'] = [found()];
    expect(JSON.parse((await run('where shop #7 --json')).out)).toEqual(
      found(),
    );
  });

  it('searches every app if none is named', async () => {
    const items = [
      {
        app: 'shop',
        found: found({ url: pullRequest.url, subject: 'Gift cards' }),
      },
      { app: 'till', problem: 'The Git host is down.' },
    ];
    replies['GET /where?q=7'] = [{ items, more: true }];
    expect(await run('where 7')).toEqual({
      code: 0,
      out: expect.stringMatching(
        /^shop: pull request #7: Gift cards\n[^]*\n\ntill: The Git host is down\.$/,
      ),
      err: expect.stringContaining('More apps have it'),
    });
  });

  it('exits with 1 if no app has it', async () => {
    replies['GET /where?q=7'] = [{ items: [], more: false }];
    expect(await run('where 7')).toMatchObject({
      code: 1,
      err: expect.stringContaining('give its URL'),
    });
  });

  it.each(['where', 'where shop', 'where shop abc'])(
    'says what "%s" lacks',
    async command => {
      expect(await run(command)).toMatchObject({
        code: 2,
        err: expect.stringContaining('in quotes'),
      });
    },
  );
});

it.each([
  'changes shop',
  'promote shop prod',
  'trace shop prod',
  'where shop 7',
])(
  'lets no committer add a line or a control character to "%s"',
  async command => {
    const linesWith = async (said: string) => {
      const pull = { ...aPullRequest(7, said, said), url: said };
      const commit = aCommit('a', {
        subject: said,
        author: said,
        coAuthors: [said],
        pullRequest: pull,
        tickets: [{ id: said, url: said }],
      });
      replies[CHANGES] = [changes([commit], { notes: [said] })];
      replies[`${CHANGES}?rollout=r2`] = replies[CHANGES];
      replies['GET /apps/shop/where?q=7'] = [
        found({ subject: said, pullRequest: pull }),
      ];
      const { out } = await run(command);
      expect(out).toContain('said');
      return out.split('\n');
    };
    const forged = await linesWith(
      'said\nprod  yes\r\u001b[2K\u009b1A\u2028\u202e',
    );
    expect(forged).toHaveLength((await linesWith('said')).length);
    expect(forged.join('')).not.toMatch(/[\p{Cc}\u2028\u202e]/u);
  },
);
