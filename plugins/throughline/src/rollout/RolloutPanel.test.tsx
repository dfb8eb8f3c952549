import { act, screen, within } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import type {
  MetadataEntry,
  ReleaseDiff,
  Rollout,
  SpanLink,
} from '@throughline/backstage-plugin-common';
import { FakeApi } from '../__testUtils__/FakeApi';
import { findRegion, findStage, renderTab } from '../__testUtils__/renderTab';
import {
  aCheck,
  aRelease,
  aRollout,
  aSpan,
  aStage,
  at,
} from '../__testUtils__/replies';

const CI: SpanLink = {
  kind: 'ci',
  traceId: '4bf92f3577b34da6a3ce929d0e0e4736',
  spanId: '00f067aa0ba902b7',
};

function aDiff(rest: Partial<ReleaseDiff>): ReleaseDiff {
  return {
    to: 2,
    images: [],
    artifacts: [],
    metadata: [],
    documents: [],
    ...rest,
  };
}

/** Release 2, which has come through dev and hardening to prod. */
function pipeline(prod: Partial<Rollout> = {}): FakeApi {
  const api = new FakeApi([
    aStage('dev', { rollout: aRollout('dev', 2, { createdAt: at(0) }) }),
    aStage('hardening', {
      rollout: aRollout('hardening', 2, { createdAt: at(10) }),
    }),
    aStage('prod', {
      rollout: aRollout('prod', 2, { createdAt: at(20), ...prod }),
    }),
  ]);
  const from = (stage: string): SpanLink => ({
    kind: 'promotion',
    traceId: `trace-of-${stage}-2`,
    spanId: `shop ${stage}`,
  });
  api.spans = {
    'prod-2': [aSpan('shop prod', { links: [from('hardening'), CI] })],
    'hardening-2': [aSpan('shop hardening', { links: [from('dev'), CI] })],
    'dev-2': [aSpan('shop dev', { links: [CI] })],
  };
  return api;
}

function withFailedMigration(): FakeApi {
  const api = pipeline({ state: 'Failed', reason: 'The task migrate failed.' });
  api.details['prod-2'] = {
    checks: [
      aCheck('lint'),
      aCheck('migrate', {
        state: 'Failed',
        reason: 'It exited with 3.',
        attempts: 2,
      }),
    ],
  };
  api.logs.migrate = {
    attempts: [
      { attempt: 1, text: 'table is locked' },
      { attempt: 2, text: '<b>still</b> locked' },
    ],
  };
  return api;
}

