import { ServiceUnavailableError } from '@backstage/errors';
import type {
  Problem,
  ReleaseRequest,
} from '@throughline/backstage-plugin-common';
import {
  subscriptionsOf,
  type Subscription,
} from '@throughline/backstage-plugin-spec';
import { ReleaseRefusal } from '../../engine/releases/ReleaseRefusal';
import type { Releases } from '../../engine/releases/Releases';
import { isSetback } from '../../engine/releases/setbacks';
import { isError } from '../../engine/rendering/stageProblems';
import { isWatched, type App } from '../../model/apps';
import {
  afterRelease,
  explainUnmatched,
  takeListing,
} from '../../model/following/choose';
import {
  describeAddress,
  describeRule,
  trackOf,
} from '../../model/following/describe';
import { Scale } from '../../model/following/Scale';
import type { Following, Track } from '../../model/following/types';
import type { ImageRegistries } from '../../registries/ImageRegistries';
import type { Listings } from '../../registries/Listings';
import { toProblem } from '../../registries/toProblem';
import { digest } from '../../runtime/digest';
import { choosePicks, type Watched } from './choosePicks';
import { readPast } from './readPast';
import { saveFollowing, type SaveServices } from './saveFollowing';

/** Tags that keep coming are released after this many times the settle time. */
const LONGEST_GATHERING = 5;

export interface LookServices extends SaveServices {
  releases: Pick<Releases, 'cutFromRegistry'>;
  imageRegistries: ImageRegistries;
  listings: Listings;
  settings: SaveServices['settings'] & { registries: { settleMs: number } };
}

export interface Outcome {
  /** How soon to look again, if the next poll is too late. */
  againInMs?: number;
  /** The branch follows something else than the last poll of the source saw. */
  isSourceStale?: boolean;
}

/** What was decided no longer holds. */
class Outdated extends Error {
  constructor(readonly outcome: Outcome) {
    super();
  }
}

/**
 * Lists what an app follows, and cuts a release of what is new. `since` is for `Listings`. What was seen is stored in the
 * release's transaction, and only over the revision that was read, so neither a kill nor a replica releases a tag twice.
 */
export async function lookAtApp(
  services: LookServices,
  name: string,
  since: number,
): Promise<Outcome> {
  const { store, imageRegistries, clock } = services;
  const app = await store.apps.find(name);
  const { subscriptions } = app?.source ?? {};
  if (!app || !isWatched(app) || !subscriptions) return {};
  const { state, revision } = await store.following.of(name);
  const all = await Promise.all(
    subscriptions.map(one => list(services, app, one, state, since)),
  );
  const save = async (next: Following, outcome: Outcome = {}) =>
    (await saveFollowing(services, app, { state, revision }, next))
      ? outcome
      : { againInMs: 0 };
  const tracksOf = (change = ({ track }: Watched): Track => track) =>
    Object.fromEntries(all.map(each => [each.name, change(each)]));
  const marks = (await store.marks.of(name)).filter(isSetback);
  const setbacks = marks.length > 0 ? digest(marks) : undefined;
  if (!all.some(each => hasNews(each, setbacks)))
    return save({ tracks: tracksOf() });

  const past = await readPast(store, name);
  for (const each of all) {
    each.history = past.historyOf(each.subscription);
    if (each.listed)
      each.track = { ...takeListing(each, past.newest), setbacks };
  }
  const { picks, request } = await choosePicks(imageRegistries, app, all, past);
  for (const each of all)
    each.track.reason = explainUnmatched(each, all) ?? each.track.reason;
  if (picks.size === 0) return save({ tracks: tracksOf() });
  const withPicks = (change: (each: Watched, picked: string) => Track) =>
    tracksOf(each => {
      const picked = picks.get(each.name);
      return picked === undefined ? each.track : change(each, picked);
    });
  const held = (why: string, problem?: Problem) =>
    withPicks(({ track }, picked) => ({
      ...track,
      reason: `${picked} ${why}`,
      problem,
    }));

  const now = clock.now();
  const gathering = gather(state, digest([...picks]), now);
  const { settleMs } = services.settings.registries;
  const dueAt = Math.min(
    gathering.changedAt + settleMs,
    gathering.since + settleMs * LONGEST_GATHERING,
  );
  if (picks.size < all.length && now < dueAt)
    return save(
      { tracks: held('waits a moment for tags that come with it'), gathering },
      { againInMs: dueAt - now },
    );

  try {
    const next = { tracks: withPicks(afterRelease), trouble: state?.trouble };
    const warnings = await release(
      services,
      app,
      request,
      past.newest,
      revision,
      next,
    );
    const warned = withWarnings(next, request, warnings);
    if (warned) await store.following.save(name, revision + 1, warned);
    return {};
  } catch (error) {
    if (error instanceof Outdated) return error.outcome;
    const { why, problem } = explainRefusal(error);
    return save({ tracks: held(why, problem), gathering });
  }
}

