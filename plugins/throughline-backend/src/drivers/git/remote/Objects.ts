import { StepFailure } from '@throughline/backstage-plugin-node';
import * as git from 'isomorphic-git';
import { isUtf8 } from 'node:buffer';
import type { SigningKey } from '../../../config/signingKey';
import type { Change, Tree } from '../files/types';
import { sshSignature } from './sshSignature';

const FILE_MODE = '100644';
const LINK_MODE = '120000';

/** Reads and writes Git's objects in a bare repo. No file of the repo is ever put on disk, so no link in it can lead anywhere. */
export class Objects {
  readonly local: { fs: git.PromiseFsClient; gitdir: string; cache: object };

  constructor(gitdir: string, fs: git.PromiseFsClient) {
    this.local = { fs, gitdir, cache: {} };
  }

  treeOf(commit: string): Tree {
    const entriesIn = async (parts: string[]) => {
      let entries = await this.#entries(commit);
      for (const part of parts)
        entries = await this.#entries(folderIn(entries, part)?.oid);
      return entries;
    };
    return {
      list: async folder =>
        (await entriesIn(folder.split('/'))).map(({ path, type }) =>
          type === 'blob' ? path : `${path}/`,
        ),
      read: async path => {
        const parts = path.split('/');
        const name = parts.pop();
        const entry = (await entriesIn(parts)).find(one => one.path === name);
        if (!entry) return undefined;
        if (entry.type !== 'blob' || entry.mode === LINK_MODE)
          throw new StepFailure(
            `${path} is a folder or a link. Name the file itself`,
          );
        const { blob } = await git.readBlob({ ...this.local, oid: entry.oid });
        if (!isUtf8(blob))
          throw new StepFailure(`${path} is not UTF-8 text. Save it as that`);
        return Buffer.from(blob).toString();
      },
    };
  }

  async commit(
    parent: string,
    files: Change['files'],
    message: string,
    author: { name: string; email: string },
    key?: SigningKey,
  ): Promise<string> {
    const timestamp = Math.floor(Date.now() / 1000);
    const person = { ...author, timestamp, timezoneOffset: 0 };
    const commit = {
      tree: await this.#write(parent, [...files]),
      parent: [parent],
      message,
      author: person,
      committer: person,
    };
    const oid = await git.writeCommit({ ...this.local, commit });
    if (!key) return oid;
    // A signature is of the commit's text without it.
    const { payload } = await git.readCommit({ ...this.local, oid });
    return git.writeCommit({
      ...this.local,
      commit: { ...commit, gpgsig: sshSignature(payload, key) },
    });
  }

  /** When a commit was made. */
  async timeOf(oid: string): Promise<number> {
    const { commit } = await git.readCommit({ ...this.local, oid });
    return commit.committer.timestamp * 1000;
  }

  /** The nearest commit, of `depth` generations, whose message has that line. `hasGaps`: some of them are not here. */
  async search(
    head: string,
    line: string,
    depth: number,
  ): Promise<{ found?: string; hasGaps: boolean }> {
    const generations = new Map([[head, 1]]);
    let hasGaps = false;
    for (const [oid, generation] of generations) {
      const read = await git.readCommit({ ...this.local, oid }).catch(error => {
        if (error instanceof git.Errors.NotFoundError) return undefined;
        throw error;
      });
      if (!read) hasGaps = true;
      else if (read.commit.message.split('\n').includes(line))
        return { found: oid, hasGaps };
      else if (generation < depth)
        for (const parent of read.commit.parent)
          if (!generations.has(parent)) generations.set(parent, generation + 1);
    }
    return { hasGaps };
  }

  /** The paths of the files that differ between two commits. */
  async differences(a?: string, b?: string, prefix = ''): Promise<string[]> {
    const [left, right] = [await this.#entries(a), await this.#entries(b)];
    const byName = Map.groupBy([...left, ...right], ({ path }) => path);
    const paths: string[] = [];
    for (const [name, sides] of byName) {
      const [one, other] = sides;
      if (one.oid === other?.oid && one.mode === other.mode) continue;
      if (sides.every(({ type }) => type === 'tree'))
        paths.push(
          ...(await this.differences(one.oid, other?.oid, `${prefix}${name}/`)),
        );
      else paths.push(prefix + name);
    }
    return paths;
  }

  async #write(
    tree: string | undefined,
    files: Array<[string, string | undefined]>,
  ): Promise<string> {
    const before = await this.#entries(tree);
    const entries = new Map(before.map(entry => [entry.path, entry]));
    const byName = Map.groupBy(files, ([path]) => path.split('/')[0]);
    for (const [name, own] of byName) {
      const [[path, text]] = own;
      if (path !== name) {
        const oid = await this.#write(
          folderIn(before, name)?.oid,
          own.map(([inner, content]) => [
            inner.slice(name.length + 1),
            content,
          ]),
        );
        entries.set(name, { path: name, mode: '040000', type: 'tree', oid });
      } else if (text === undefined) entries.delete(name);
      else {
        const blob = Buffer.from(text);
        const oid = await git.writeBlob({ ...this.local, blob });
        const mode = entries.get(name)?.mode ?? FILE_MODE;
        entries.set(name, { path, mode, type: 'blob', oid });
      }
    }
    return git.writeTree({ ...this.local, tree: [...entries.values()] });
  }

  async #entries(oid: string | undefined): Promise<git.TreeEntry[]> {
    return oid ? (await git.readTree({ ...this.local, oid })).tree : [];
  }
}

function folderIn(
  entries: git.TreeEntry[],
  name: string,
): git.TreeEntry | undefined {
  const entry = entries.find(({ path }) => path === name);
  if (entry && entry.type !== 'tree')
    throw new StepFailure(
      `${name} is a file, a link or a submodule in the repo, so the stage's Git path cannot lead through it. Correct the path`,
    );
  return entry;
}