describe('the chosen rollout', () => {
  it('is the newest, until a stage is chosen', async () => {
    renderTab(pipeline());
    await findRegion('Release 2 in prod');

    await userEvent.click((await findStage('dev')).getByRole('link'));
    expect(
      await screen.findByRole('region', { name: 'Release 2 in dev' }),
    ).toBeVisible();
  });

  it('is the one that the URL names, until the newest is followed again', async () => {
    renderTab(pipeline(), { search: '?rollout=hardening-2' });
    expect(
      await screen.findByRole('region', { name: 'Release 2 in hardening' }),
    ).toBeVisible();

    await userEvent.click(
      screen.getByRole('button', { name: 'Follow the newest' }),
    );
    expect(
      await screen.findByRole('region', { name: 'Release 2 in prod' }),
    ).toBeVisible();
  });

  it('is reported when the URL names one that does not exist', async () => {
    renderTab(pipeline(), { search: '?rollout=nope' });
    expect(await screen.findByRole('alert')).toHaveTextContent(
      'has no rollout nope',
    );
  });

  it('can be a recent one that no stage shows any more', async () => {
    const api = pipeline();
    api.history = [
      aRollout('dev', 1, {
        state: 'Superseded',
        reason: 'Release 2 took over.',
      }),
    ];
    renderTab(api);

    await userEvent.click(
      await screen.findByRole('button', { name: 'Recent rollouts' }),
    );
    await userEvent.click(
      await screen.findByRole('link', { name: /Release 1 in dev Superseded/ }),
    );
    expect(
      (await findRegion('Release 1 in dev')).getByText('Release 2 took over.'),
    ).toBeVisible();
  });

  it('puts the cause of a failure first, and fetches its output only on demand', async () => {
    const api = withFailedMigration();
    renderTab(api);
    const [first] = (await findRegion('Release 2 in prod')).getAllByRole(
      'region',
    );
    expect(first).toHaveTextContent(
      /^The task migrate failed\..*It exited with 3\./,
    );
    expect(first).not.toHaveTextContent('lint');
    expect(api.count('getCheckLogs')).toBe(0);

    await userEvent.click(
      within(first).getByRole('button', { name: /Output of migrate/ }),
    );
    const logs = await screen.findAllByRole('log');
    expect(logs.map(log => log.textContent)).toEqual([
      'table is locked',
      '<b>still</b> locked',
    ]);
  });

  it("does not fetch a task's output for someone who may not read it", async () => {
    const api = withFailedMigration();
    renderTab(api, { denied: ['throughline.app.logs.read shop:prod'] });

    await userEvent.click(
      (await findRegion('Checks')).getByRole('button', {
        name: /Output of migrate/,
      }),
    );
    expect(
      await screen.findByText(/may not read the logs of shop in prod/),
    ).toBeVisible();
    expect(api.count('getCheckLogs')).toBe(0);
  });

  it('says where each metadata value came from, and what a workload changes', async () => {
    const api = pipeline();
    const tier: MetadataEntry = { key: 'tier', value: 'gold', from: 'stage' };
    api.details['prod-2'] = {
      metadata: [{ key: 'team', value: 'payments', from: 'context' }, tier],
      workloads: [
        {
          name: 'api',
          image: 'shop/api:1',
          version: '1',
          state: 'Succeeded',
          reason: 'Ready.',
          metadata: [
            { key: 'team', value: 'checkout', from: 'workload' },
            tier,
          ],
        },
      ],
    };
    renderTab(api);

    const rows = (await findRegion('Metadata')).getAllByRole('row').slice(1);
    expect(
      rows.map(row => [...row.children].map(cell => cell.textContent?.trim())),
    ).toEqual([
      ['The whole app'],
      ['team', 'payments', 'context'],
      ['tier', 'gold', 'stage'],
      ['Only api'],
      ['team', 'checkout instead of payments', 'workload'],
    ]);
  });

  it("opens a span's attributes from the keyboard", async () => {
    const api = pipeline();
    api.spans['prod-2'].push(
      aSpan('migrate', {
        parentSpanId: 'shop prod',
        endTime: at(2.5),
        attributes: { team: 'payments', 'throughline.state': 'Aborted' },
      }),
    );
    renderTab(api);

    const span = (await findRegion('Trace')).getByRole('button', {
      name: 'migrate, Aborted, 2.5 s',
    });
    act(() => span.focus());
    await userEvent.keyboard('{Enter}');
    expect(
      screen.getByRole('group', { name: 'Span migrate' }),
    ).toHaveTextContent('teampayments');
  });

  it('links back through the earlier stages to the CI run, whose id can be copied', async () => {
    const user = userEvent.setup();
    const copy = jest.spyOn(navigator.clipboard, 'writeText');
    renderTab(pipeline());
    const lineage = await findRegion('Lineage');
    expect(screen.getByRole('region', { name: 'Lineage' })).toHaveTextContent(
      /Commit c0ffee12.*CI run 4bf92f35.*dev.*hardening.*prod/,
    );

    await user.click(
      lineage.getByRole('link', { name: 'Release 2 in hardening' }),
    );
    await findRegion('Release 2 in hardening');
    expect(
      lineage.getByRole('link', { name: 'Release 2 in hardening' }),
    ).toHaveFocus();
    expect(
      lineage.queryByRole('link', { name: 'Release 2 in prod' }),
    ).not.toBeInTheDocument();

    const run = within(lineage.getByRole('group', { name: 'CI run' }));
    await user.click(run.getByRole('button', { name: 'Copy the trace id' }));
    expect(copy).toHaveBeenCalledWith(CI.traceId);
  });

  it('labels what a stage waited for, and opens an earlier lane into its spans', async () => {
    const api = pipeline({
      promotedBy: 'user:default/ana',
      decision: {
        kind: 'manual',
        reason: 'For the sale.',
        requestedAt: at(610),
        approvals: [
          { by: 'user:default/bo', time: at(7_810), reason: 'Fine.' },
        ],
        waits: [{ kind: 'approval', since: at(610), until: at(7_810) }],
      },
    });
    Object.assign(api.spans['prod-2'][0], {
      startTime: at(7_810),
      endTime: at(7_815),
    });
    renderTab(api);

    const lineage = await findRegion('Lineage');
    expect(lineage.getByRole('list', { name: /^Rollouts/ })).toHaveTextContent(
      /Promotion by ana 10 min.*Approval by bo 2 h/,
    );
    expect(screen.getByRole('region', { name: 'Decision' })).toHaveTextContent(
      /For the sale\..*Approved bybo.*Fine\./,
    );
    act(() =>
      lineage.getByRole('button', { name: 'dev, Succeeded, 10 s' }).focus(),
    );
    await userEvent.keyboard('{Enter}');
    expect(
      (await findRegion('Trace in dev')).getByRole('button', {
        name: /^shop dev/,
      }),
    ).toBeVisible();
  });

  it('puts a step that waits for a person first, and links only to web addresses', async () => {
    const api = pipeline({ state: 'Running' });
    const step = { name: 'step', reason: 'It is open.' };
    api.details['prod-2'] = {
      deliveries: [
        {
          ...step,
          id: 'a',
          kind: 'commit',
          title: 'Commit',
          state: 'Succeeded',
          url: 'data:text/html,x',
        },
        {
          ...step,
          id: 'b',
          kind: 'sign',
          title: 'Sign-off',
          awaitsPerson: true,
          state: 'Running',
          url: 'https://git.example.com/pulls/7',
        },
      ],
    };
    renderTab(api);
    expect(
      (await findRegion('Waiting for a person')).getByRole('link'),
    ).toHaveAttribute('href', 'https://git.example.com/pulls/7');
    expect((await findRegion('Delivery')).getAllByRole('link')).toHaveLength(1);
  });

  it("shows a delivery of a module's kind by its title, and not as a pull request", async () => {
    const api = pipeline({ state: 'Running' });
    const url = 'https://storage.example.com/uploads/7';
    api.details['prod-2'] = {
      deliveries: [
        {
          id: 'a',
          kind: 'upload',
          title: 'Bucket upload',
          name: 'eu-west',
          state: 'Running',
          reason: 'Sent 2 of 3 files.',
          url,
        },
      ],
    };
    renderTab(api);
    const delivery = await findRegion('Delivery');
    expect(delivery.getByText('Bucket upload eu-west')).toBeVisible();
    expect(delivery.getByText('Sent 2 of 3 files.')).toBeVisible();
    expect(
      delivery.getByRole('link', { name: 'Open Bucket upload' }),
    ).toHaveAttribute('href', url);
    expect(
      screen.queryByRole('region', { name: 'Waiting for a person' }),
    ).toBeNull();
  });

  it("links a check of a module's kind, and offers its output", async () => {
    const api = pipeline();
    const url = 'https://scanner.example.com/runs/7';
    api.details['prod-2'] = {
      checks: [aCheck('audit', { kind: 'scan', url })],
    };
    renderTab(api);
    const checks = await findRegion('Checks');
    expect(checks.getByRole('link', { name: 'Open audit' })).toHaveAttribute(
      'href',
      url,
    );
    expect(checks.getByRole('button', { name: /output/i })).toBeVisible();
  });

  it('copies its own URL, even while the page only follows the newest', async () => {
    const user = userEvent.setup();
    const copy = jest.spyOn(navigator.clipboard, 'writeText');
    renderTab(pipeline());
    await user.click(await screen.findByRole('button', { name: 'Copy link' }));
    expect(copy.mock.lastCall?.[0]).toMatch(/^http.*\?rollout=prod-2$/);
  });

  it('shortens the commits in what changed', async () => {
    const commit = { from: 'a1'.repeat(20), to: 'b2'.repeat(20) };
    const prod = aRollout('prod', 4);
    renderTab(
      Object.assign(new FakeApi([aStage('prod', { rollout: prod })]), {
        getDiff: async () => aDiff({ stage: 'prod', from: 2, to: 4, commit }),
        listRollouts: async () => ({ items: [prod, aRollout('prod', 2)] }),
      }),
    );
    await userEvent.click(
      await screen.findByRole('button', { name: 'What changed' }),
    );
    expect(
      await screen.findByRole('group', { name: 'Changes' }),
    ).toHaveTextContent(/- a1a1a1a1a1a1\s*\+ b2b2b2b2b2b2$/);
  });

  it('compares with the last other release that succeeded in the stage before it', async () => {
    const prod = aRollout('prod', 4);
    const getDiff = jest.fn(async () =>
      aDiff({ stage: 'prod', from: 2, to: 4 }),
    );
    const pages = [
      {
        items: [
          aRollout('prod', 5),
          prod,
          aRollout('prod', 4, { id: 'first' }),
        ],
        nextCursor: 'more',
      },
      {
        items: [aRollout('prod', 3, { state: 'Failed' }), aRollout('prod', 2)],
      },
    ];
    renderTab(
      Object.assign(new FakeApi([aStage('prod', { rollout: prod })]), {
        getDiff,
        listRollouts: async (_app?: string, query?: { cursor?: string }) =>
          pages[query?.cursor ? 1 : 0],
      }),
    );
    await userEvent.click(
      await screen.findByRole('button', { name: 'What changed' }),
    );
    expect(
      await screen.findByText(
        'Nothing changes in prod: releases 2 and 4 are the same.',
      ),
    ).toBeVisible();
    expect(getDiff).toHaveBeenCalledWith(
      'shop',
      { stage: 'prod', from: 2, to: 4 },
      expect.anything(),
    );
  });

  it('shows a whole id where the browser refuses to copy it', async () => {
    const user = userEvent.setup();
    jest
      .spyOn(navigator.clipboard, 'writeText')
      .mockRejectedValueOnce(new Error('Not allowed'));
    renderTab(pipeline());

    await user.click(
      (await findRegion('Lineage')).getByRole('button', {
        name: 'Copy the trace id',
      }),
    );
    expect(await screen.findByText(CI.traceId)).toBeVisible();
  });
});

