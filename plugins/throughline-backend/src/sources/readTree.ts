import type {
  UrlReaderService,
  UrlReaderServiceReadTreeResponse,
} from '@backstage/backend-plugin-api';
import { isError } from '@backstage/errors';
import {
  SOURCE_LIMITS,
  strayFilter,
  type SourceFile,
} from '@throughline/backstage-plugin-spec';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../runtime/messageOf';
import { ifThere, inspect, load } from './diskFiles';
import {
  checkListing,
  isWanted,
  noFilesAt,
  notFound,
  type SourceFiles,
} from './files';
import type { SourcePlace } from './resolveSource';
import { SourceError } from './SourceError';

export type Tree = Pick<SourceFiles, 'files' | 'strays'> & { etag: string };

export interface TreeRead {
  reader: UrlReaderService;
  signal: AbortSignal;
  /** Only a folder of the app's own is searched for misplaced files. */
  repoRoot: boolean;
}

/** Downloads a source from one URL. Undefined if it still has the given ETag. */
export async function readTree(
  place: SourcePlace,
  url: string,
  read: TreeRead,
  etag?: string,
): Promise<Tree | undefined> {
  try {
    const tree = await download(place, url, read, etag);
    return tree.files.some(isBlank)
      ? { ...tree, files: await followLinks(tree, url, read) }
      : tree;
  } catch (error) {
    // By name: the reader may use another copy of Backstage's error classes.
    const name = isError(error) ? error.name : undefined;
    if (name === 'NotModifiedError') return undefined;
    if (name === 'NotFoundError') throw notFound(url);
    if (name === 'NotAllowedError')
      throw new SourceError(
        `Backstage may not read ${url}.`,
        'Ask the operator to add its host to "integrations".',
      );
    // The readers keep nothing of a refusal but its status, in their message.
    if (
      /\b(401 Unauthorized|403 Forbidden)(?! \(rate limit)/.test(
        messageOf(error),
      )
    )
      throw new SourceError(
        `The host refused to show ${url}: ${messageOf(error)}`,
        'Ask the operator for valid credentials in "integrations" that may read the repo: "Repositories: Read" on Bitbucket, "Code (Read)" on Azure DevOps, and "Contents: read" with "Commit statuses: read" on GitHub.',
      );
    throw error;
  }
}

export function changedDuringRead(url: string): SourceError {
  return new SourceError(
    `${url} changed while it was being read.`,
    'It is read again shortly.',
    true,
  );
}

async function download(
  place: SourcePlace,
  url: string,
  { reader, signal, repoRoot }: TreeRead,
  etag?: string,
): Promise<Tree> {
  const sizes = new Map<string, number | undefined>();
  const isStray = place.files || repoRoot ? () => false : strayFilter();
  let seen = 0;
  const filter = (path: string, info?: { size: number }): boolean => {
    seen++;
    if (!isWanted(place, path)) return isStray(path, info?.size ?? 0);
    sizes.set(path, info?.size);
    return (
      sizes.size <= SOURCE_LIMITS.files &&
      (info?.size ?? 0) <= SOURCE_LIMITS.fileBytes
    );
  };
  const tree = await reader.readTree(url, { etag, signal, filter });
  const listed = await tree.files();
  // The readers of object stores ask no filter.
  const entries = seen > 0 ? listed : listed.filter(({ path }) => filter(path));
  checkListing(place, [...sizes.keys()]);
  if (seen === 0) throw noFilesAt(url);

  const files = await Promise.all(
    entries.map(async ({ path, content }) => ({
      path,
      // For an entry with no bytes, the reader of tar archives gives no Buffer.
      content: Buffer.from(await content()),
    })),
  );
  const tooLarge = [...sizes]
    .filter(([, size = 0]) => size > SOURCE_LIMITS.fileBytes)
    .map(([path]): SourceFile => ({ path, content: '', unread: 'tooLarge' }));
  return {
    files: [...files.filter(({ path }) => sizes.has(path)), ...tooLarge],
    strays: files.filter(({ path }) => !sizes.has(path)),
    etag: tree.etag,
  };
}

function isBlank({ content, unread }: SourceFile): boolean {
  return content.length === 0 && !unread;
}

/** Backstage lists a symbolic link as an empty file. Only when it unpacks the archive do the two differ. */
async function followLinks(
  { files, etag }: Tree,
  url: string,
  { reader, signal }: TreeRead,
): Promise<SourceFile[]> {
  const wanted = new Set(files.map(({ path }) => path));
  let others = 0;
  const tree = await reader.readTree(url, {
    signal,
    filter: (path, { size } = { size: 0 }) =>
      size <= SOURCE_LIMITS.fileBytes &&
      (wanted.has(path) ||
        (/\.ya?ml$/i.test(path) && others++ < SOURCE_LIMITS.files)),
  });
  const followed = await unpacked(tree, folder =>
    Promise.all(
      files.map(file =>
        isBlank(file) ? readUnpacked(folder, file.path) : file,
      ),
    ),
  );
  if (tree.etag !== etag) throw changedDuringRead(url);
  return followed;
}

export async function unpacked<T>(
  tree: Pick<UrlReaderServiceReadTreeResponse, 'dir'>,
  work: (folder: string) => Promise<T>,
): Promise<T> {
  const targetDir = await mkdtemp(join(tmpdir(), 'throughline-source-'));
  try {
    return await work(await realpath(await tree.dir({ targetDir })));
  } finally {
    await rm(targetDir, { recursive: true, force: true });
  }
}

async function readUnpacked(folder: string, path: string): Promise<SourceFile> {
  // Backstage does not unpack a link that leaves the folder.
  const file = ifThere(() => inspect(folder, path));
  return file ? load(file) : { path, content: '', unread: 'badLink' };
}
