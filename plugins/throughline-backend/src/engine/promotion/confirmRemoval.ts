import { ConflictError } from '@backstage/errors';
import type {
  ConfirmationRequest,
  ReleaseRemoval,
} from '@throughline/backstage-plugin-common';
import type { BusyStage } from '../../database/StageTable';
import { explainRejection } from '../../model/policy/assess';
import { distinctRemovals } from '../../model/releases/removals';
import { stagesOf, type PromotionContext } from './candidates';
import { settleLine } from './line';
import { because, type By } from './requests';
import { readRemovals } from './readRemovals';

/** Lets a release remove what it lacks, in every stage. Wake `started` once the transaction has committed. */
export async function confirmRemoval(
  context: PromotionContext,
  id: number,
  { by, reason }: By<ConfirmationRequest>,
): Promise<{ removals: ReleaseRemoval[]; started: BusyStage[] }> {
  const { store, app, pipelines, clock } = context;
  const release = await store.releases.get(app.name, id);
  const marks = await store.marks.of(app.name);
  const own = marks.filter(mark => mark.release === id);
  const rejection = explainRejection(own);
  if (rejection)
    throw new ConflictError(`${rejection}, so it will remove nothing.`);

  const time = clock.now();
  const stages = stagesOf(pipelines, release).filter(
    ({ traits }) => traits.promotable,
  );
  const ahead: string[] = [];
  for (const { name: stage } of stages) {
    const line = await store.line.of({ app: app.name, stage });
    if (
      line.some(entry => entry.release === id) ||
      (await store.rollouts.highestRelease(app.name, stage)) <= id
    )
      ahead.push(stage);
  }
  const found: ReleaseRemoval[] = [];
  // A stage that has gone past the release would lose what it has gained since. That is meant only if no other is left.
  for (const stage of ahead.length > 0
    ? ahead
    : stages.map(({ name }) => name)) {
    const here = await readRemovals(store, stage, release, marks);
    const open = here.filter(({ consent }) => !consent);
    found.push(...here);
    if (open.length > 0)
      await store.events.add(
        { app: app.name, stage },
        {
          time,
          kind: 'removal-confirmed',
          message: `${by} confirmed what release ${id} removes (${open.map(({ kind, name }) => `${kind} ${name}`).join(', ')})${because(reason)}`,
        },
      );
  }

  const removals = distinctRemovals(found).map(
    ({ consent = 'confirmed', ...removal }) => ({ ...removal, consent }),
  );
  if (found.every(({ consent }) => consent)) {
    if (found.length > 0 || own.some(({ kind }) => kind === 'confirmed'))
      return { removals, started: [] };
    throw new ConflictError(
      `Release ${id} removes nothing from any stage that it can still enter, so there is nothing to confirm. "throughline status ${app.name}" shows what waits.`,
    );
  }
  await store.marks.put(app.name, {
    kind: 'confirmed',
    release: id,
    stage: '',
    by,
    time,
    reason,
    removals: removals.map(({ kind, name }) => ({ kind, name })),
  });
  const started: BusyStage[] = [];
  for (const { name } of stages) {
    const { entered } = await settleLine(context, name);
    if (entered) started.push(entered.started);
  }
  return { removals, started };
}
