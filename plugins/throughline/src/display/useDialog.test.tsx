import { screen, waitFor } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import { ask, openDialog, press } from '../__testUtils__/controls';
import { FakeApi } from '../__testUtils__/FakeApi';
import { renderTab, renderWith } from '../__testUtils__/renderTab';
import {
  anApproval,
  aRelease,
  aRollout,
  aStage,
} from '../__testUtils__/replies';
import { FleetPage } from '../fleet/FleetPage';

const button = (name: string) => screen.findByRole('button', { name });
const heading = (name: string) => screen.findByRole('heading', { name });

function anApi(): FakeApi {
  return new FakeApi([
    aStage('dev', { rollout: aRollout('dev', 1, { state: 'Running' }) }),
  ]);
}

/** The page looks again when its window gets the focus. */
async function awaitRemoval(control: HTMLElement): Promise<void> {
  await waitFor(() => {
    window.dispatchEvent(new Event('focus'));
    expect(control).not.toBeInTheDocument();
  });
}

/** What has the focus, once the dialog has gone and something does. */
async function focused(): Promise<Element | null> {
  await waitFor(() => expect(screen.queryByRole('dialog')).toBeNull());
  await waitFor(() => expect(document.body).not.toHaveFocus());
  return document.activeElement;
}

afterEach(() => jest.restoreAllMocks());

describe('the focus after a dialog', () => {
  describe('on the fleet page', () => {
    async function openApproval() {
      const api = anApi();
      api.approvals = [anApproval('dev', 2)];
      renderWith(api, <FleetPage />, { search: 'throughline' });
      const opener = await button(
        'Approve or reject release 2 of shop for dev',
      );
      const title = await heading('Waiting for your approval');
      await userEvent.click(opener);
      return { api, opener, title, dialog: await screen.findByRole('dialog') };
    }

    it('goes to the heading after an approval, even if the browser draws before React does', async () => {
      const { title, dialog } = await openApproval();
      jest.spyOn(window, 'requestAnimationFrame').mockImplementation(draw => {
        void Promise.resolve(0).then(draw);
        return 0;
      });
      await press(dialog, 'Approve release 2');
      expect(await focused()).toBe(title);
    });

    it('goes back to the button on Cancel', async () => {
      const { opener, dialog } = await openApproval();
      await press(dialog, 'Cancel');
      expect(await focused()).toBe(opener);
    });

    it('goes to the heading on Cancel, if someone else has approved meanwhile', async () => {
      const { api, opener, title, dialog } = await openApproval();
      api.approvals = [];
      await awaitRemoval(opener);
      await press(dialog, 'Cancel');
      expect(await focused()).toBe(title);
    });
  });

  describe('in the tab', () => {
    it('goes to the stage on Cancel, if its button has gone meanwhile', async () => {
      const api = anApi();
      renderTab(api);
      const opener = await button('Abort dev');
      const title = await heading('dev');
      const dialog = await openDialog(opener);
      api.status.stages[0].rollout = aRollout('dev', 1);
      await awaitRemoval(opener);
      await press(dialog, 'Cancel');
      expect(await focused()).toBe(title);
    });

    it('goes to the stage after a change', async () => {
      renderTab(anApi());
      const title = await heading('dev');
      await press(await ask('dev', 'Pause'), 'Pause dev');
      expect(await focused()).toBe(title);
    });

    it("goes back to the menu's button from a dialog that the menu opened", async () => {
      renderTab(anApi());
      const menuButton = await button('Actions for dev');
      await press(await ask('dev', 'Events'), 'Close');
      expect(await focused()).toBe(menuButton);
    });

    it('goes to New release, if the release can no longer be rejected', async () => {
      const api = anApi();
      renderTab(api);
      const opener = await button('Reject or reinstate');
      const newRelease = await button('New release');
      const dialog = await openDialog(opener);
      api.status.release = { ...aRelease(2), cause: 'discovery' };
      await awaitRemoval(opener);
      await press(dialog, 'Cancel');
      expect(await focused()).toBe(newRelease);
    });

    it('goes to New release, and again when its result is dismissed', async () => {
      const api = anApi();
      api.status.source.location = 'url:https://git.example.com/shop';
      renderTab(api);
      const opener = await button('New release');
      await press(await openDialog(opener), 'Cut release');
      expect(await focused()).toBe(opener);
      await userEvent.click(await button('Dismiss'));
      expect(await focused()).toBe(opener);
    });
  });
});
