import { screen, within } from '@testing-library/react';
import type { Check, Rollout } from '@throughline/backstage-plugin-common';
import { FakeApi } from '../__testUtils__/FakeApi';
import { findRegion, findStage, renderTab } from '../__testUtils__/renderTab';
import { aCheck, aRollout, aSpan, aStage } from '../__testUtils__/replies';

function show(rollout: Partial<Rollout>, checks: Check[] = []): void {
  const api = new FakeApi([
    aStage('dev', { rollout: aRollout('dev', 1, rollout) }),
  ]);
  api.details['dev-1'] = { checks };
  api.spans['dev-1'] = checks.map(({ id, state, blocking = true }) =>
    aSpan(id, {
      attributes: {
        'throughline.state': state,
        'throughline.check.blocking': blocking,
      },
    }),
  );
  renderTab(api);
}

describe("a rollout's checks", () => {
  it("give each objective's value against its target, with its query", async () => {
    const asked = { provider: 'prom', query: 'sum(errors)', target: '< 1' };
    show({}, [
      aCheck('health', {
        kind: 'evaluation',
        needs: ['warm-up'],
        objectives: [
          { ...asked, name: 'errors', value: 0, outcome: 'met', reason: '' },
          { ...asked, name: 'lag', outcome: 'no-data', reason: 'No series.' },
        ],
      }),
    ]);
    const checks = await findRegion('Checks');
    expect(checks.getByRole('table')).toHaveTextContent(
      /errors0< 1Metprom: sum\(errors\)lagnone< 1No dataNo series\./,
    );
    expect(checks.getByText(/runs after warm-up/)).toBeVisible();
  });

  it("show a module's kind with its reason, and offer no output before an attempt", async () => {
    show({ state: 'Failed' }, [
      aCheck('change-ticket', {
        kind: 'ticket',
        state: 'Failed',
        reason: 'CHG-12 is not approved.',
        attempts: 0,
      }),
      aCheck('smoke'),
    ]);
    const [ticket, task] = (await findRegion('Checks')).getAllByRole(
      'listitem',
    );
    expect(ticket).toHaveTextContent(
      /^Failedchange-ticket pre-tasks of the appCHG-12 is not approved\.$/,
    );
    expect(within(ticket).queryByRole('button')).toBeNull();
    expect(within(task).getByRole('button')).toBeVisible();
  });

  it('show a non-blocking failure as a warning, and not as the cause', async () => {
    show({ state: 'Failed' }, [
      aCheck('lint', { state: 'Failed', blocking: false }),
      aCheck('smoke', { state: 'Failed' }),
    ]);
    const cause = await findRegion('Cause of failure');
    expect(cause.getByRole('listitem')).toHaveTextContent('smoke');
    expect(
      (await findRegion('Checks')).getAllByRole('listitem')[0],
    ).toHaveTextContent(/^Warninglint/);
    expect(
      (await findRegion('Trace')).getByRole('button', {
        name: /^lint, Warning/,
      }),
    ).toBeVisible();
  });
});

describe('a rollout', () => {
  it('has its warnings on the stage card and in its panel', async () => {
    show({ warnings: ['lint failed'] });
    expect(
      (await findStage('dev')).getByRole('group', { name: 'Warnings' }),
    ).toHaveTextContent('lint failed');
    expect(
      (await findRegion('Warnings')).getByText('lint failed'),
    ).toBeVisible();
  });

  it.each([
    ['https://traces.example/1', 'https://traces.example/1'],
    ['data:text/html,https://traces.example/1', undefined],
  ])(
    'links to the tracing backend only over the web: %s',
    async (traceUrl, href) => {
      show({ traceUrl });
      await findRegion('Release 1 in dev');
      expect(
        screen
          .queryByRole('link', { name: /tracing backend/ })
          ?.getAttribute('href'),
      ).toBe(href);
    },
  );
});
