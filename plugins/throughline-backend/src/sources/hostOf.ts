import type { AppEntity } from '../model/apps';

/** The host that a read of the entity's source waits for. Empty if there is none. */
export function hostOf({ source, location }: AppEntity): string {
  if (source === undefined) return '';
  return /https?:\/\/([^/]+)/.exec(`${source} ${location}`)?.[1] ?? '';
}
