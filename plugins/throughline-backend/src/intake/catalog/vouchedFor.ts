import type { Store } from '../../database/Store';
import type { Clusters } from '../../kubernetes/Clusters';
import { withDeadline } from '../../runtime/withDeadline';
import { groupByApp } from '../../workloads/identity/identify';
import type { Observer } from '../../workloads/watching/Observer';
import { entityNamedBy, type Annotated } from './entityConsent';

const DEADLINE_MS = 5_000;

interface Services {
  store: Store;
  clusters: Clusters;
  observer: Observer;
}

/** The entities that an app's objects name in every stage where it runs. Access to dev alone must not give prod away. */
export async function vouchedFor(
  services: Services,
  app: string,
): Promise<string[]> {
  const stages = await services.store.stages.ofApp(app);
  const objects = await withDeadline(
    'The cluster',
    DEADLINE_MS,
    Promise.all(
      stages.map(({ rolloutId }) => objectsOf(services, app, rolloutId)),
    ),
  );
  const [first = [], ...others] = objects
    .filter(some => some.length > 0)
    .map(some => some.flatMap(object => entityNamedBy(object) ?? []));
  return first.filter(ref => others.every(named => named.includes(ref)));
}

/** What others have put in a stage. */
async function objectsOf(
  { store, clusters, observer }: Services,
  app: string,
  rolloutId: string,
): Promise<Annotated[]> {
  const { target, release } = await store.rollouts.get(app, rolloutId);
  const { cause, snapshot } = await store.releases.get(app, release);
  if (cause === 'discovery') {
    const { workloads } = await observer.workloadsIn(target);
    const own = groupByApp(workloads, name => name === app).get(app) ?? [];
    return own.map(({ live }) => live.object);
  }
  const name = snapshot.application?.origin.name;
  return name === undefined
    ? []
    : clusters
        .namespace(target)
        .list('Application', { fieldSelector: `metadata.name=${name}` });
}
