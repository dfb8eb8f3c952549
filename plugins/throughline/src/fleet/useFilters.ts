import { useAppSearchParams } from '@backstage/frontend-plugin-api';
import type { FleetState } from '@throughline/backstage-plugin-common';

export const SHOWN: Record<FleetState | 'no-entity', string> = {
  failed: 'Failed',
  degraded: 'Degraded',
  unreachable: 'Unreachable',
  rejected: 'Rejected',
  rolling: 'Rolling out',
  waiting: 'Waiting',
  paused: 'Paused',
  'left-behind': 'Left behind',
  settled: 'Settled',
  'no-entity': 'No entity',
};

/** The API refuses a longer search. */
export const MAX_SEARCH = 200;
export const MAX_SOUGHT = 1_000;

/** Beside the list of apps. */
const VIEWS = ['commits', 'dora'] as const;

export interface Filters {
  owner?: string;
  q?: string;
  show?: keyof typeof SHOWN;
  /** The cursor of each page so far, which gives the way back. */
  after: string[];
  view?: (typeof VIEWS)[number];
  /** The commit or pull request that is sought. */
  commit?: string;
  /** Of the DORA view. */
  stage?: string;
}

export type ChangeFilters = (change: Partial<Filters>) => void;

export function toShown(value: unknown): Filters['show'] {
  return (Object.keys(SHOWN) as (keyof typeof SHOWN)[]).find(
    key => key === value,
  );
}

export function toView(value: unknown): Filters['view'] {
  return VIEWS.find(view => view === value);
}

/** What the page shows, kept in the URL. A change goes back to the first page, unless it names one. */
export function useFilters(): [Filters, ChangeFilters] {
  const [search, setSearch] = useAppSearchParams();
  const filters: Filters = {
    owner: search.get('owner') || undefined,
    q: search.get('q')?.slice(0, MAX_SEARCH) || undefined,
    show: toShown(search.get('show')),
    after: search.getAll('after'),
    view: toView(search.get('view')),
    commit: search.get('commit')?.slice(0, MAX_SOUGHT) || undefined,
    stage: search.get('stage') || undefined,
  };
  const changeFilters: ChangeFilters = change => {
    const next = new URLSearchParams();
    for (const [key, values] of Object.entries({
      ...filters,
      after: [],
      ...change,
    }))
      for (const value of [values].flat()) if (value) next.append(key, value);
    // Back should not retrace what was typed.
    setSearch(next, {
      replace: ['q', 'commit'].includes(Object.keys(change).join()),
    });
  };
  return [filters, changeFilters];
}
