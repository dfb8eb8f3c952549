import { screen } from '@testing-library/react';
import {
  ANNOTATION_APP,
  ANNOTATION_WORKLOAD,
  type Release,
} from '@throughline/backstage-plugin-common';
import { FakeApi } from '../__testUtils__/FakeApi';
import { findRegion, findStage, renderTab } from '../__testUtils__/renderTab';
import {
  aRelease,
  aRollout,
  aSpan,
  aStage,
  OBSERVES,
} from '../__testUtils__/replies';

function discovered(): FakeApi {
  const workloads = ['api', 'web'].map(name => ({
    name,
    image: `${name}:1`,
    version: '1',
  }));
  const release: Release = {
    ...aRelease(3),
    cause: 'discovery',
    version: '2.1',
  };
  const api = new FakeApi([
    aStage('prod', {
      traits: OBSERVES,
      rollout: aRollout('prod', 3, { workloads }),
    }),
  ]);
  api.status = { ...api.status, entityRef: undefined, release };
  api.details['prod-3'] = {
    release,
    workloads: workloads.map(each => ({
      ...each,
      state: 'Succeeded',
      reason: 'Ready.',
      metadata: [],
      object: `Deployment/${each.name}`,
    })),
  };
  return api;
}

describe('a discovered app with no entity', () => {
  const annotations = {
    [ANNOTATION_APP]: 'shop',
    [ANNOTATION_WORKLOAD]: 'web',
  };

  it('shows a Component that points at it its own workload first', async () => {
    renderTab(discovered(), { annotations });
    expect(
      (await findStage('prod'))
        .getAllByRole('term')
        .map(term => term.textContent),
    ).toEqual(['web (this entity)', 'api']);
    expect(
      (await findRegion('Workloads in this release')).getAllByRole(
        'listitem',
      )[0],
    ).toHaveTextContent(/web 1 \(this entity\)Deployment\/web/);
  });

  it('says where its release came from, and finds no fault in having no source', async () => {
    renderTab(discovered(), { annotations });
    expect(
      (await findRegion('Release 3 in prod')).getByText('Discovered'),
    ).toBeVisible();
    expect(
      screen.getByText(/version 2\.1.*from what runs in the cluster/),
    ).toBeVisible();
    expect(screen.queryByRole('alert')).toBeNull();
  });

  it('names the release number that the same versions had upstream', async () => {
    const api = discovered();
    api.history = [aRollout('dev', 1)];
    api.spans['prod-3'] = [
      aSpan('root', {
        links: [{ kind: 'promotion', traceId: 'trace-of-dev-1', spanId: 's' }],
      }),
    ];
    renderTab(api, { annotations });
    expect(
      (await findRegion('Lineage')).getByText(/as release 1/),
    ).toBeVisible();
  });
});
