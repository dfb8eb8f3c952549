import { assignmentsOf } from '@throughline/backstage-plugin-spec';
import { rehearseDelivery } from '../../engine/releases/rehearseDelivery';
import { Outage } from '../../model/errors/Outage';
import type { Survey } from '../../model/rollouts/planRollout';
import {
  explainNotArrived,
  findRunners,
} from '../../workloads/arrival/findRunners';
import {
  StepFailure,
  type RolloutContext,
} from '../../workloads/RolloutContext';
import { followedWorkloads } from '../../workloads/watching/followedWorkloads';
import { surveyRendered } from '../apply/applyDriver';
import { assertKeysFree } from './claims';
import { gitOf } from './commitRelease';

/** Compares the release with the cluster. It asks nothing of the Git host, which may be slow. */
export async function surveyGit(context: RolloutContext): Promise<Survey> {
  const { rollout, snapshot, services } = context;
  const target = gitOf(rollout);
  // These throw before a migration has run: the stage's settings may be newer than the release.
  const misfit = rehearseDelivery(
    { name: rollout.stage, driver: 'git', git: target },
    snapshot,
  ).at(0);
  if (misfit) throw new StepFailure(`${misfit.message} ${misfit.fix}`);
  services.gitHosts.repo(target.repo);
  if (!target.edit) return surveyRendered(context);

  const assignments = assignmentsOf(snapshot);
  await assertKeysFree(services.store, rollout, assignments);
  const { cluster, namespace } = rollout.target;
  services.observer.delivered.follow(rollout, 'survey', {
    cluster,
    namespace,
    concerns: () => false,
    wake: context.wake,
  });
  // What cannot be seen counts as changed, and only runs its checks again.
  const running = await followedWorkloads(
    context.services.observer.delivered,
    context.rollout.target,
  ).catch(error => {
    if (error instanceof Outage) return [];
    throw error;
  });
  return {
    workloads: snapshot.workloads.map(({ name, image }) => ({
      name,
      objects: [],
      certificates: [],
      // An artifact, such as the chart, may change any workload.
      intent: [
        image,
        assignments.filter(
          ({ of }) => of.kind === 'artifact' || of.name === name,
        ),
      ],
      live: !explainNotArrived(
        findRunners(running, snapshot, name),
        snapshot,
        name,
      ),
    })),
  };
}
