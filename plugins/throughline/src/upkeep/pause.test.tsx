import { screen, waitFor, within } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import type { Pause, StageStatus } from '@throughline/backstage-plugin-common';
import { ask, findControl, obstacleOf } from '../__testUtils__/controls';
import { FakeApi, refusal } from '../__testUtils__/FakeApi';
import { findStage, renderTab } from '../__testUtils__/renderTab';
import { aRollout, aStage } from '../__testUtils__/replies';

const BY_ANA: Pause = {
  by: 'user:default/ana',
  source: 'request',
  reason: 'incident 12',
  since: new Date(Date.now() - 2.5 * 3_600_000).toISOString(),
};
const BY_ANNOTATION: Pause = {
  ...BY_ANA,
  by: 'Deployment api',
  source: 'annotation',
};

function withProd(prod: Partial<StageStatus> = {}): FakeApi {
  return new FakeApi([aStage('dev'), aStage('prod', prod)]);
}

const open = (name: string): Promise<HTMLElement> => ask('prod', name);

describe('a pause', () => {
  it.each([
    { typed: ' incident 12 ', reason: 'incident 12' },
    { typed: ' ', reason: undefined },
  ])(
    'is sent from the keyboard with the reason $reason',
    async ({ typed, reason }) => {
      const api = withProd();
      renderTab(api);
      await open('Pause');
      expect(api.count('pause')).toBe(0);

      await userEvent.keyboard(`${typed}{Enter}`);
      expect(
        await screen.findByRole('button', { name: 'Resume prod' }),
      ).toBeVisible();
      expect(api.status.stages[1].pause?.reason).toBe(reason);
      expect(api.status.stages[0].pause).toBeUndefined();
    },
  );

  it.each([
    { pause: BY_ANA, said: /2 h ago.*By ana: incident 12.*Rollouts wait/ },
    {
      pause: BY_ANNOTATION,
      said: /By an annotation: incident 12.*remove the annotation throughline\.dev\/paused from Deployment api/,
    },
  ])(
    'by $pause.source shows who, why and since when',
    async ({ pause, said }) => {
      renderTab(withProd({ pause }));
      expect(
        (await findStage('prod')).getByRole('group', { name: 'Paused' }),
      ).toHaveTextContent(said);
      expect((await findStage('dev')).queryByRole('group')).toBeNull();
    },
  );

  it('ends after saying which edits will be undone and which will stay', async () => {
    const api = withProd({
      pause: BY_ANA,
      rollout: aRollout('prod', 3, { state: 'Pending' }),
    });
    api.edits.edits = [
      {
        workload: 'api',
        message: 'A command was added.',
        undone: false,
        reason: 'No release sets it.',
      },
      { workload: 'api', message: 'The image was set.', undone: true },
    ];
    renderTab(api);
    const dialog = await open('Resume prod');
    expect(
      (await within(dialog).findAllByRole('list')).map(list => [
        list.getAttribute('aria-label'),
        list.textContent,
      ]),
    ).toEqual([
      ['These edits will be undone', 'The image was set.'],
      ['These edits will stay', 'A command was added.No release sets it.'],
    ]);
    expect(dialog).toHaveTextContent('rollout of release 3 will continue');

    await userEvent.click(
      within(dialog).getByRole('button', { name: 'Resume prod' }),
    );
    await waitFor(() => expect(screen.queryByText('Paused')).toBeNull());
  });

  it('is not turned into a resume when someone else pauses first', async () => {
    const api = withProd();
    renderTab(api);
    const dialog = await open('Pause');

    api.status.stages[1].pause = BY_ANA;
    await screen.findByText('By ana: incident 12');
    await userEvent.click(
      within(dialog).getByRole('button', { name: 'Pause prod' }),
    );
    expect([api.count('pause'), api.count('resume')]).toEqual([1, 0]);
  });

  it('says why the backend would not end it', async () => {
    const api = withProd({ pause: BY_ANA });
    api.errors.resume = await refusal(409, 'Remove the annotation.');
    renderTab(api);
    const dialog = within(await open('Resume prod'));

    await userEvent.click(dialog.getByRole('button', { name: 'Resume prod' }));
    expect(await dialog.findByRole('alert')).toHaveTextContent(
      /prod was not resumed.*Remove the annotation/,
    );
  });

  it.each([
    {
      name: /^Pause/,
      pause: undefined,
      denied: ['throughline.app.promote shop:prod'],
      said: /may not change shop in prod/,
    },
    {
      name: 'Resume prod',
      pause: BY_ANNOTATION,
      denied: [],
      said: /throughline\.dev\/paused from Deployment api/,
    },
  ])('says why $name cannot be used', async ({ name, pause, denied, said }) => {
    renderTab(withProd({ pause }), { denied });
    const control = await findControl('prod', name);
    await screen.findAllByText(said);
    expect(await obstacleOf(control)).toMatch(said);
    expect(screen.queryByRole('dialog', { name: /prod\?/ })).toBeNull();
  });
});
