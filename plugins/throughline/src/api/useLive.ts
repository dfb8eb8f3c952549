import { useApiHolder } from '@backstage/frontend-plugin-api';
import { signalApiRef } from '@backstage/plugin-signals-react';
import { useEffect, useLayoutEffect, useReducer, useRef } from 'react';
import useSWR, { useSWRConfig } from 'swr';
import { ChangeFeed } from './ChangeFeed';
import { toFailure, type Failure } from './failure';

/** With no signals: how often to ask. */
const POLL_MS = { moving: 1_000, quiet: 3_000, slow: 30_000, final: 0 };
const DEADLINE_MS = 15_000;

/** How soon a reply may be out of date. A final one never is; a slow one is costly, and need not be fresh. */
export type Pace = keyof typeof POLL_MS;

interface Reading<T> {
  data?: T;
  /** Why the last attempt failed. Any data beside it is from before. */
  failure?: Failure;
}

export interface Live<T> extends Reading<T> {
  refresh(): void;
}

/**
 * Loads something, and again when the backend signals a change. It polls only while no signals arrive or the last
 * attempt failed, and asks nothing while the browser tab is hidden.
 */
export function useLive<T>(
  name: readonly (string | number | boolean | undefined)[],
  load: (signal: AbortSignal) => Promise<T>,
  paceOf: (data: T) => Pace,
): Live<T> {
  const key = JSON.stringify(['throughline', ...name]);
  const { cache, mutate: invalidate } = useSWRConfig();
  const last = (): Reading<T> | undefined => cache.get(key)?.data;

  // SWR stops polling after a throw and backs off for minutes, so a failure is returned instead.
  const read = async (): Promise<Reading<T>> => {
    try {
      return { data: await load(AbortSignal.timeout(DEADLINE_MS)) };
    } catch (error) {
      const failure = toFailure(error);
      const outOfReach = failure.status === 403 || failure.status === 404;
      return { failure, data: outOfReach ? undefined : last()?.data };
    }
  };

  const signals = useApiHolder().get(signalApiRef);
  const feed = signals && ChangeFeed.of(signals);
  const { data, failure } = last() ?? {};
  const pace = data === undefined || failure ? 'quiet' : paceOf(data);
  // Before SWR's own effect, which would join an earlier reader's request, and so miss what has changed since it began.
  useLayoutEffect(() => void invalidate(key), [invalidate, key]);
  const { data: reading, mutate } = useSWR(key, read, {
    // A number, because SWR restarts its timer whenever it is handed a new function.
    refreshInterval: feed?.connected && !failure ? 0 : POLL_MS[pace],
    dedupingInterval: 250,
    keepPreviousData: true,
    revalidateOnFocus: pace !== 'final',
    focusThrottleInterval: 0,
    // A portal on loopback answers with no network.
    refreshWhenOffline: true,
  });
  useChanges(feed, pace, mutate);
  return { ...reading, refresh: () => void mutate() };
}

/** One request at a time, with a pause after each, so that a busy fleet cannot make a page flood the backend. */
function useChanges(
  feed: ChangeFeed | undefined,
  pace: Pace,
  reload: () => Promise<unknown>,
): void {
  const [, rerender] = useReducer((count: number) => count + 1, 0);
  const latest = useRef({ pace, reload });
  latest.current = { pace, reload };

  useEffect(() => {
    let busy = false;
    let changedWhileBusy = false;
    let pause: ReturnType<typeof setTimeout> | undefined;
    let stopped = false;
    const changed = async () => {
      // Coming back to the tab loads it anyway.
      if (
        stopped ||
        latest.current.pace === 'final' ||
        document.visibilityState === 'hidden'
      )
        return;
      changedWhileBusy = busy;
      if (busy) return;
      busy = true;
      const started = Date.now();
      await latest.current.reload();
      pause = setTimeout(
        () => {
          busy = false;
          if (changedWhileBusy) void changed();
        },
        latest.current.pace === 'slow' ? POLL_MS.slow : Date.now() - started,
      );
    };
    const stop = feed?.listen({
      changed: () => void changed(),
      connectionChanged: rerender,
    });
    return () => {
      stopped = true;
      clearTimeout(pause);
      stop?.();
    };
  }, [feed]);
}
