import { startGitea } from '@throughline/local-stack';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { StandInHistory, type MergeStyle } from './StandInHistory';

/** A Git host with one repo, and what people do there. A person is a login, with the address `LOGIN@example.com`. */
export interface World {
  url: string;
  /** That of a folder on `main`. */
  folderUrl: string;
  integrations: object;
  commit(branch: string, message: string, by: string): Promise<string>;
  open(branch: string, title: string, by: string): Promise<number>;
  /** As the administrator. */
  merge(number: number, style: MergeStyle): Promise<string>;
  stop(): Promise<void>;
}

export const WRITTEN_FROM = Date.UTC(2025, 11, 1);
const PEOPLE = ['ana', 'bo', 'cy'];

/** Each commit is written an hour after the last. */
function writingClock() {
  let hours = 0;
  return () => new Date(WRITTEN_FROM + hours++ * 3_600_000).toISOString();
}

export async function realGitea(): Promise<World> {
  const dataDir = mkdtempSync(join(tmpdir(), 'throughline-history-'));
  const gitea = await startGitea({ dataDir });
  const { api } = gitea;
  const url = await api.createRepo('acme/shop');
  const repo = '/repos/acme/shop';
  for (const username of PEOPLE) {
    const email = `${username}@example.com`;
    await api.request('POST', '/admin/users', {
      username,
      email,
      password: gitea.password,
      must_change_password: false,
    });
    await api.request('PUT', `${repo}/collaborators/${username}`, {});
  }
  const next = writingClock();
  return {
    url,
    folderUrl: `${url}/src/branch/main/.throughline`,
    integrations: { gitea: [gitea.integration] },
    async commit(branch, message, by) {
      const date = next();
      const { commit } = await api.request<{ commit: { sha: string } }>(
        'POST',
        `${repo}/contents/${Date.parse(date)}?sudo=${by}`,
        {
          branch: (await api.headOf('acme/shop', branch)) ? branch : 'main',
          new_branch: branch,
          message,
          content: '',
          dates: { author: date, committer: date },
        },
      );
      return commit.sha;
    },
    open: async (head, title, by) =>
      (
        await api.request<{ number: number }>(
          'POST',
          `${repo}/pulls?sudo=${by}`,
          { head, base: 'main', title },
        )
      ).number,
    merge: (number, style) => api.merge('acme/shop', number, style),
    async stop() {
      await gitea.destroy();
      rmSync(dataDir, { recursive: true });
    },
  };
}

export async function standIn(
  product: StandInHistory['product'],
): Promise<World & { host: StandInHistory }> {
  const host = await new StandInHistory(product).start();
  const next = writingClock();
  const url = `${host.url}/acme/shop`;
  return {
    host,
    url,
    folderUrl: `${url}/tree/main/.throughline`,
    integrations: host.integrations(),
    commit: async (branch, message, by) =>
      host.write(branch, { message, by, date: next() }),
    open: async (head, title, by) => host.open(head, title, by),
    merge: async (number, style) => host.mergeAs(number, style),
    stop: async () => host.stop(),
  };
}
