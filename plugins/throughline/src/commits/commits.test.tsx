import type { SignalApi } from '@backstage/plugin-signals-react';
import { act, screen, waitFor, within } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import type {
  Changes,
  StageStatus,
  Whereabouts,
} from '@throughline/backstage-plugin-common';
import { aCommit, aPullRequest } from '../__testUtils__/commits';
import { ask, press } from '../__testUtils__/controls';
import { FakeApi, refusal } from '../__testUtils__/FakeApi';
import {
  findRegion,
  findStage,
  renderTab,
  renderWith,
} from '../__testUtils__/renderTab';
import {
  anApproval,
  aRelease,
  aRollout,
  aStage,
  at,
} from '../__testUtils__/replies';
import { ReleaseDiffView } from '../diff/ReleaseDiffView';
import { FleetPage } from '../fleet/FleetPage';
import { ApproveDialog } from '../stages/ApproveDialog';

const pullRequest = aPullRequest(7, 'Gift <b>cards</b>');
const ticket = { id: 'WEB-1', url: 'https://tickets.example/WEB-1' };
const COMMITS = [
  aCommit('a', { pullRequest, tickets: [ticket] }),
  aCommit('b', { pullRequest, author: 'Ravi Nair' }),
  aCommit('c', {
    repo: 'https://git.example/acme/api',
    workloads: ['api'],
    authoredAt: at(-86_400),
  }),
];
const BRINGS = { name: 'Brings 3 commits, 1 pull request' };
const FOUND: Whereabouts = {
  app: 'shop',
  repo: COMMITS[0].repo,
  sha: COMMITS[0].sha,
  url: pullRequest.url,
  subject: pullRequest.title,
  pullRequest: { ...pullRequest, state: 'merged' },
  release: 3,
  stages: [
    {
      name: 'dev',
      running: true,
      since: at(0),
      reason: 'Runs it in release 3',
    },
    { name: 'eu', running: false, partly: true, reason: 'It is rolling out' },
    { name: 'prod', running: false, reason: 'Runs release 2, without it' },
  ],
};

function withProd(
  changes?: Partial<Changes>,
  rest: Partial<StageStatus> = {},
): FakeApi {
  const rollout = aRollout('prod', 2);
  const api = new FakeApi([
    aStage('prod', {
      promotion: 'manual',
      rollout,
      lastSucceeded: rollout,
      ...rest,
    }),
  ]);
  api.releases = [3, 2, 1].map(aRelease);
  api.status.release = aRelease(3);
  api.changes = changes ?? api.changes;
  api.whereabouts = { '#7': FOUND };
  return api;
}
const compare = (api: FakeApi, signals?: SignalApi) =>
  renderWith(api, <ReleaseDiffView app="shop" from={2} to={3} />, { signals });
const textsOf = (list: HTMLElement) =>
  within(list)
    .getAllByRole('listitem')
    .map(item => item.textContent);

describe('a diff', () => {
  it('lists commits by repo and pull request, as text, with authors and links', async () => {
    compare(withProd({ commits: COMMITS }));
    const list = within(await screen.findByRole('group', BRINGS));
    expect(list.getByRole('list', { name: 'In acme/shop' })).toHaveTextContent(
      /^#7 Gift <b>cards<\/b>Ana Lind, Ravi Nair/,
    );
    expect(textsOf(list.getByRole('list', { name: 'Commits of #7' }))).toEqual([
      'aaaaaaa Change a Ana Lind',
      'bbbbbbb Change b Ravi Nair',
    ]);
    expect(list.getByRole('list', { name: 'In acme/api' })).toHaveTextContent(
      /^ccccccc Change c.*In api$/,
    );
    expect(
      ['#7', 'WEB-1', 'aaaaaaa'].map(name =>
        list.getByRole('link', { name }).getAttribute('href'),
      ),
    ).toEqual([pullRequest.url, ticket.url, COMMITS[0].url]);
  });

  it('makes no link of a URL that would run a script', async () => {
    // eslint-disable-next-line no-script-url -- the input under test
    const url = 'javascript:alert(1)';
    compare(withProd({ commits: [aCommit('a', { url })] }));
    expect((await screen.findByText('aaaaaaa')).closest('a')).toBeNull();
  });

  it('folds a long list, and says what it lacks', async () => {
    const commits = Array.from({ length: 30 }, (_, n) => aCommit(`${n}-`));
    compare(
      withProd({ commits, total: 400, notes: ['The token was refused.'] }),
    );
    const list = await screen.findByRole('list', { name: 'In acme/shop' });
    expect(textsOf(list)).toHaveLength(8);
    await userEvent.click(screen.getByRole('button', { name: 'Show 22 more' }));
    expect(textsOf(list)).toHaveLength(30);
    expect(
      screen.getByText('Only 30 of the commits are listed.'),
    ).toBeVisible();
    expect(screen.getByRole('note')).toHaveTextContent(
      'The token was refused.',
    );
  });

  it('shows the rest while the Git host is awaited, and the commits at the next signal', async () => {
    const listeners: Array<(message: any) => void> = [];
    const api = withProd({ pending: true, notes: ['Not listed yet.'] });
    compare(api, {
      subscribe(_channel, listener) {
        listeners.push(listener);
        return { unsubscribe() {} };
      },
    });
    await screen.findByText('Not listed yet.');
    expect(screen.getByLabelText('Changes')).toHaveTextContent('api:1.3.0');
    api.changes = { commits: COMMITS };
    await act(async () =>
      listeners.forEach(hear => hear({ process: 'one', count: 1 })),
    );
    await screen.findByRole('group', BRINGS);
    expect(screen.queryByText('Not listed yet.')).toBeNull();
  });

  it.each([
    ['getChanges', /Could not load the commits.*api:1.3.0/],
    ['getDiff', /Could not load the changes.*Brings 3 commits/],
  ] as const)('shows the other half when %s fails', async (call, shown) => {
    const api = withProd({ commits: COMMITS });
    api.errors[call] = await refusal(500, 'Broken.');
    compare(api);
    await waitFor(() =>
      expect(screen.getByLabelText('Changes')).toHaveTextContent(shown),
    );
  });
});