describe('the history', () => {
  function show(search = '') {
    const listReleases = jest.fn(
      async (
        _app: string,
        { q, cursor }: { q?: string; cursor?: string } = {},
      ) => {
        if (q) return { items: [] };
        if (cursor) return { items: [{ release: aRelease(1), rollouts: [] }] };
        const rejected = {
          by: 'user:default/ana',
          time: at(0),
          reason: 'It leaks.',
        };
        return {
          items: [
            {
              release: { ...aRelease(2), rejected },
              rollouts: [aRollout('dev', 2, { state: 'Failed' })],
            },
          ],
          nextCursor: 'older',
        };
      },
    );
    const getDiff = jest.fn(async () =>
      aDiff({
        from: 1,
        images: [{ name: 'api', from: 'api:1', to: 'api:2' }],
        documents: [
          {
            kind: 'spec',
            name: 'api',
            change: 'changed',
            patch: '@@ -1,1 +1,1 @@\n-a: 1\n+a: <b>',
          },
        ],
      }),
    );
    const api = Object.assign(new FakeApi([aStage('dev')]), {
      listReleases,
      getDiff,
    });
    renderTab(api, { search: `?view=history${search}` });
    return api;
  }

  it('says how each release fared, and compares two from different pages', async () => {
    const api = show();
    expect(
      await screen.findByRole('link', { name: 'Release 2 in dev: failed' }),
    ).toHaveAttribute('href', expect.stringContaining('?rollout=dev-2'));
    expect(screen.getByRole('table')).toHaveTextContent(
      /Rejected by ana .*: It leaks\./,
    );

    await userEvent.click(
      screen.getByRole('checkbox', { name: 'Compare release 2' }),
    );
    await userEvent.click(screen.getByRole('button', { name: 'Older' }));
    await userEvent.click(
      await screen.findByRole('checkbox', { name: 'Compare release 1' }),
    );
    expect(
      await screen.findByRole('group', { name: 'Changes' }),
    ).toHaveTextContent(/Image api- api:1\+ api:2.*Spec api.*- a: 1\+ a: <b>/);
    expect(api.getDiff).toHaveBeenCalledWith(
      'shop',
      { from: 1, to: 2 },
      expect.anything(),
    );
  });

  it('starts from what the URL says, and a search goes back to the first page', async () => {
    const api = show('&page=older&compare=2&compare=oops&compare=1&in=dev');
    await screen.findByRole('checkbox', {
      name: 'Compare release 1',
      checked: true,
    });
    expect(api.getDiff).toHaveBeenCalledWith(
      'shop',
      { stage: 'dev', from: 1, to: 2 },
      expect.anything(),
    );

    await userEvent.type(screen.getByRole('searchbox'), 'a=b');
    expect(await screen.findByText(/No release matches “a=b”/)).toBeVisible();
    expect(api.listReleases).toHaveBeenLastCalledWith(
      'shop',
      { q: 'a=b', limit: 20 },
      expect.anything(),
    );
  });
});
