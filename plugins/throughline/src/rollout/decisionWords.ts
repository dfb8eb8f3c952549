import type { Decision, WaitKind } from '@throughline/backstage-plugin-common';

/** `tag` marks a rollout that is out of the ordinary; `verb` goes before "by …". */
export const DECISIONS: Record<
  Decision['kind'],
  { verb: string; tag?: string }
> = {
  automatic: { verb: 'Promoted' },
  manual: { verb: 'Promoted' },
  retry: { verb: 'Retried', tag: 'Retry' },
  redeploy: { verb: 'Redeployed', tag: 'Redeploy' },
  rollback: { verb: 'Rolled back', tag: 'Rollback' },
  bypass: { verb: 'Hotfixed', tag: 'Hotfix' },
};

/** A redeploy that replaces the pods. */
export const RESTART = { verb: 'Restarted', tag: 'Restart' };

export const WAITS: Record<WaitKind, string> = {
  upstream: 'earlier stages',
  request: 'promotion',
  soak: 'soak',
  approval: 'approval',
  window: 'window',
  freeze: 'freeze',
  removal: 'confirmation of a removal',
};
