import type { Tree } from '@throughline/backstage-plugin-manifests';
import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import type { GitHosts } from '../../gitHosts/GitHosts';
import type { HostedRepo } from '../../gitHosts/HostedRepo';
import { FULL_COMMIT } from '../../gitHosts/lookUpRef';
import { repoKey } from '../../model/repoKey';
import { notFound, type SourceFiles } from '../files';
import { locateInRepo } from '../repoUrls';
import type { SourcePlace } from '../resolveSource';
import { SourceError } from '../SourceError';
import { hostedTree } from '../trees/hostedTree';
import { filesOfSource, partOfSource } from './filesOfSource';
import { RepoCopies } from './RepoCopies';
import { RepoHeads, type Branch } from './RepoHeads';
import { Round } from './Round';

/** A source's place in a repo on GitHub, GitLab or Gitea. */
export interface HostedPlace extends Branch {
  place: SourcePlace;
  repo: HostedRepo;
  /** From the repo's root, which is empty. */
  folder: string;
}

export interface HostedRead {
  /** Without it, the branch's head is read. */
  commit?: string;
  etag?: string;
  /** The head that the app last stored. */
  stored?: string;
  round?: Round;
}

/**
 * Reads sources through the hosts' own APIs. Backstage's URL readers send no conditional request, keep no header of a
 * rate limit, download an archive for each folder, and on GitLab name the folder's last commit in place of the head.
 */
export class HostedSources {
  readonly #heads: RepoHeads;

  constructor(
    private readonly gitHosts: GitHosts,
    readonly copies = new RepoCopies(),
    now = Date.now,
  ) {
    this.#heads = new RepoHeads(now);
  }

  /** Makes no call. Undefined for a place that only the URL reader can read. */
  locate(place: SourcePlace): HostedPlace | undefined {
    if (place.type !== 'url') return undefined;
    try {
      const type = this.gitHosts.integrations.byUrl(place.folder)?.type;
      const found = locateInRepo(type, place.folder);
      if (!found) return undefined;
      const repo = this.gitHosts.repo(found.repo);
      // As in Backstage, a ref in a URL ends at its first slash.
      const [ref = 'HEAD', ...path] = (found.refAndPath ?? '')
        .split('/')
        .filter(Boolean);
      return {
        place,
        repo,
        ref,
        folder: path.join('/'),
        key: `${repoKey(repo.url)} ${ref}`,
      };
    } catch (error) {
      if (error instanceof StepFailure || error instanceof URIError)
        return undefined;
      throw error;
    }
  }

  /** Says that the source will be read, so that a download for another app of its repo serves it too. */
  expect({ repo, place, folder }: HostedPlace): void {
    this.copies.expect(repo, partOfSource(place, folder));
  }

  /** Undefined if the branch's head is still the given ETag. */
  async read(
    at: HostedPlace,
    read: HostedRead,
  ): Promise<SourceFiles | undefined> {
    try {
      return await (read.commit
        ? this.#readCommit(at, read.commit)
        : this.#readHead(at, read));
    } catch (error) {
      throw explain(error, at.place.folder);
    }
  }

  /** The whole repo at the commit that a read gave. `expected` are paths that will be read with all below them. */
  treeAt(at: HostedPlace, commit: string, expected: string[]): Tree {
    const tree = hostedTree(this.copies, at.repo, commit, expected);
    const fail = (error: unknown): never => {
      throw explain(error, at.repo.url);
    };
    return {
      list: folder => tree.list(folder).catch(fail),
      read: path => tree.read(path).catch(fail),
    };
  }

  async #readCommit(at: HostedPlace, commit: string): Promise<SourceFiles> {
    const full =
      FULL_COMMIT.test(commit) && this.copies.has(at.repo, commit)
        ? commit
        : (await at.repo.lookUp(commit))?.commit;
    if (!full) throw notFound(`Commit ${commit} of ${at.repo.url}`);
    return {
      ...(await this.#filesAt(at, full)),
      commit: full.startsWith(commit) ? full : commit,
    };
  }

  async #readHead(
    at: HostedPlace,
    { etag, stored, round: given }: HostedRead,
  ): Promise<SourceFiles | undefined> {
    const round = given?.sharedBy(at.key) ?? new Round();
    const head = await round.head(() =>
      this.#heads.headOf(at, { routine: round.routine, stored }),
    );
    if (!head) throw notFound(at.place.folder);
    if (head === etag) return undefined;
    if (round.failure) throw round.failure;
    try {
      return { ...(await this.#filesAt(at, head)), commit: head, etag: head };
    } catch (error) {
      if (!(error instanceof SourceError)) round.failure = error;
      throw error;
    }
  }

  async #filesAt(
    { repo, place, folder }: HostedPlace,
    commit: string,
  ): Promise<SourceFiles> {
    const files = await this.copies.use(
      repo,
      commit,
      partOfSource(place, folder),
      copy =>
        filesOfSource(copy, place, folder).catch(error => {
          if (error instanceof SourceError) error.commit = commit;
          throw error;
        }),
    );
    if (!files) throw notFound(place.folder);
    return files;
  }
}

function explain(error: unknown, url: string): unknown {
  if (error instanceof StepFailure)
    return new SourceError(
      `${url} cannot be read: ${error.message}.`,
      'What runs is left alone meanwhile.',
    );
  if (!(error instanceof StepDelay && error.notBefore)) return error;
  return Object.assign(
    new SourceError(
      `${url} cannot be read yet: ${error.message}.`,
      'It is read again then. What runs is left alone.',
      true,
    ),
    { notBefore: error.notBefore },
  );
}
