import type { ContainerLog } from '@throughline/backstage-plugin-common';

/** A dialog can stay open for hours, so what it keeps is bounded. */
const MOST_LINES = 2_000;
const MOST_ENDED = 5;
const GAP = { text: '… some lines were skipped …' };

/** All that has been read of one run of a container. */
export interface FollowedLog extends ContainerLog {
  /** The backend no longer lists it, as after its pod was deleted. */
  gone?: boolean;
}

export function keyOf({ pod, container, run }: ContainerLog): string {
  return `${pod} ${container} ${run}`;
}

/** Adds a reply to what was read before. The last lines of a deleted pod stay, since they may say why it went. */
export function appendLogs(
  before: FollowedLog[],
  reply: ContainerLog[],
): FollowedLog[] {
  const known = new Map(before.map(log => [keyOf(log), log]));
  const listed = reply.map(log => {
    const earlier = known.get(keyOf(log))?.lines ?? [];
    known.delete(keyOf(log));
    const gap = log.skipped && earlier.length > 0 ? [GAP] : [];
    return {
      ...log,
      lines: [...earlier, ...gap, ...log.lines].slice(-MOST_LINES),
    };
  });
  const ended = [...known.values()]
    .filter(({ lines }) => lines.length > 0)
    .slice(0, MOST_ENDED);
  return [...listed, ...ended.map(log => ({ ...log, gone: true }))];
}
