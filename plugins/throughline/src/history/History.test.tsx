import { screen, within } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import { FakeApi } from '../__testUtils__/FakeApi';
import { renderTab } from '../__testUtils__/renderTab';
import { aRelease, aRollout, aStage, at } from '../__testUtils__/replies';

function withReleases(count: number): FakeApi {
  const api = new FakeApi([aStage('dev')]);
  api.releases = Array.from({ length: count }, (_, n) => aRelease(count - n));
  return api;
}
const pick = async (id: number) =>
  userEvent.click(await screen.findByLabelText(`Compare release ${id}`));

describe('History', () => {
  it('draws one page of 1,000 releases, and compares two from different pages', async () => {
    renderTab(withReleases(1_000), { search: '?view=history' });
    await pick(1_000);
    expect(screen.getAllByLabelText(/^Compare release/)).toHaveLength(20);
    await userEvent.click(screen.getByText('Older'));
    await pick(975);
    const changes = await screen.findByLabelText('Changes');
    expect(changes).toHaveTextContent(
      /From release 975 to release 1000.*- shop\/api:1.975.0\+ shop\/api:1.1000.0/,
    );
  });

  it('searches from the first page, and says what can be searched for when nothing matches', async () => {
    const api = withReleases(30);
    renderTab(api, { search: '?view=history&page=11' });
    await screen.findByText('Page 2');
    await userEvent.type(screen.getByLabelText('Search releases'), 'abc');
    expect(
      await screen.findByText(/No release matches “abc”.*trace id/),
    ).toBeVisible();
    expect(api.sent('listReleases').at(-1)).toEqual({ q: 'abc', limit: 20 });
  });

  it('marks what runs as current, and keeps a rejection that was undone', async () => {
    const [good, bad] = [
      aRollout('dev', 1),
      aRollout('dev', 2, { state: 'Failed' }),
    ];
    const api = new FakeApi([
      aStage('dev', { rollout: bad, lastSucceeded: good }),
    ]);
    const by = 'user:default/ana';
    api.listReleases = async () => ({
      items: [
        {
          release: aRelease(2),
          rollouts: [{ ...bad, current: 'all' }],
          verdicts: [
            { kind: 'rejected', release: 2, by, time: at(1), reason: 'Slow' },
            {
              kind: 'reinstated',
              release: 2,
              by,
              time: at(2),
              reason: 'It was the network',
            },
          ],
        },
        { release: aRelease(1), rollouts: [good] },
      ],
    });
    renderTab(api, { search: '?view=history' });
    expect(
      await screen.findByLabelText('Rejections of release 2'),
    ).toHaveTextContent(
      /^Rejected by ana .*: SlowReinstated by ana .*: It was the network$/,
    );
    expect(
      screen.getByLabelText('Release 2 in dev: failed, current'),
    ).toBeVisible();
    expect(screen.getByLabelText('Release 1 in dev: succeeded')).toBeVisible();
  });

  it('shows a patch as text, whatever it holds', async () => {
    const api = withReleases(2);
    api.diff = {
      documents: [
        {
          kind: 'spec',
          name: 'api',
          change: 'changed',
          patch: '@@ -1 +1 @@\n-a: 1\n+a: <b>2</b>',
        },
      ],
    };
    renderTab(api, { search: '?view=history&compare=1&compare=2' });
    const changes = await screen.findByLabelText('Changes');
    expect(within(changes).getByText(/a: <b>2<\/b>/)).toBeVisible();
  });
});