describe('the tab', () => {
  const waiting = [anApproval('prod', 3).pending];
  const policy = {
    approvals: { groups: ['sre'], count: 1, excludeAuthors: true },
  };

  it('lists what a promotion brings, and does not send it when the list is unfolded', async () => {
    const commits = Array.from({ length: 9 }, (_, n) => aCommit(`${n}`));
    const api = withProd(
      { commits },
      { next: { release: 3, reason: 'Ready.' } },
    );
    renderTab(api);
    const dialog = await ask('prod', 'Promote to prod');
    await within(dialog).findByText('Brings 9 commits');
    await press(dialog, 'Show 1 more');
    expect(api.sent('getChanges')).toContainEqual({ stage: 'prod', to: 3 });
    expect(api.sent('requestPromotion')).toEqual([]);
  });

  it('lists what a rollback takes away', async () => {
    renderTab(
      withProd(
        { removed: COMMITS },
        { rollback: { release: 1, reason: 'It is good.' } },
      ),
    );
    const dialog = await ask('prod', 'Roll back to release 1');
    expect(
      await within(dialog).findByRole('group', {
        name: /^Takes away 3 commits/,
      }),
    ).toHaveTextContent('#7 Gift');
  });

  it('shows what a waiting release brings, and that its authors cannot approve', async () => {
    renderTab(withProd({ commits: COMMITS }, { waiting, policy }));
    const card = await findStage('prod');
    expect(await card.findByRole('group', BRINGS)).toHaveTextContent('#7 Gift');
    expect(card.getByText(/1 approval, not from an author/)).toBeVisible();
  });

  it.each([
    [
      { commits: COMMITS },
      /cannot approve it. If you approve it, the rollout starts/,
    ],
    [
      undefined,
      /cannot approve it. Yours counts only once all of its authors are known.*not in a repo/,
    ],
  ])(
    'tells an approver whether the authors are known',
    async (changes, said) => {
      renderWith(
        withProd(changes, { policy }),
        <ApproveDialog
          approval={anApproval('prod', 3)}
          onClose={() => {}}
          onDone={() => {}}
        />,
      );
      await waitFor(() =>
        expect(screen.getByRole('dialog')).toHaveTextContent(said),
      );
    },
  );

  it('says nothing of commits for an app whose source is a folder', async () => {
    const api = withProd(undefined, {
      waiting,
      rollback: { release: 1, reason: 'It is good.' },
    });
    renderTab(api);
    const dialog = await ask('prod', 'Roll back to release 1');
    await within(dialog).findByRole('group', { name: 'Changes' });
    await waitFor(() =>
      expect(document.body).not.toHaveTextContent(/commits/i),
    );
    expect(api.count('getChanges')).toBeGreaterThanOrEqual(3);
  });

  it('starts the lineage at the commits, earliest first', async () => {
    const api = withProd({ commits: COMMITS });
    renderTab(api);
    const lineage = await findRegion('Lineage');
    expect(
      textsOf(
        await lineage.findByRole('list', { name: 'Commits, earliest first' }),
      ),
    ).toEqual([
      'Commitsacme/api ccccccc Change c Ana Lind, 1 d before the release',
      'acme/shop #7 Gift <b>cards</b> Ana Lind, Ravi Nair, 2 h before the release',
    ]);
    expect(lineage.getByText(/from the earliest commit/)).toHaveTextContent(
      'and 1 d from',
    );
    expect(api.sent('getChanges')).toEqual([{ rollout: 'prod-2' }]);
  });

  it("starts a rollback's lineage at the commits of its release", async () => {
    const api = withProd({ removed: COMMITS });
    renderTab(api);
    await waitFor(() =>
      expect(api.sent('getChanges')).toEqual([
        { rollout: 'prod-2' },
        { to: 2 },
      ]),
    );
  });

  it("lists the commits of a stage's first rollout, which has no diff", async () => {
    renderTab(withProd({ commits: COMMITS }));
    const changed = await findRegion('What changed');
    await userEvent.click(changed.getByRole('button'));
    expect(await changed.findByRole('group', BRINGS)).toBeVisible();
  });
});

