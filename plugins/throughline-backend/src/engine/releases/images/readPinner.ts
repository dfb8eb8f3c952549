import type {
  Problem,
  ReleaseRequest,
} from '@throughline/backstage-plugin-common';
import type { Store } from '../../../database/Store';
import type { App } from '../../../model/apps';
import { lacksDigestKey } from '../../../model/releases/pins';
import type { Snapshot, WorkloadVersion } from '../../../model/releases/types';
import { sourceRepoOf } from '../../../sources/sourceRepoOf';
import type { Heritage } from '../composeSnapshot';
import { EarlierReleases } from '../EarlierReleases';
import {
  asRehearsed,
  type RehearsedManifests,
} from '../manifests/rehearseManifests';
import type { ReleasesServices } from '../ReleasesServices';
import { isSetback } from '../setbacks';
import { acceptProvenance } from './acceptProvenance';
import type { Inquiry } from './Inquiry';
import { Pinning, type PinFaults } from './Pinning';

export interface Pinned extends PinFaults {
  snapshot: Snapshot;
  warnings: Problem[];
}

/** Both are pure, and note their questions with the inquiry. */
export interface Pinner {
  /** As far as the Manifests need it to be rendered. */
  given(composed: Snapshot): Pinned;
  /** Throws `ImagesChanged` if the rehearsal was of other images. */
  whole(composed: Snapshot, rehearsed: RehearsedManifests | undefined): Pinned;
}

const SOUND = { problems: [], unpushed: [], isOutage: false, warnings: [] };

const NO_PINS: Pinner = {
  given: snapshot => ({ ...SOUND, snapshot }),
  whole: (snapshot, rehearsed) => ({
    ...SOUND,
    snapshot: asRehearsed(snapshot, rehearsed),
  }),
};

export async function readPinner(
  services: ReleasesServices,
  store: Store,
  app: App,
  {
    request,
    heritage,
    inquiry,
  }: { request: ReleaseRequest; heritage: Heritage; inquiry: Inquiry },
): Promise<Pinner> {
  // Pins outlast their registry's listing: to drop them would restart pods.
  if (!services.imageRegistries.isAnyListed && !heritage.hasPins)
    return NO_PINS;
  const earlier = await readEarlier(store, app.name);

  function withProvenance(
    version: WorkloadVersion,
    { definition }: Snapshot,
    warnings: Problem[],
  ): WorkloadVersion {
    const { name, image } = version;
    const stated = new Map(Object.entries(request.originCommits ?? {}));
    const commit = stated.get(name);
    const before = heritage.workloads.get(name)?.value;
    if (before?.image === image)
      return {
        ...version,
        origin: before.origin,
        commit: commit ?? before.commit,
        request: version.request ?? before.request,
      };
    const { origin } = definition.workloads.find(w => w.name === name) ?? {};
    const mayAsk = ['listed', 'off'].includes(inquiry.standingOf(image));
    const answer =
      mayAsk && !(origin && commit) ? inquiry.provenanceOf(image) : undefined;
    if (answer?.problem)
      warnings.push({ ...answer.problem, severity: 'warning' });
    const accepted =
      answer?.value?.source &&
      acceptProvenance(answer.value, {
        origin,
        commit,
        sourceRepo: sourceRepoOf(app.entity, services),
        allowedSources: services.settings.allowedSources,
      });
    return accepted ? { ...version, ...accepted } : version;
  }

  const start = (composed: Snapshot) => {
    const { context, workloads } = composed.definition;
    const stages =
      services.pipelines.stagesOf(context.pipeline, app.name) ?? [];
    // Where others render the chart, its containers cannot be given the digest afterwards.
    const setsValues = stages.some(
      ({ traits }) => traits.promotable && !traits.rendersSpecs,
    );
    const tagOnly = workloads
      .filter(each => setsValues && !each.manifests && lacksDigestKey(each))
      .map(({ name }) => name);
    const pinning = new Pinning(inquiry, request, earlier, new Set(tagOnly));
    return { pinning, stages, given: pinning.pinGiven(composed) };
  };
  return {
    given(composed) {
      const { pinning, given } = start(composed);
      return { ...pinning.faults, snapshot: given, warnings: [] };
    },
    whole(composed, rehearsed) {
      const { pinning, stages, given } = start(composed);
      const isSound = () =>
        pinning.faults.problems.length === 0 && !inquiry.hasQuestions;
      // Manifests are not rendered with an image that has no digest yet.
      if (composed.definition.manifests && !isSound())
        return { ...pinning.faults, snapshot: given, warnings: [] };
      const snapshot = pinning.pinRest(
        asRehearsed(given, rehearsed),
        stages.map(({ name }) => name),
        rehearsed?.images,
      );
      const warnings: Problem[] = [];
      const workloads = isSound()
        ? snapshot.workloads.map(one => withProvenance(one, snapshot, warnings))
        : snapshot.workloads;
      return {
        ...pinning.faults,
        snapshot: { ...snapshot, workloads },
        warnings,
      };
    },
  };
}

/** The newest releases, back to one that was neither rejected nor rolled back. That comes last, so that a bad digest does not carry over. */
async function readEarlier(store: Store, app: string): Promise<Snapshot[]> {
  const marks = await store.marks.of(app);
  const bad = new Set(marks.filter(isSetback).map(({ release }) => release));
  const snapshots: Snapshot[] = [];
  await new EarlierReleases(store, app).find(({ id, snapshot }) => {
    snapshots.push(snapshot);
    return !bad.has(id);
  });
  return snapshots;
}
