import { defaultScmResolveUrl } from '@backstage/integration';
import { repoKey } from '../../model/repoKey';
import type { AppEntity } from '../../model/apps';
import { resolveSource, type SourcePlace } from '../../sources/resolveSource';
import type { GitDestination } from './types';

type Located = Pick<AppEntity, 'source' | 'location'>;

/** What follows a repo in the URL of one of its folders: the ref, then the path. */
const REF_AND_PATH =
  /^(?:(?:\/-)?\/(?:tree|blob|src\/(?:branch|tag|commit))\/(.+))?$/;

/** Why writing there would change the app's own source, so that each rollout would cut a release. */
export function explainOverlap(
  destination: GitDestination,
  entity: Located,
): string | undefined {
  const source = sourceIn(destination, entity);
  if (
    !source ||
    (source.at && !`${source.at}/`.startsWith(`${destination.branch}/`))
  )
    return undefined;
  const folder = source.at?.slice(destination.branch.length + 1) ?? '';
  const prefix = folder && `${folder}/`;
  const { path, file, edit } = destination;
  const read = source.files?.map(name => prefix + name);
  const isRead = (written: string) => {
    if (read) return read.includes(written);
    return prefix ? written.startsWith(prefix) : !written.includes('/');
  };
  const holdsSource =
    path && (read ?? [prefix]).some(one => one.startsWith(`${path}/`));
  const clash =
    holdsSource || (path && isRead(`${path}/kustomization.yaml`))
      ? path
      : [file, ...Object.values(edit ?? {})].find(one => one && isRead(one));
  return (
    clash &&
    `the stage writes ${clash} in ${destination.repo}, where the app's own source is (${folder || 'the root'}), so its commits would change that source. Move one of the two`
  );
}

/** Undefined unless the app's source is in the destination's repo. `at` is its ref and folder, if its URL has them. */
export function sourceIn(
  { repo }: Pick<GitDestination, 'repo'>,
  entity: Located,
): { at?: string; files?: string[] } | undefined {
  let place: SourcePlace;
  try {
    place = resolveSource(entity, { resolveUrl: defaultScmResolveUrl });
  } catch {
    // The source's own problems say why.
    return undefined;
  }
  if (place.type !== 'url') return undefined;
  const { host, pathname } = new URL(place.folder);
  const [whole, key] = [`${host}${pathname}`, repoKey(repo)];
  const match =
    whole.toLowerCase().startsWith(key) &&
    REF_AND_PATH.exec(whole.slice(key.length));
  return match
    ? { at: match[1] && decodeURIComponent(match[1]), files: place.files }
    : undefined;
}
