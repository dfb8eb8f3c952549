import { screen, within } from '@testing-library/react';
import { FakeApi } from '../__testUtils__/FakeApi';
import { renderWith } from '../__testUtils__/renderTab';
import { anApproval, aRollout, aStage, runs } from '../__testUtils__/replies';
import { OverviewCard } from './OverviewCard';

describe('the overview card', () => {
  it('puts what is broken before what waits', async () => {
    const api = new FakeApi([
      aStage('dev', {
        rollout: aRollout('dev', 2),
        waiting: [anApproval('dev', 3).pending],
      }),
      aStage('hardening', {
        rollout: aRollout('hardening', 2, {
          state: 'Failed',
          reason: 'smoke failed.',
        }),
      }),
      aStage('prod', {
        rollout: aRollout('prod', 1),
        health: { state: 'unreachable', reason: 'eu-1 does not answer.' },
      }),
    ]);
    renderWith(api, <OverviewCard />);
    await screen.findByText('eu-1 does not answer.');
    const concerns = within(
      screen.getByRole('list', { name: 'Needs attention' }),
    ).getAllByRole('listitem');
    expect(concerns.map(item => item.textContent)).toEqual([
      'hardening: smoke failed.',
      'prod: eu-1 does not answer.',
      expect.stringMatching(/^dev: Release 3 .* approval/),
    ]);
  });

  it('shows what runs beside the rollout that wanted something else', async () => {
    renderWith(
      new FakeApi([
        aStage('prod', {
          rollout: aRollout('prod', 2, { state: 'Aborted' }),
          ...runs(1, { wantedImage: 'shop/api:1.2.0' }),
        }),
      ]),
      <OverviewCard />,
    );
    expect(await screen.findByRole('row', { name: /^prod/ })).toHaveTextContent(
      /Healthy.*Runs release 1.*1\.1\.0 2\/2 ready wanted 1\.2\.0.*Release 2Aborted/,
    );
  });

  it('is absent from an entity that is no app', async () => {
    const api = new FakeApi([]);
    renderWith(
      api,
      <p>
        Around <OverviewCard />
      </p>,
      { annotations: {} },
    );
    expect((await screen.findByText('Around')).children).toHaveLength(0);
    expect(api.calls).toEqual([]);
  });
});
