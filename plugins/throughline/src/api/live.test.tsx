import type { SignalApi } from '@backstage/plugin-signals-react';
import { act, fireEvent, screen } from '@testing-library/react';
import type { RolloutState } from '@throughline/backstage-plugin-common';
import { useReducer } from 'react';
import { FakeApi } from '../__testUtils__/FakeApi';
import {
  findRegion,
  findStage,
  renderTab,
  renderWith,
} from '../__testUtils__/renderTab';
import { aRollout, aStage } from '../__testUtils__/replies';
import { DeploymentsTab } from '../tab/DeploymentsTab';

async function openWith(
  state: RolloutState,
  signals?: SignalApi,
): Promise<FakeApi> {
  const api = new FakeApi([
    aStage('dev', { rollout: aRollout('dev', 1, { state }) }),
  ]);
  renderTab(api, { signals });
  await findRegion('Release 1 in dev');
  api.calls.length = 0;
  return api;
}

/** In small steps, so that React renders between polls as it would in a browser. */
async function pass(seconds: number): Promise<void> {
  for (let step = 0; step < seconds * 4; step++) {
    await act(() => jest.advanceTimersByTimeAsync(250));
  }
}

beforeEach(() => jest.useFakeTimers());
afterEach(() => {
  jest.useRealTimers();
  jest.restoreAllMocks();
});

describe('with signals', () => {
  const listeners = new Set<(message: any) => void>();
  const signals: SignalApi = {
    subscribe(_channel, listener) {
      listeners.add(listener);
      return { unsubscribe: () => void listeners.delete(listener) };
    },
  };
  const send = (count: number) =>
    act(async () =>
      listeners.forEach(listener => listener({ process: 'a', count })),
    );

  it('asks only when something has changed, and once more for a whole burst', async () => {
    const api = await openWith('Running', signals);
    await send(1);
    for (let repeat = 0; repeat < 4; repeat++) {
      await pass(5);
      await send(1);
    }
    expect(api.count('getStatus')).toBe(1);

    for (const count of [2, 3, 4, 5]) await send(count);
    await pass(1);
    expect(api.count('getStatus')).toBe(3);
  });

  it('shows a change that came while an answer was on its way to a page that has since been mounted anew', async () => {
    const api = new FakeApi([aStage('dev', { rollout: aRollout('dev', 1) })]);
    function Remountable() {
      const [key, remount] = useReducer((count: number) => count + 1, 0);
      return (
        <>
          <button onClick={remount}>Change the theme</button>
          <DeploymentsTab key={key} />
        </>
      );
    }
    renderWith(api, <Remountable />, { signals });
    await findRegion('Release 1 in dev');

    const before = await api.getStatus();
    let answer = () => {};
    jest
      .spyOn(api, 'getStatus')
      .mockReturnValueOnce(
        new Promise(resolve => (answer = () => resolve(before))),
      );
    await send(100);
    api.status.stages[0].rollout = aRollout('dev', 2);
    await send(101);
    fireEvent.click(screen.getByText('Change the theme'));
    await pass(1);
    answer();
    await pass(1);
    expect(
      (await findStage('dev')).getByRole('link', { name: 'Release 2 in dev' }),
    ).toBeVisible();
  });

  it('polls while they stay away, and catches up when they are back', async () => {
    const api = await openWith('Succeeded', signals);
    await pass(20);
    const polled = api.count('getStatus');
    expect(polled).toBeGreaterThan(0);

    await send(7);
    await pass(10);
    expect(api.count('getStatus')).toBe(polled + 1);
  });
});

describe('with no signals', () => {
  it('asks every second while a rollout is unfinished', async () => {
    const api = await openWith('Running');
    await pass(6);
    expect([api.count('getStatus'), api.count('getRollout')]).toEqual([6, 6]);
  });

  it('asks every three seconds otherwise, and not again for a finished rollout', async () => {
    const api = await openWith('Succeeded');
    await pass(6);
    expect(api.calls.sort()).toEqual(['getStatus', 'getStatus']);
  });

  it('keeps asking at that pace through a long outage', async () => {
    const api = await openWith('Succeeded');
    api.errors.getStatus = new TypeError('Failed to fetch');
    await pass(30);
    expect(api.count('getStatus')).toBe(10);
  });

  it('asks nothing while the browser tab is hidden', async () => {
    const api = await openWith('Running');
    const visibility = jest
      .spyOn(document, 'visibilityState', 'get')
      .mockReturnValue('hidden');
    await pass(6);
    expect(api.calls).toEqual([]);

    visibility.mockReturnValue('visible');
    await pass(1);
    expect(api.count('getStatus')).toBe(1);
  });
});
