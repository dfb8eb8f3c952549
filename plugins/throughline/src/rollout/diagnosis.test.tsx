import userEvent from '@testing-library/user-event';
import type { Diagnosis } from '@throughline/backstage-plugin-common';
import { FakeApi } from '../__testUtils__/FakeApi';
import { findRegion, renderTab } from '../__testUtils__/renderTab';
import { aRelease, aRollout, aStage } from '../__testUtils__/replies';

const OUTPUT = { name: 'Output of the crashed container of api' };
const CRASH: Diagnosis = {
  pods: [
    {
      name: 'api-1',
      phase: 'Running',
      containers: [
        {
          name: 'api',
          ready: false,
          restarts: 3,
          state: 'CrashLoopBackOff',
          lastExit: '137 (OOMKilled)',
        },
        { name: 'proxy', ready: true, restarts: 0, state: 'Running' },
      ],
    },
    { name: 'api-2', phase: 'Pending', containers: [] },
  ],
  events: [
    {
      object: 'Pod/api-1',
      reason: 'BackOff',
      message: 'Restarting it',
      count: 4,
    },
  ],
  hasLogs: true,
};

function failedWith(diagnosis: Diagnosis): FakeApi {
  const api = new FakeApi([
    aStage('dev', { rollout: aRollout('dev', 2, { state: 'Failed' }) }),
  ]);
  api.details['dev-2'] = {
    workloads: [
      {
        ...aRelease(2).workloads[0],
        state: 'Failed',
        reason: 'it crashes',
        metadata: [],
        diagnosis,
      },
    ],
  };
  api.workloadLogs.api = { text: 'out of <b>memory</b>' };
  return api;
}

describe('a failed workload', () => {
  it('has its pods and warnings beside the cause', async () => {
    renderTab(failedWith(CRASH));
    const cause = await findRegion('Cause of failure');
    for (const name of [
      'api-1 api CrashLoopBackOff, not ready, 3 restarts, last exit 137 (OOMKilled)',
      'proxy Running, ready',
      'api-2 none started Pending',
      'Pod/api-1 BackOff Restarting it (4 times)',
    ])
      expect(cause.getByRole('row', { name })).toBeVisible();
  });

  it('has its last lines fetched only on demand', async () => {
    const api = failedWith(CRASH);
    renderTab(api);
    const cause = await findRegion('Cause of failure');
    expect(api.count('getWorkloadLogs')).toBe(0);

    await userEvent.click(cause.getByRole('button', OUTPUT));
    expect(await cause.findByRole('log')).toHaveTextContent(
      'out of <b>memory</b>',
    );
  });

  it('keeps its last lines from someone who may not read them', async () => {
    const api = failedWith(CRASH);
    renderTab(api, { denied: ['throughline.app.logs.read shop:dev'] });
    const cause = await findRegion('Cause of failure');

    await userEvent.click(cause.getByRole('button', OUTPUT));
    expect(await cause.findByText(/may not read the logs/)).toBeVisible();
    expect(api.count('getWorkloadLogs')).toBe(0);
  });

  it('offers no output where no container crashed', async () => {
    renderTab(failedWith({ ...CRASH, hasLogs: false }));
    expect(
      (await findRegion('Cause of failure')).queryByRole('button'),
    ).toBeNull();
  });
});
