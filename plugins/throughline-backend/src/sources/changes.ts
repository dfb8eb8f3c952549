import type { SourceState } from '../model/apps';
import type { Reading } from './SourceReader';

type Read = Pick<Reading, 'commit' | 'digest' | 'etag' | 'problems'>;

/**
 * Whether the branch may hold something that has not been released. It goes by the bytes, not by
 * their meaning: a new version that reads the same files differently must redeploy nothing.
 */
export function hasChanged(
  { settledDigest, divergedAt }: SourceState,
  { digest, commit }: Read,
): boolean {
  return (
    digest !== settledDigest ||
    (divergedAt !== undefined && commit !== divergedAt)
  );
}

/** `settled`: the files need no further release. */
export function afterPoll(
  source: SourceState,
  { commit, etag, digest }: Read,
  settled: boolean,
): SourceState {
  if (!settled) return { ...source, commit, etag };
  return {
    ...source,
    commit,
    etag,
    settledDigest: digest,
    divergedAt: commit === source.divergedAt ? commit : undefined,
  };
}

/** A request has released files that no poll may ever see: a revert can come first, and must then be released too. */
export function afterRequest(
  source: SourceState,
  { etag, digest, problems }: Read,
): SourceState {
  // Only a read of the branch itself has an ETag. The next poll reads anew, since this read may be the older one.
  if (etag)
    return {
      ...source,
      problems,
      awaited: undefined,
      etag: undefined,
      settledDigest: digest,
      divergedAt: undefined,
    };
  return {
    ...source,
    awaited: undefined,
    // The request may have given the image that the branch's files lacked.
    etag:
      source.problems.length > 0 || source.awaited ? undefined : source.etag,
    divergedAt: digest === source.settledDigest ? undefined : source.commit,
  };
}
