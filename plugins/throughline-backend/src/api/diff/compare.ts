import type {
  DocumentChange,
  MetadataEntry,
  ReleaseDiff,
  ValueChange,
} from '@throughline/backstage-plugin-common';
import { recordedImagesOf } from '../../engine/releases/images/namedImages';
import { WHOLE } from '../../model/releases/containers';
import { inStage } from '../../model/releases/inStage';
import { pinnerOf } from '../../model/releases/pins';
import { removalsBetween } from '../../model/releases/removals';
import type { Release } from '../../model/releases/types';
import { mergeMetadata } from '../../model/rollouts/metadata';
import { documentsOf, type Side } from './documentsOf';
import { fileChange } from './fileChanges';
import { hideEnv } from './hideEnv';
import { objectChanges, sourceChanges } from './manifestChanges';
import { patchOf } from './patchOf';

type Values = Array<[name: string, value: string | undefined]>;

/** What differs, with what is removed first. With nothing before, everything is added. */
export function compare(
  from: Side | undefined,
  to: Side,
  { showEnv }: { showEnv: boolean },
): ReleaseDiff {
  const removals =
    from &&
    from.release.cause !== 'discovery' &&
    to.release.cause !== 'discovery'
      ? removalsBetween(
          to.release.app,
          from.release.snapshot.definition,
          to.release.snapshot.definition,
          to.place?.stage,
        )
      : [];
  const changesIn = (valuesOf: (side: Side) => Values) =>
    valueChanges(from ? valuesOf(from) : [], valuesOf(to));
  const overridden = new Set(
    [from, to].flatMap(side => (side ? overridesOf(side) : [])),
  );
  return {
    stage: to.place?.stage,
    from: from?.release.id,
    to: to.release.id,
    removals: removals.length > 0 ? removals : undefined,
    envHidden: !showEnv || undefined,
    commit: changesIn(({ release }) => [
      ['commit', release.snapshot.commit],
    ]).at(0),
    images: withRepinned(changesIn(imagesOf), from, to).map(change => ({
      ...change,
      byHand:
        from?.departures?.get(change.name)?.handSetImage !== undefined ||
        undefined,
    })),
    artifacts: changesIn(({ release }) =>
      Object.entries(release.snapshot.artifacts),
    ),
    metadata: changesIn(side => metadataOf(side, overridden)),
    documents: documentChanges(from, to, showEnv).sort(
      (a, b) => Number(b.change === 'removed') - Number(a.change === 'removed'),
    ),
  };
}

const namesIn = (...maps: Array<Map<string, unknown> | undefined>) =>
  [...new Set(maps.flatMap(map => [...(map?.keys() ?? [])]))].sort();

function valueChanges(from: Values, to: Values): ValueChange[] {
  const [before, after] = [new Map(from), new Map(to)];
  return namesIn(before, after)
    .map(name => ({ name, from: before.get(name), to: after.get(name) }))
    .filter(change => change.from !== change.to);
}

/** Adds the tags that both releases have, under different digests. A sidecar's or a task's would show nowhere else. */
function withRepinned(
  changes: ValueChange[],
  from: Side | undefined,
  to: Side,
): ValueChange[] {
  if (!from || ![from, to].some(({ release }) => release.snapshot.images))
    return changes;
  const before = from.release.snapshot;
  const [was, is] = [before, to.release.snapshot].map(pinnerOf);
  const had = new Set(recordedImagesOf(before).map(({ image }) => image));
  const repinned = recordedImagesOf(to.release.snapshot)
    .filter(({ image }) => had.has(image) && was(image) !== is(image))
    .map(({ image }) => ({ name: image, from: was(image), to: is(image) }))
    .filter(one => !changes.some(change => change.to === one.to));
  return [...changes, ...repinned];
}

function imagesOf({ release, place, departures }: Side): Values {
  const versionsOf = ({ snapshot }: Release) =>
    (place ? inStage(snapshot, place.stage) : snapshot).workloads;
  const imageIn = (some: Release | undefined, workload: string) =>
    some && versionsOf(some).find(({ name }) => name === workload)?.image;
  return [
    ...versionsOf(release).flatMap(({ name, image, supplied = {} }): Values => [
      [name, image],
      ...Object.entries(supplied)
        .filter(([container, own]) => container !== WHOLE && own !== image)
        .map(([container, own]): Values[number] => [
          `${name}/${container}`,
          own,
        ]),
    ]),
    ...[...(departures ?? [])].map(([name, departure]): Values[number] => [
      name,
      departure.handSetImage ?? imageIn(departure.release, name),
    ]),
  ];
}

function merged({ release, place }: Side, workload?: string): MetadataEntry[] {
  return mergeMetadata(
    release.snapshot,
    place?.target ?? { metadata: {} },
    workload,
  );
}

/** The keys that a workload sets for itself. */
function overridesOf(side: Side): string[] {
  return side.release.snapshot.workloads.flatMap(({ name }) =>
    merged(side, name)
      .filter(entry => entry.from === 'workload')
      .map(({ key }) => `${key} (${name})`),
  );
}

/** A workload that stops setting a key falls back to the app's value, so both sides answer for each override. */
function metadataOf(side: Side, overridden: Set<string>): Values {
  const values: Values = merged(side).map(({ key, value }) => [key, value]);
  for (const { name } of side.release.snapshot.workloads) {
    for (const { key, value } of merged(side, name)) {
      if (overridden.has(`${key} (${name})`))
        values.push([`${key} (${name})`, value]);
    }
  }
  return values;
}

function documentChanges(
  from: Side | undefined,
  to: Side,
  showEnv: boolean,
): DocumentChange[] {
  const [before, after] = [from && documentsOf(from), documentsOf(to)];
  const files = namesIn(before?.file, after.file).flatMap(
    name =>
      fileChange(
        name,
        [before?.file.get(name), after.file.get(name)],
        showEnv,
      ) ?? [],
  );
  const changesIn = (kind: Exclude<DocumentChange['kind'], 'file'>) =>
    namesIn(before?.[kind], after[kind]).flatMap(name => {
      const [old, now] = [before?.[kind].get(name), after[kind].get(name)];
      const patch = showEnv
        ? patchOf(old, now)
        : patchOf(old && hideEnv(old), now && hideEnv(now, old));
      const change = old ? 'changed' : 'added';
      return patch
        ? [{ kind, name, change: now ? change : 'removed', patch } as const]
        : [];
    });
  return [
    ...sourceChanges(from, to),
    ...changesIn('spec'),
    ...files,
    ...(['context', 'check', 'object'] as const).flatMap(changesIn),
    ...objectChanges(from?.rendered ?? [], to.rendered ?? [], showEnv),
  ];
}
