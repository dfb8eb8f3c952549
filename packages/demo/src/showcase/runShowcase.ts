import { ThroughlineClient } from '@throughline/backstage-plugin-common';
import type { Gitea } from '@throughline/local-stack';
import { join } from 'node:path';
import { kubectlFor } from '../kubectl';
import { complain } from '../output';
import { play } from './play';
import { refunds, STORIES } from './stories';

export interface ShowcaseOptions {
  url: string;
  token: string;
  kubeconfig: string;
  binDir: string;
  /** The cluster's own folder. */
  dataDir: string;
  /** Absent unless it has the showcase's repo. */
  gitea?: Gitea;
  signal: AbortSignal;
}

/** Stands in for CI and for teams at work, until each of the showcase's apps is in its state. */
export function runShowcase(options: ShowcaseOptions): Promise<void> {
  const { url, token, dataDir, gitea, signal } = options;
  const clientWith = (getToken: () => Promise<string>) =>
    new ThroughlineClient({
      discoveryApi: { getBaseUrl: async id => `${url}/api/${id}` },
      fetchApi: {
        fetch: async (input, init) =>
          fetch(input, {
            ...init,
            signal,
            headers: {
              ...init?.headers,
              authorization: `Bearer ${await getToken()}`,
            },
          }),
      },
    });
  const stories = { ...(gitea && { refunds: refunds(gitea.api) }), ...STORIES };
  return play(stories, {
    ci: clientWith(async () => token),
    // Anew each time, since a token names only the groups that the catalog had by then.
    guest: clientWith(() => signInAsGuest(url, signal)),
    kubectl: kubectlFor(options),
    signal,
    progressFile: join(dataDir, 'showcase.json'),
    onProblem: complain,
  });
}

async function signInAsGuest(
  url: string,
  signal: AbortSignal,
): Promise<string> {
  const response = await fetch(`${url}/api/auth/guest/refresh`, { signal });
  if (!response.ok)
    throw new Error(`The guest's sign-in answered ${response.status}.`);
  const session = (await response.json()) as {
    backstageIdentity: { token: string };
  };
  return session.backstageIdentity.token;
}
