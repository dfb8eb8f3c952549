import { unlessMissing } from '../../model/errors/KubernetesError';
import { pathOf, type LiveObject, type Pod } from '../../model/objects';
import type { LeafReport } from '../../model/rollouts/steps';
import type { LiveWorkload } from '../kinds/types';
import { awaitReady, selectorOf } from '../readiness/awaitReady';
import type { RolloutContext } from '../RolloutContext';
import { titleOf } from './findRunners';
import type { ArrivalServices, ArrivingStep } from './types';
import { visibleTo } from './whose';

type Context = RolloutContext & ArrivalServices;

/** An item of a list comes without its kind. */
const isPod = (object: LiveObject) => Boolean((object as Pod).spec?.containers);

/** The workloads that the app may see in the stage's namespace. From then on the step is woken by any of them, and by the pods of those that it picks. */
export async function followWorkloads(
  { rollout, delivered, isShared, wake }: Context,
  step: { id: string },
  pick: (all: LiveWorkload[]) => LiveWorkload[] = all => all,
): Promise<LiveWorkload[]> {
  const { cluster, namespace } = rollout.target;
  const follow = (concerns: (object: LiveObject) => boolean) =>
    delivered.follow(rollout, step.id, { cluster, namespace, concerns, wake });
  // Before the read, so that no change falls between the two.
  follow(() => true);
  const picked = pick(
    await visibleTo(
      { app: rollout.app, namespace, isShared: () => isShared(rollout) },
      await delivered.workloadsIn(rollout.target),
    ),
  );
  const selectors = picked.map(selectorOf);
  follow(
    object => !isPod(object) || selectors.some(selects => selects(object)),
  );
  return picked;
}

/** Reports the readiness of one or more objects that have the release. */
export async function awaitRunners<S extends ArrivingStep>(
  context: Context,
  step: S,
  runners: LiveWorkload[],
): Promise<LeafReport<S>> {
  const { rollout, delivered, now } = context;
  const arrivedAt = step.arrivedAt ?? now;
  const first = (outcome: string) =>
    runners.find(live => live.rules.judge(live).outcome === outcome);
  const unready = first('failed') ?? first('waiting');
  if (!unready && !(await areCurrent(context, runners)))
    return { step: { ...step, arrivedAt }, retry: true };

  const live = unready ?? runners[0];
  const awaited = titleOf(live);
  const report = await awaitReady(
    context,
    {
      ...step,
      arrivedAt,
      awaited,
      progress: step.awaited === awaited ? step.progress : undefined,
    },
    {
      live,
      since: arrivedAt,
      podsIn: () => delivered.podsIn(rollout.target),
      others: runners.filter(other => other !== live),
    },
  );
  return {
    ...report,
    step: { ...report.step, reason: `${awaited}: ${report.step.reason}` },
  };
}

/** A watch may trail the sync that has just ended, and an old object with the same image would then pass. */
async function areCurrent(
  { rollout, clusters }: Context,
  runners: LiveWorkload[],
): Promise<boolean> {
  const { client } = clusters.open(rollout.target.cluster);
  const checks = runners.map(async ({ kind, object: { metadata } }) => {
    const fresh = await unlessMissing(
      client.json<LiveObject>({
        path: pathOf(kind, metadata.namespace, metadata.name),
      }),
    );
    return (
      fresh?.metadata.uid === metadata.uid &&
      fresh.metadata.generation === metadata.generation
    );
  });
  return (await Promise.all(checks)).every(Boolean);
}
