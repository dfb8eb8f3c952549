import type {
  AppDefinition,
  WorkloadDefinition,
} from '@throughline/backstage-plugin-spec';
import type { Store } from '../../database/Store';
import type { Stage } from '../../model/pipelines';
import {
  imageOfContainer,
  mainContainerOf,
  type Container,
} from '../../model/releases/containers';
import { isPinOf } from '../../model/releases/pins';
import type { Release, WorkloadVersion } from '../../model/releases/types';
import type { Inherited } from './choice';
import type { Heritage } from './composeSnapshot';
import { EarlierReleases } from './EarlierReleases';
import { namedInFiles } from './manifests/chooseImages';
import {
  artifactKey,
  describeSetback,
  hasSucceeded,
  imageKey,
  isSetback,
  readSetbacks,
  versionsOf,
  type Setback,
} from './setbacks';

type Order = Pick<Stage, 'name' | 'after'>;

/** What a new release takes over from earlier ones: the images and artifact versions that nobody names again. */
export async function readHeritage(
  store: Store,
  app: string,
  definition: AppDefinition,
  stages: Order[],
): Promise<Heritage> {
  const earlier = new EarlierReleases(store, app);
  const previous = await earlier.find(() => true);
  const heritage: Heritage = { workloads: new Map(), artifacts: new Map() };
  if (!previous) return heritage;
  if (previous.snapshot.images) heritage.hasPins = true;

  const workloads = [];
  for (const workload of definition.workloads) {
    const release = await earlier.find(each => !!ancestorIn(each, workload));
    const ancestor = release && ancestorIn(release, workload);
    if (release && ancestor) workloads.push({ workload, release, ancestor });
  }
  const artifacts = new Map<string, Release>();
  const wasDeclared = new Set(
    previous.snapshot.definition.artifacts?.map(({ name }) => name),
  );
  // One that no Artifact declares is only recorded. It stays, unless it was declared and is no longer.
  for (const name of Object.keys(previous.snapshot.artifacts))
    if (!wasDeclared.has(name)) artifacts.set(name, previous);
  for (const { name } of definition.artifacts ?? []) {
    const release = await earlier.find(({ snapshot }) =>
      Object.hasOwn(snapshot.artifacts, name),
    );
    if (release) artifacts.set(name, release);
  }

  const marks = await store.marks.of(app);
  const bad = new Set(marks.filter(isSetback).map(({ release }) => release));
  const oldest = Math.min(
    ...[...workloads.map(({ release }) => release), ...artifacts.values()].map(
      ({ createdAt }) => createdAt,
    ),
  );
  const isAnyNew = marks.some(mark => isSetback(mark) && mark.time >= oldest);
  const setbacks = isAnyNew ? await readSetbacks(store, app, marks, 0) : [];

  async function inherit<T>(
    from: Release,
    key: string,
    inFile: string | undefined,
    valueIn: (release: Release) => T | undefined,
  ): Promise<Inherited<T>> {
    const against = ({ snapshot }: Release): Setback[] => {
      const version = versionsOf(snapshot).get(key);
      return setbacks.filter(({ suspects }) => suspects.get(key) === version);
    };
    // A release that has a bad version, and was cut after the setback, has it because someone named it.
    const charges = against(from).filter(({ time }) => time >= from.createdAt);
    if (charges.length === 0) return { inFile, value: valueIn(from) };
    const withheld = {
      version: versionsOf(from.snapshot).get(key) ?? '',
      why: describeSetback(charges[0]),
    };
    // Dev may have been rolled back only to try something. To take the image back then would downgrade prod.
    const runsIn = charges.some(({ kind }) => kind === 'rejected')
      ? undefined
      : await laterStageRunning(store, app, stages, charges, key);
    if (runsIn) return { inFile, withheld: { ...withheld, runsIn } };

    const ceiling = Math.min(...charges.map(({ baseline = 0 }) => baseline));
    const good = await earlier.find(
      async release =>
        release.id <= ceiling &&
        !bad.has(release.id) &&
        versionsOf(release.snapshot).has(key) &&
        against(release).length === 0 &&
        (await hasSucceeded(store, release)),
    );
    return { inFile, value: good && valueIn(good), withheld };
  }

  for (const { workload, release, ancestor } of workloads)
    heritage.workloads.set(
      workload.name,
      await inherit(
        release,
        imageKey(ancestor.defined.formerNames?.at(-1) ?? ancestor.defined.name),
        ancestor.defined.image,
        each => ancestorIn(each, workload)?.version,
      ),
    );
  for (const { workload, release, ancestor } of workloads)
    for (const container of workload.containers ?? []) {
      const containerIn = (each: Release) => {
        const { defined, version } = ancestorIn(each, workload) ?? {};
        const same = defined && sameContainerIn(defined, workload, container);
        return (
          same &&
          version && { same, ...imageOfContainer(defined, version, same) }
        );
      };
      const { defined } = ancestor;
      const same = containerIn(release)?.same;
      if (!same) continue;
      const name = defined.formerNames?.at(-1) ?? defined.name;
      const key =
        same === mainContainerOf(defined) ? name : `${name}/${same.name}`;
      (heritage.containers ??= new Map()).set(
        `${workload.name}/${container.name}`,
        await inherit(
          release,
          imageKey(key),
          namedInFiles(defined, same),
          containerIn,
        ),
      );
    }
  for (const [name, release] of artifacts)
    heritage.artifacts.set(
      name,
      await inherit(
        release,
        artifactKey(name),
        release.snapshot.definition.artifacts?.find(each => each.name === name)
          ?.version,
        ({ snapshot }) => snapshot.artifacts[name],
      ),
    );
  return heritage;
}

