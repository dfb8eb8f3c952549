import type { Snapshot } from '../../model/releases/types';
import { imageOf } from '../../workloads/arrival/findRunners';
import { isImage } from '../../workloads/arrival/images';
import type { WorkloadKinds } from '../../workloads/kinds/WorkloadKinds';
import type { ReadinessVerdict } from '../../workloads/readiness/ReadinessVerdict';
import {
  isReconciledSince,
  quote,
  type Application,
  type Resource,
} from './application';
import { runsWorkload } from './whose';

/** One workload's health, for where its objects may not be read. `syncedAt` is of Argo CD's clock. */
export function judgeHealth(
  application: Application,
  released: Pick<Snapshot, 'definition' | 'workloads' | 'artifacts'>,
  workload: string,
  syncedAt: string | undefined,
  kinds: Pick<WorkloadKinds, 'find'>,
): ReadinessVerdict {
  if (!isReconciledSince(application, syncedAt))
    return { outcome: 'waiting', reason: 'its status is older than the sync' };
  const { resources = [], health, summary } = application.status ?? {};
  const runners = resources.filter(resource =>
    runsWorkload(application, resource, released, workload, kinds),
  );
  // Between its runs it has no pod, so the Application lists no image of it.
  if (
    runners.length > 0 &&
    runners.every(
      ({ kind, status }) => kinds.find(kind)?.scheduled && status === 'Synced',
    )
  )
    return {
      outcome: 'done',
      reason: runners
        .map(({ kind, name }) => `${kind} ${name} is Synced`)
        .join(', '),
    };
  const own = runners.filter(resource => resource.health);
  // Argo CD 3 keeps each object's health out of the Application, unless it is told otherwise.
  const judged =
    own.length > 0
      ? own.map(resource => ({
          title: `${resource.kind} ${resource.name}`,
          ...resource.health,
        }))
      : [{ title: 'the Application as a whole', ...health }];
  const describe = ({ title, status, message }: (typeof judged)[number]) =>
    `${title} is ${status || 'not judged yet'}${message ? `: ${quote(message)}` : ''}`;

  const degraded = judged.find(({ status }) => status === 'Degraded');
  if (degraded) return { outcome: 'failed', reason: describe(degraded) };
  const unready = judged.find(({ status }) => status !== 'Healthy');
  if (unready) return { outcome: 'waiting', reason: describe(unready) };
  const image = imageOf(released, workload);
  return summary?.images?.some(other => isImage(other, image))
    ? { outcome: 'done', reason: judged.map(describe).join(', ') }
    : { outcome: 'waiting', reason: `it lists no pod with ${image}` };
}

/** The health of all that the Application has. The reason follows its name. */
export function judgeWhole(
  application: Application,
  syncedAt: string | undefined,
  kinds: Pick<WorkloadKinds, 'find'>,
): ReadinessVerdict {
  if (!isReconciledSince(application, syncedAt))
    return { outcome: 'waiting', reason: 'has a status older than the sync' };
  const { health: { status, message } = {}, resources = [] } =
    application.status ?? {};
  const reason = `is ${status || 'not judged yet'}${message ? `: ${quote(message)}` : ''}`;
  if (status === 'Degraded') return { outcome: 'failed', reason };
  return status === 'Healthy' ||
    (status === 'Suspended' && !mayBeHeldHalfway(resources, kinds))
    ? { outcome: 'done', reason }
    : { outcome: 'waiting', reason };
}

/** A suspended CronJob makes the whole Application Suspended. So does a paused canary, whose old pods still serve. */
function mayBeHeldHalfway(
  resources: Resource[],
  kinds: Pick<WorkloadKinds, 'find'>,
): boolean {
  const rulesOf = (some: Resource[]) =>
    some.flatMap(({ kind }) => kinds.find(kind) ?? []);
  const known = resources.filter(each => each.health?.status === 'Suspended');
  if (known.length > 0) return rulesOf(known).some(rules => !rules.scheduled);
  // Argo CD 3 does not say which object it is.
  const all = rulesOf(resources);
  return (
    !all.some(rules => rules.scheduled) ||
    all.some(rules => rules.availability === 'custom')
  );
}
