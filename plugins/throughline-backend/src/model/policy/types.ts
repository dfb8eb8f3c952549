import type { ResolvedCanary } from '../canary/types';

export const DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;

/** Among a stage's approving groups, it stands for the app's owner. */
export const OWNER = '{{ owner }}';

export interface Window {
  days: Array<(typeof DAYS)[number]>;
  /** Such as "09:00", in the time zone. */
  from: string;
  until: string;
  timeZone: string;
}

export interface Freeze {
  from: number;
  until: number;
  timeZone: string;
  reason?: string;
}

export interface Policy {
  /** 0 for none. */
  soakMs: number;
  approvals?: { groups: string[]; count: number; excludeAuthors?: boolean };
  /** With none, it is always open. */
  windows: Window[];
  freezes: Freeze[];
  autoRollback: boolean;
  /** Every release must go through it. */
  canary?: ResolvedCanary;
}

export function isEmpty({
  soakMs,
  approvals: needed,
  windows,
  freezes,
  autoRollback,
  canary,
}: Policy): boolean {
  return (
    soakMs === 0 &&
    !needed &&
    windows.length + freezes.length === 0 &&
    !autoRollback &&
    !canary
  );
}
