import type { V1PodTemplateSpec } from '@kubernetes/client-node';
import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import {
  containersNotInTasks,
  type TaskDefinition,
} from '@throughline/backstage-plugin-spec';
import { hasCode } from '../../model/errors/KubernetesError';
import type { Job } from '../../model/objects';
import { pinnerOf } from '../../model/releases/pins';
import { subjectsOf } from '../../model/rollouts/subjects';
import { explainDeparture } from '../../workloads/identity/explainDeparture';
import { mainContainerOf } from '../../workloads/identity/identify';
import { podTemplateOf } from '../../workloads/kinds/podTemplateOf';
import { stampsOf } from '../../workloads/writing/stamps';
import { ensureObject } from '../../workloads/writing/writeObjects';
import { explainForbiddenTask } from './explainForbiddenTask';
import { TASK_CONTAINER } from './judgeJob';
import { scriptContainer } from './scriptTask';
import { taskJob } from './taskJob';
import type { TaskContext } from './TaskServices';
import type { Attempt, TaskStep } from './types';
import {
  identitiesFor,
  likeWorkload,
  withContainersForTasks,
  workloadOf,
} from './workloadTask';

const DEFAULT_CONTAINER = 'kubectl.kubernetes.io/default-container';

/** The attempt's Job, created unless it has been. Undefined if it was seen and is gone: it is never created again. */
export async function findOrStartJob(
  context: TaskContext,
  step: TaskStep,
  task: TaskDefinition,
  attempt: Attempt,
): Promise<Job | undefined> {
  const { rollout, snapshot, namespace, clusters, settings } = context;
  if (attempt.uid) {
    const job = await namespace.find('Job', attempt.job);
    return job?.metadata.uid === attempt.uid ? job : undefined;
  }
  const cached = await namespace.cached('Job', attempt.job);
  if (cached) return cached;

  const refusal = explainForbiddenTask(
    task,
    { ...rollout, workload: step.workload },
    settings.tasks,
  );
  if (refusal) throw new StepFailure(refusal);
  const base = await basePod(context, step, task);
  const facts = await clusters
    .podFacts(rollout.target.cluster)
    .read(namespace.name);
  const { container } = task;
  const image = container.image && pinnerOf(snapshot)(container.image);
  const pinned = { ...task, container: { ...container, image } };
  // A create has no version to conflict on, and a Job cannot be taken back.
  await context.confirm();
  try {
    return await namespace.create(
      'Job',
      taskJob({ rollout, snapshot, step, task: pinned, attempt, base, facts }),
    );
  } catch (error) {
    // A quota that is being counted conflicts too, and then no Job exists.
    if (!hasCode(error, 409) || error.status.reason !== 'AlreadyExists')
      throw error;
    return namespace.get('Job', attempt.job);
  }
}

async function basePod(
  context: TaskContext,
  step: TaskStep,
  task: TaskDefinition,
): Promise<V1PodTemplateSpec> {
  const { rollout, snapshot, observer, settings } = context;
  if (task.script) {
    const container = scriptContainer(
      task.script,
      task.origin,
      settings.tasks.images,
    );
    return { spec: { containers: [{ name: TASK_CONTAINER, ...container }] } };
  }
  if (!task.workload) return {};

  const workload = workloadOf(step, task);
  if (workload === undefined)
    throw new StepFailure(
      "it runs a workload's image, and the app lists it. Give it workload.name",
    );
  const subject = subjectsOf(rollout).get(workload);
  if (subject) {
    const live = await observer.find(rollout.target, subject);
    if (live?.digest !== subject.template) {
      const departure = explainDeparture(rollout.app, subject, live);
      if (departure) throw new StepFailure(departure);
      // The change that replaced it is about to supersede this rollout.
      throw new StepDelay(`${subject.kind} ${subject.name} has changed again`);
    }
    return likeWorkload(live.template, mainContainerOf(live), false);
  }

  const plan = rollout.plan?.workloads.find(({ name }) => name === workload);
  const template = plan?.objects.map(podTemplateOf).find(Boolean) as
    V1PodTemplateSpec | undefined;
  const containers = template?.spec?.containers ?? [];
  const mainName =
    template?.metadata?.annotations?.[DEFAULT_CONTAINER] ?? workload;
  const main =
    containers.find(
      ({ name }) => name === (plan?.manifests ? mainName : workload),
    ) ?? containers.at(0);
  if (!template || !main)
    throw new StepFailure(
      `it runs the image of ${workload}, which is no workload of this release`,
    );
  const identities = identitiesFor(step, rollout, snapshot);
  // Running pods read a Manifests' objects too, and during a pause they may hold someone's edit.
  const pause =
    plan?.manifests && identities.length > 0 && (await context.readPause());
  if (pause) throw new StepDelay(pause);
  for (const { object, workload: entry } of identities)
    if (!plan?.manifests || rollout.target.traits.ownsObjects)
      await ensureObject(
        context,
        { object, autoscaled: false },
        stampsOf(rollout, entry),
      );
  // Its init containers may wait for what the task prepares, or be a migration themselves.
  if (plan?.manifests) return likeWorkload(template, main, false);
  const leftOut = snapshot.definition.workloads
    .filter(({ name }) => name === workload)
    .flatMap(definition => containersNotInTasks(definition, rollout.stage));
  return likeWorkload(withContainersForTasks(template, leftOut), main, true);
}
