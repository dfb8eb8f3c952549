import { screen, waitFor, within } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import type { StageStatus } from '@throughline/backstage-plugin-common';
import { ask, press } from '../__testUtils__/controls';
import { FakeApi, refusal } from '../__testUtils__/FakeApi';
import { findRegion, findStage, renderTab } from '../__testUtils__/renderTab';
import { aRollout, aStage, at } from '../__testUtils__/replies';

function withProd(
  next: StageStatus['next'] = {
    release: 4,
    reason: 'Release 4 has passed dev.',
  },
): FakeApi {
  return new FakeApi([
    aStage('dev', { rollout: aRollout('dev', 4, { createdAt: at(60) }) }),
    aStage('prod', { promotion: 'manual', after: ['dev'], next }),
  ]);
}

const openConfirmation = (): Promise<HTMLElement> =>
  ask('prod', 'Promote to prod');
const confirm = (dialog: HTMLElement): Promise<void> =>
  press(dialog, 'Promote release 4');

describe('Promote', () => {
  it('promotes once confirmed, and opens the new rollout', async () => {
    const api = withProd();
    renderTab(api);
    const dialog = await openConfirmation();
    expect(api.sent('requestPromotion')).toEqual([]);

    await confirm(dialog);
    expect(
      (await findRegion('Release 4 in prod')).getByText('Starting.'),
    ).toBeVisible();
    expect(api.sent('requestPromotion')).toEqual([
      { stage: 'prod', release: 4 },
    ]);
  });

  it('goes on to follow the next release', async () => {
    const api = withProd();
    renderTab(api);
    await confirm(await openConfirmation());
    await findRegion('Release 4 in prod');

    api.status.stages[0].rollout = aRollout('dev', 5, { createdAt: at(7_200) });
    expect(
      await screen.findByRole('region', { name: 'Release 5 in dev' }),
    ).toBeVisible();
  });

  it('sends the release that was shown, even if a newer one has become ready', async () => {
    const api = withProd();
    renderTab(api);
    const dialog = await openConfirmation();

    api.status.stages[1].next = {
      release: 5,
      reason: 'Release 5 has passed dev.',
    };
    await screen.findByText('Release 5 has passed dev.');
    await confirm(dialog);
    expect(api.sent('requestPromotion')).toEqual([
      { stage: 'prod', release: 4 },
    ]);
  });

  it('says that the rollout will wait in a paused stage', async () => {
    const api = withProd();
    await api.pause('shop', 'prod');
    renderTab(api);
    expect(await ask('prod', 'Promote')).toHaveTextContent(
      /prod is paused.*The rollout will wait/,
    );
  });

  it('sends nothing when cancelled', async () => {
    const api = withProd();
    renderTab(api);
    const dialog = await openConfirmation();

    await userEvent.click(
      within(dialog).getByRole('button', { name: 'Cancel' }),
    );
    await waitFor(() => expect(dialog).not.toBeInTheDocument());
    expect(api.sent('requestPromotion')).toEqual([]);
  });

  it("shows the backend's refusal", async () => {
    const api = withProd();
    api.errors.requestPromotion = await refusal(
      409,
      'Release 4 has not passed hardening.',
    );
    renderTab(api);
    const dialog = await openConfirmation();

    await confirm(dialog);
    expect(await within(dialog).findByRole('alert')).toHaveTextContent(
      'Release 4 has not passed hardening.',
    );
  });

  it('does not claim that nothing happened when the answer was lost', async () => {
    const api = withProd();
    api.errors.requestPromotion = await refusal(504, 'Gateway Timeout');
    renderTab(api);
    const dialog = await openConfirmation();

    await confirm(dialog);
    expect(await within(dialog).findByRole('alert')).toHaveTextContent(
      'may not have arrived',
    );
  });

  it.each([
    {
      why: 'no release is ready',
      next: { reason: 'No release has passed dev.' },
      denied: [],
      said: /No release has passed dev/,
    },
    {
      why: 'the permission is missing',
      next: undefined,
      denied: ['throughline.app.promote shop:prod'],
      said: /may not change shop in prod/,
    },
  ])('says why it cannot be used when $why', async ({ next, denied, said }) => {
    renderTab(withProd(next), { denied });
    const button = (await findStage('prod')).getByRole('button', {
      name: 'Promote to prod',
    });
    await waitFor(() => expect(button).toHaveAccessibleDescription(said));

    await userEvent.click(button);
    expect(button).toHaveAttribute('aria-disabled', 'true');
    expect(screen.queryByRole('dialog')).not.toBeInTheDocument();
  });

  it('has no button in an automatic stage, whose menu can try a failed release again', async () => {
    renderTab(
      new FakeApi([
        aStage('dev', {
          rollout: aRollout('dev', 4, { state: 'Failed' }),
          next: { release: 4, reason: 'Release 4 failed here.' },
        }),
        aStage('hardening', { after: ['dev'] }),
      ]),
    );
    expect(
      (await findStage('hardening')).queryByRole('button', {
        name: /^Promote/,
      }),
    ).not.toBeInTheDocument();
    expect(await ask('dev', 'Promote')).toHaveTextContent(
      'will be tried again',
    );
  });
});
