import {
  splitImage,
  type Subscription,
} from '@throughline/backstage-plugin-spec';
import type { Store } from '../../database/Store';
import { readSetbacks, versionsOf } from '../../engine/releases/setbacks';
import type { Released } from '../../model/following/types';
import { imageOfContainer } from '../../model/releases/containers';
import { repositoryNameOf } from '../../model/releases/pins';
import type { Snapshot } from '../../model/releases/types';

/** Retention keeps as many by default. */
const RELEASES = 100;

/** What an app's releases have had of the things that it follows. */
export interface Past {
  /** 0 if there is none. */
  newest: number;
  /** Newest first. */
  historyOf(subscription: Subscription): Released[];
  /** Whether an image with this digest was rejected or rolled back, under every tag that it was released with. */
  isBad(digest: string): boolean;
}

export async function readPast(store: Store, app: string): Promise<Past> {
  const all = await store.releases.page(app, { limit: RELEASES });
  const setbacks = await readSetbacks(store, app, await store.marks.of(app), 0);
  const bad = new Map(
    setbacks
      .toSorted(
        (a, b) => Number(a.kind === 'rejected') - Number(b.kind === 'rejected'),
      )
      .flatMap(({ kind, suspects }) =>
        [...suspects.values()].map(version => [version, kind] as const),
      ),
  );
  const releases = all.filter(
    ({ cause, snapshot }) => cause !== 'discovery' && !snapshot.offBranch,
  );
  const isOf = (digest: string) => (image: string) =>
    image.endsWith(`@${digest}`);
  const good = releases
    .flatMap(({ snapshot }) => [...versionsOf(snapshot).values()])
    .filter(version => !bad.has(version));
  return {
    newest: all.at(0)?.id ?? 0,
    historyOf: subscription =>
      releases.flatMap(({ id, cause, snapshot }) => {
        const version = versionIn(snapshot, subscription);
        if (version === undefined) return [];
        return {
          release: id,
          candidate: candidateOf(version, subscription),
          byFollowing: cause === 'registry',
          setback: bad.get(version),
        };
      }),
    isBad: digest =>
      [...bad.keys()].some(isOf(digest)) && !good.some(isOf(digest)),
  };
}

function versionIn(
  { definition, workloads, artifacts }: Snapshot,
  { kind, name, formerNames = [] }: Subscription,
): string | undefined {
  if (kind === 'chart')
    return Object.hasOwn(artifacts, name) ? artifacts[name] : undefined;
  const [workload, containerName] = name.split('/');
  const version = [workload, ...formerNames]
    .map(each => workloads.find(one => one.name === each))
    .find(Boolean);
  if (!version || !containerName) return version?.image;
  const defined = definition.workloads.find(one => one.name === version.name);
  const container = defined?.containers?.find(c => c.name === containerName);
  return (
    defined && container && imageOfContainer(defined, version, container).image
  );
}

function candidateOf(
  version: string,
  { kind, address, rule }: Subscription,
): string | undefined {
  if (kind === 'chart') return version;
  if (repositoryNameOf(version) !== repositoryNameOf(address)) return undefined;
  const { tag, digest } = splitImage(version);
  return rule.tag ? digest : tag;
}
