import { NotAllowedError } from '@backstage/errors';
import {
  LABEL_APP,
  LABEL_STAGE,
  LABEL_TASK,
  LABEL_WORKLOAD,
} from '@throughline/backstage-plugin-common';
import type { Namespace } from '../../kubernetes/Namespace';
import { hasCode } from '../../model/errors/KubernetesError';
import type { LiveObject, Pod } from '../../model/objects';
import type { Snapshot } from '../../model/releases/types';
import { subjectsOf } from '../../model/rollouts/subjects';
import type { Rollout } from '../../model/rollouts/types';
import { findRunners, titleOf } from '../../workloads/arrival/findRunners';
import { exceptOtherApps, isPodOf } from '../../workloads/arrival/whose';
import type { LiveWorkload } from '../../workloads/kinds/types';
import type { WorkloadKinds } from '../../workloads/kinds/WorkloadKinds';
import { toLiveWorkloads } from '../../workloads/watching/liveWorkloads';
import type { OwnPod } from './chooseRuns';

type Lister = Pick<Namespace, 'list'>;

/**
 * The pods of a stage's workloads, of whichever release. A task's pod is none: its output is kept with its rollout.
 * `shared`: other apps may use the namespace. A repo can name any object, so there the object must say whose it is.
 */
export async function findPods(
  namespace: Lister,
  kinds: WorkloadKinds,
  rollout: Pick<Rollout, 'app' | 'stage' | 'target' | 'root'>,
  snapshot: Snapshot,
  shared: boolean,
): Promise<OwnPod[]> {
  const { app, stage, target } = rollout;
  if (target.traits.rendersSpecs) {
    const pods = await namespace.list('Pod', {
      labelSelector: `${LABEL_APP}=${app},${LABEL_STAGE}=${stage},${LABEL_WORKLOAD},!${LABEL_TASK}`,
    });
    return pods.map(pod => ({
      workload: pod.metadata.labels?.[LABEL_WORKLOAD] ?? '',
      pod,
    }));
  }
  const all = exceptOtherApps(await listWorkloads(namespace, kinds), app);
  const subjects = subjectsOf(rollout);
  const found = new Map<string, OwnPod>();
  for (const { name: workload } of snapshot.workloads) {
    const subject = subjects.get(workload);
    const runners = subject
      ? all.filter(
          ({ kind, object }) =>
            kind === subject.kind && object.metadata.name === subject.name,
        )
      : findRunners(all, snapshot, workload);
    const unlabelled = runners.find(
      ({ object }) => !object.metadata.labels?.[LABEL_APP],
    );
    if (shared && !subject && unlabelled)
      throw new NotAllowedError(
        `Other apps may use namespace ${target.namespace}, so Throughline shows the logs of ${titleOf(unlabelled)} only if it has the label ${LABEL_APP}: ${app}. Add that to its metadata in your manifests.`,
      );
    for (const runner of runners)
      for (const pod of await podsOf(namespace, runner))
        found.set(pod.metadata.uid, { workload, pod });
  }
  return [...found.values()];
}

async function listWorkloads(
  namespace: Lister,
  kinds: WorkloadKinds,
): Promise<LiveWorkload[]> {
  const lists = kinds.all.map(async rules => {
    try {
      const objects: LiveObject[] = await namespace.list(rules.name);
      return objects.map(object => ({ rules, object }));
    } catch (error) {
      const isAbsent = hasCode(error, 404) || hasCode(error, 403);
      if (isAbsent && rules.availability !== 'required') return [];
      throw error;
    }
  });
  return toLiveWorkloads((await Promise.all(lists)).flat());
}

async function podsOf(
  namespace: Lister,
  { object }: LiveWorkload,
): Promise<Pod[]> {
  const pods = await namespace.list('Pod', {
    labelSelector: Object.entries(object.spec?.selector?.matchLabels ?? {})
      .map(label => label.join('='))
      .join(),
  });
  return pods.filter(pod => isPodOf(pod, object));
}