/** A stage after those of the rollbacks that still runs the version which they left. `stages` are in the pipeline's order. */
async function laterStageRunning(
  store: Store,
  app: string,
  stages: Order[],
  rollbacks: Setback[],
  key: string,
): Promise<string | undefined> {
  const left = rollbacks.map(({ stage }) => stage);
  const reached = new Set(left);
  for (const { name: stage, after } of stages) {
    if (left.includes(stage) || !after.some(name => reached.has(name)))
      continue;
    reached.add(stage);
    const last = await store.rollouts.newest({
      app,
      stage,
      state: 'Succeeded',
    });
    const running = last && (await store.releases.get(app, last.release));
    if (
      running &&
      versionsOf(running.snapshot).get(key) === rollbacks[0].suspects.get(key)
    )
      return stage;
  }
  return undefined;
}

/** A workload's container in an earlier definition of it. Its main one may have had another name. */
function sameContainerIn(
  earlier: WorkloadDefinition,
  workload: WorkloadDefinition,
  container: Container,
): Container | undefined {
  const named = (within: WorkloadDefinition, name: string | undefined) =>
    within.containers?.find(each => each.name === name);
  const main = mainContainerOf(earlier);
  const isRenamed =
    container === mainContainerOf(workload) && !named(workload, main?.name);
  return named(earlier, container.name) ?? (isRenamed ? main : undefined);
}

/** The workload in an earlier release, under any of its names. */
function ancestorIn(
  { snapshot }: Release,
  { name, formerNames = [] }: WorkloadDefinition,
): { defined: WorkloadDefinition; version: WorkloadVersion } | undefined {
  for (const [index, each] of [name, ...formerNames].entries()) {
    const defined = snapshot.definition.workloads.find(w => w.name === each);
    const version = snapshot.workloads.find(w => w.name === each);
    if (!defined || !version) continue;
    // The file was renamed before the context said so, and that release has only the file's stale image.
    const wasUnstated =
      index < formerNames.length &&
      defined.formerNames?.[0] !== formerNames[index] &&
      isPinOf(version.image, defined.image);
    if (!wasUnstated) return { defined, version };
  }
  return undefined;
}
