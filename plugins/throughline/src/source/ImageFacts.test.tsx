import { screen } from '@testing-library/react';
import { FakeApi } from '../__testUtils__/FakeApi';
import { renderTab } from '../__testUtils__/renderTab';
import { aRelease, aStage } from '../__testUtils__/replies';

it('shows the images that are not pinned, what is followed, and why that is stuck', async () => {
  const api = new FakeApi([aStage('dev')]);
  api.status.release = {
    ...aRelease(1),
    cause: 'registry',
    images: [
      { image: 'r.io/api:1', digest: 'sha256:1' },
      { image: 'busybox:1', unpinned: 'its registry is not listed' },
    ],
  };
  api.status.follows = [
    {
      kind: 'image',
      name: 'api',
      address: 'r.io/api',
      rule: 'semver ^1',
      latest: '1.2.0',
      problem: { severity: 'error', message: 'It answered 401.', fix: 'Ask.' },
    },
    {
      kind: 'image',
      name: 'web',
      address: 'r.io/web',
      rule: 'tag stable',
      latest: `sha256:${'ab'.repeat(32)}`,
      problem: { severity: 'error', message: 'It answered 401.', fix: 'Ask.' },
    },
  ];
  renderTab(api);

  expect((await screen.findByText('Images')).nextSibling).toHaveTextContent(
    'Not pinned: 1 of 2busybox:1, because its registry is not listed.',
  );
  expect(screen.getByText('api follows').nextSibling).toHaveTextContent(
    'r.io/api (semver ^1): the latest is 1.2.0',
  );
  expect(screen.getByText('web follows').nextSibling).toHaveTextContent(
    /the latest is sha256:(ab){6}$/,
  );
  expect(screen.getAllByText('It answered 401.')).toHaveLength(1);
  expect(screen.getByText('It answered 401.')).toBeVisible();
});
