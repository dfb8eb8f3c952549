import type { SourceState } from '../model/apps';
import type { SourceError } from './SourceError';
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
  const read = { ...source, commit, etag, problemsOfFiles: undefined };
  if (!settled) return read;
  return {
    ...read,
    settledDigest: digest,
    divergedAt: commit === source.divergedAt ? commit : undefined,
  };
}

/** The ETag outlasts a host's trouble, so that the repo is not downloaded again when that is over. */
export function afterFailure(
  source: SourceState,
  { problem, etag }: Pick<SourceError, 'problem' | 'etag'>,
): SourceState {
  return {
    ...source,
    problems: [problem],
    etag: etag ?? source.etag,
    problemsOfFiles: etag
      ? undefined
      : (source.problemsOfFiles ?? source.problems),
  };
}

/** The host says that the files are still those of the ETag. Undefined if that is no news. */
export function afterNoChange(source: SourceState): SourceState | undefined {
  const { problemsOfFiles: problems } = source;
  return problems && { ...source, problems, problemsOfFiles: undefined };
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
      problemsOfFiles: undefined,
      unpushed: undefined,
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
