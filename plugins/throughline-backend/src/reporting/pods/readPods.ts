import type { ApiClient } from '../../kubernetes/ApiClient';
import { listAll } from '../../kubernetes/listAll';
import { isRefusal } from '../../model/errors/KubernetesError';
import { pathOf, type Pod } from '../../model/objects';
import type { PodGroup } from '../../model/tracing/podGroups';
import type { Event } from './podEvents';

/** For more pods than this, one list of the namespace's events is cheaper. */
const ASKED_SINGLY = 3;
const EVENTS_IN_A_PAGE = 500;

/** With one list, by the labels that the groups share. None if that is refused. */
export async function listPods(
  client: ApiClient,
  namespace: string,
  groups: PodGroup[],
): Promise<Pod[]> {
  const labelSelector = Object.entries(groups[0].labels)
    .filter(([key, value]) =>
      groups.every(({ labels }) => labels[key] === value),
    )
    .map(([key, value]) => `${key}=${value}`)
    .join(',');
  const list = await unlessRefused(
    listAll<Pod>(client, pathOf('Pod', namespace), { labelSelector }),
  );
  return list?.items ?? [];
}

/** Undefined if that is refused. Events outlive their pod. */
export function listEvents(
  client: ApiClient,
  namespace: string,
  uids: string[],
): Promise<Event[] | undefined> {
  const pageOf = (involved: string) =>
    client.json<{ items: Event[]; metadata: { continue?: string } }>({
      path: pathOf('Event', namespace),
      query: {
        fieldSelector: `involvedObject.${involved}`,
        limit: EVENTS_IN_A_PAGE,
      },
    });
  const read = async () => {
    const all = uids.length > ASKED_SINGLY && (await pageOf('kind=Pod'));
    if (all && !all.metadata.continue) return all.items;
    const events: Event[] = [];
    for (const uid of uids) events.push(...(await pageOf(`uid=${uid}`)).items);
    return events;
  };
  return unlessRefused(read());
}

async function unlessRefused<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (isRefusal(error)) return undefined;
    throw error;
  }
}
