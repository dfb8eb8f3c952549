import type { ReleaseRequest } from '@throughline/backstage-plugin-common';
import type { Subscription } from '@throughline/backstage-plugin-spec';
import type { App } from '../../model/apps';
import { pick, type Followed } from '../../model/following/choose';
import type { ImageRegistries } from '../../registries/ImageRegistries';
import { toProblem } from '../../registries/toProblem';
import type { Past } from './readPast';

export type Watched = Followed & { subscription: Subscription };

/** What to release, by name, and the request for it. It changes the tracks of the candidates that turn out to be unfit. */
export async function choosePicks(
  registries: ImageRegistries,
  app: App,
  all: Watched[],
  past: Past,
): Promise<{ picks: Map<string, string>; request: ReleaseRequest }> {
  const images = new Map<string, string | undefined>();
  for (;;) {
    const picks = pick(all);
    const picked = all.flatMap(watched => {
      const candidate = picks.get(watched.name);
      if (candidate === undefined) return [];
      return { watched, candidate, key: `${watched.name} ${candidate}` };
    });
    const ofKind = (kind: Subscription['kind']) =>
      picked.filter(({ watched }) => watched.subscription.kind === kind);
    const unexamined = ofKind('image').filter(({ key }) => !images.has(key));
    if (unexamined.length === 0)
      return {
        picks,
        request: {
          images: Object.fromEntries(
            ofKind('image').map(({ watched, key }) => [
              watched.name,
              images.get(key) ?? '',
            ]),
          ),
          artifacts: Object.fromEntries(
            ofKind('chart').map(one => [one.watched.name, one.candidate]),
          ),
        },
      };
    await Promise.all(
      unexamined.map(async ({ watched, candidate, key }) =>
        images.set(
          key,
          await examine(registries, app, watched, candidate, past),
        ),
      ),
    );
  }
}

/** The image to release, or undefined if the candidate is out of this pick. */
async function examine(
  registries: ImageRegistries,
  app: App,
  watched: Watched,
  candidate: string,
  past: Past,
): Promise<string | undefined> {
  const { name, subscription, track } = watched;
  const { address, rule } = subscription;
  try {
    const digest = rule.tag
      ? candidate
      : await registries.open(app, address).digest(candidate);
    // A digest in a request is always deployed, so whether to pin a version is left to the release.
    if (digest && !past.isBad(digest))
      return rule.tag
        ? `${address}:${rule.tag}@${digest}`
        : `${address}:${candidate}`;
    watched.track = {
      ...track,
      waiting: track.waiting.filter(one => one !== candidate),
      // Forgotten, it counts as new when its push has ended.
      known: track.known?.filter(one => digest || one !== candidate),
      reason: digest
        ? `${candidate} is the same image as one that was rejected or rolled back`
        : `${candidate} is listed, but has no image`,
    };
  } catch (error) {
    watched.listed = undefined;
    watched.track = {
      ...track,
      problem: toProblem(`${name} cannot be followed`, error),
    };
  }
  return undefined;
}
