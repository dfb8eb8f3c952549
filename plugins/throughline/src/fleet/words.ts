import type { WaitKind } from '@throughline/backstage-plugin-common';

const AWAITED: Record<WaitKind, string> = {
  upstream: 'an earlier stage',
  request: 'promotion',
  soak: 'its soak time',
  approval: 'approval',
  window: 'a promotion window',
  freeze: 'a freeze to end',
  removal: 'a removal to be confirmed',
};

export function formatWaiting(release: number, kinds: WaitKind[]): string {
  const awaited = [...new Set(kinds)].map(kind => AWAITED[kind]);
  return awaited.length === 0
    ? `Release ${release} is next to roll out`
    : `Release ${release} waits for ${new Intl.ListFormat('en').format(awaited)}`;
}

export function formatCount(count: number): string {
  return count.toLocaleString('en');
}