describe("the history's search", () => {
  const search = (api: FakeApi, q: string) =>
    renderTab(api, {
      search: `?${new URLSearchParams({ view: 'history', q })}`,
    });

  it('says which release first held a pull request, and which stages run it', async () => {
    search(withProd(), '#7');
    const where = await findRegion('Where it is');
    expect(
      where.getByText('Release 3 is the first that holds it.'),
    ).toBeVisible();
    expect(textsOf(where.getByRole('list'))).toEqual([
      expect.stringMatching(/^dev Running Runs it in release 3. It arrived /),
      'eu Partly running It is rolling out.',
      'prod Not running Runs release 2, without it.',
    ]);
  });

  it('takes a short number for a release', async () => {
    const api = withProd();
    search(api, '3');
    await screen.findByRole('table', { name: 'Releases' });
    expect(api.count('findCommit')).toBe(0);
  });

  it('says why a commit was not found', async () => {
    search(withProd(), 'abcdef1');
    await waitFor(() =>
      expect(document.body).toHaveTextContent(
        'No release matches “abcdef1”. There is no commit abcdef1.',
      ),
    );
  });

  it('does not take a Git host that is down for a no', async () => {
    const api = withProd();
    api.errors.findCommit = await refusal(503, 'Only the Git host can tell.');
    search(api, 'abcdef1');
    expect(await screen.findByRole('alert')).toHaveTextContent(
      'Only the Git host can tell.',
    );
    expect(document.body).not.toHaveTextContent('No release matches');
  });
});

describe('the fleet page', () => {
  const open = (api: FakeApi, search = '') =>
    renderWith(api, <FleetPage />, { search: `throughline${search}` });

  it("finds what is typed, and leads to the app's history", async () => {
    open(withProd(), '?view=commits');
    await screen.findByText('Where is my commit?');
    await userEvent.type(screen.getByLabelText('Commit or pull request'), '#7');
    const app = await findRegion('shop');
    expect(
      app.getByText('Release 3 is the first that holds it.'),
    ).toBeVisible();
    expect(app.getByRole('link', { name: 'shop' })).toHaveAttribute(
      'href',
      '/catalog/default/component/shop/deployments?view=history&q=%237',
    );
  });

  it.each([
    ['abc', /neither a commit nor a pull request/, 0],
    ['abcdef1', /No release has brought abcdef1/, 1],
    ['https://git.example/a/b/pulls/1', /No app has it/, 1],
  ])(
    'helps someone whose URL has the search %s',
    async (commit, said, calls) => {
      const api = withProd();
      open(api, `?${new URLSearchParams({ view: 'commits', commit })}`);
      await screen.findByText(said);
      expect(api.count('findCommitInFleet')).toBe(calls);
    },
  );

  it('leads from each approval to its commits, and asks unprompted for only five', async () => {
    const api = withProd({ commits: COMMITS });
    api.approvals = [3, 4, 5, 6, 7, 8].map(id => anApproval('prod', id));
    open(api);
    await waitFor(() =>
      expect(
        screen.getAllByText(BRINGS.name, { selector: 'summary' }),
      ).toHaveLength(5),
    );
    expect(api.count('getChanges')).toBe(5);
    const last = screen.getByText('Commits');
    await userEvent.click(last);
    expect(
      await within(last.parentElement!).findByRole('group', BRINGS),
    ).toBeVisible();
    expect(api.sent('getChanges').at(-1)).toEqual({ stage: 'prod', to: 8 });
  });
});
