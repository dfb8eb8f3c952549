import type { Gitea } from '@throughline/local-stack';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GITEA_ORG } from '../gitea';
import { SHOWCASE } from './config';

const REPO = `${GITEA_ORG}/refunds`;
const FILES = [
  'catalog-info.yaml',
  '.throughline/api.yaml',
  '.throughline/context.yaml',
];
const HOUR_MS = 3_600_000;

/** Those of examples/people.yaml. */
const NAMES = { ana: 'Ana Lind', ravi: 'Ravi Nair', ines: 'Ines Duarte' };
type Login = keyof typeof NAMES;

export interface PullRequestPlan {
  branch: string;
  title: string;
  body?: string;
  by: Login;
  style: 'merge' | 'squash';
  commits: Array<{ by: Login; hoursAgo: number; message: string }>;
}

/** Puts the source of the app `refunds` in Gitea, unless it is there. Gives its location for the catalog. */
export async function addShowcaseRepo({ api }: Gitea): Promise<object> {
  const url = await api.createRepo(REPO, { private: false });
  // Any commit after the first is ours or the user's, who may have changed the files.
  const commits = await api.request<unknown[]>(
    'GET',
    `/repos/${REPO}/commits?limit=2`,
  );
  if (commits.length < 2)
    await api.commit(
      REPO,
      Object.fromEntries(
        FILES.map(path => [
          path,
          readFileSync(join(SHOWCASE, 'refunds', path), 'utf8'),
        ]),
      ),
      { message: 'Deploy with Throughline' },
    );
  return { type: 'url', target: `${url}/src/branch/main/catalog-info.yaml` };
}

/** Does what is left of writing, opening and merging a pull request. Gives the commit that the merge put on `main`. */
export async function mergePullRequest(
  api: Gitea['api'],
  plan: PullRequestPlan,
): Promise<string> {
  const opened = (await api.pullRequests(REPO)).find(
    ({ title }) => title === plan.title,
  );
  const { number } = opened ?? (await open(api, plan));
  return api.merge(REPO, number, plan.style);
}

async function open(
  api: Gitea['api'],
  { branch, title, body, by, commits }: PullRequestPlan,
): Promise<{ number: number }> {
  const person = (login: Login) => ({
    name: NAMES[login],
    email: `${login}@example.com`,
  });
  for (const login of new Set([by, ...commits.map(commit => commit.by)]))
    await api.addCollaborator(REPO, { login, ...person(login) });
  for (const [index, { by: login, hoursAgo, message }] of commits.entries()) {
    // A file for each commit shows how far an earlier start got.
    const path = `changes/${branch}-${index + 1}.md`;
    if ((await api.readFile(REPO, path, branch)) !== undefined) continue;
    await api.commit(
      REPO,
      { [path]: `${message}\n` },
      {
        branch,
        message,
        author: person(login),
        authoredAt: new Date(Date.now() - hoursAgo * HOUR_MS),
      },
    );
  }
  return api.request('POST', `/repos/${REPO}/pulls?sudo=${by}`, {
    head: branch,
    base: 'main',
    title,
    body,
  });
}