async function list(
  { listings }: LookServices,
  app: App,
  subscription: Subscription,
  state: Following | undefined,
  since: number,
): Promise<Watched> {
  const { name, rule } = subscription;
  const track = trackOf(state, subscription);
  const watched = (problem?: Problem, listed?: string[]): Watched => ({
    name,
    group: rule.group,
    subscription,
    scale: new Scale(rule),
    track: { ...track, problem },
    listed,
    history: [],
  });
  try {
    const listed = await listings.latest(app, subscription, since);
    if (listed.length > 0) return watched(undefined, listed);
    return watched({
      severity: 'error',
      message: `${name} cannot be followed: nothing in ${describeAddress(subscription)} matches ${describeRule(rule)}.`,
      fix: `Push a tag that does, or correct "follow".${rule.tag ? '' : ' A version needs all three numbers. A pattern is for the whole tag, and its first group is what is ordered.'}`,
    });
  } catch (error) {
    return watched(toProblem(`${name} cannot be followed`, error));
  }
}

/** Most listings are as the last was, and need no look at the app's releases, unless one has been rejected or rolled back since. */
function hasNews({ listed, track }: Watched, setbacks?: string): boolean {
  return (
    listed !== undefined &&
    (track.waiting.length > 0 ||
      track.setbacks !== setbacks ||
      listed[0] !== track.latest ||
      listed.some(one => !track.known?.includes(one)))
  );
}

function gather(
  state: Following | undefined,
  picks: string,
  now: number,
): NonNullable<Following['gathering']> {
  const before = state?.gathering;
  return before?.picks === picks
    ? before
    : { since: before?.since ?? now, picks, changedAt: now };
}

async function release(
  { releases }: LookServices,
  app: App,
  request: ReleaseRequest,
  newest: number,
  revision: number,
  next: Following,
): Promise<Problem[]> {
  const { warnings } = await releases.cutFromRegistry(
    app,
    request,
    async (store, locked, definition) => {
      if (
        digest(subscriptionsOf(definition)) !== digest(app.source.subscriptions)
      )
        throw new Outdated({ isSourceStale: true });
      const isCurrent =
        isWatched(locked) &&
        (await store.releases.nextId(app.name)) === newest + 1 &&
        (await store.following.save(app.name, revision, next));
      if (!isCurrent) throw new Outdated({ againInMs: 0 });
    },
  );
  return warnings;
}

/** Keeps what the release said of its new images, such as that their labels could not be read. Undefined if it said nothing. */
function withWarnings(
  { tracks, trouble }: Following,
  { images = {} }: ReleaseRequest,
  warnings: Problem[],
): Following | undefined {
  const warned = Object.entries(images).flatMap(([name, image]) => {
    const warning = warnings.find(({ message }) => message.includes(image));
    return warning ? [[name, { ...tracks[name], warning }] as const] : [];
  });
  return warned.length > 0
    ? { tracks: { ...tracks, ...Object.fromEntries(warned) }, trouble }
    : undefined;
}

function explainRefusal(error: unknown): { why: string; problem?: Problem } {
  const why = 'is not released yet';
  if (error instanceof ServiceUnavailableError)
    return {
      why,
      problem: {
        severity: 'warning',
        message: error.message,
        fix: 'It is tried again at each poll.',
      },
    };
  if (!(error instanceof ReleaseRefusal)) throw error;
  const { problems, awaited } = error.details;
  return awaited
    ? {
        why: `waits for a first version of ${[...awaited.workloads, ...awaited.artifacts].join(', ')}`,
      }
    : { why, problem: problems.find(isError) };
}
