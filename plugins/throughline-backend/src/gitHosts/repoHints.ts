import { z } from 'zod';
import { repoKey } from '../model/repoKey';

/** What a webhook claims. Anyone may have sent it, so it only says where to look. */
export interface RepoHint {
  /** See `repoKey`. */
  repo: string;
  /** Absent if it is about a pull request. */
  push?: {
    /** The branch or tag. */
    ref: string;
    /** False only if the event names another default branch. */
    mayBeDefault: boolean;
  };
}

/** The raw topics need no router module. The others serve publishers that skip those. */
export const REPO_TOPICS = [
  'github',
  'github.push',
  'github.pull_request',
  'gitlab',
  'gitlab.push',
  'gitlab.tag_push',
  'gitlab.merge_request',
  'gitea',
];

const text = z.string().max(1024);
const optional = text.optional().catch(undefined);

/** Gitea sends what GitHub does. */
const github = z
  .object({
    repository: z.object({ html_url: text, default_branch: optional }),
    ref: optional,
    pull_request: z.object({}).nullish(),
  })
  .transform(({ repository, ref, pull_request }) => ({
    url: repository.html_url,
    defaultBranch: repository.default_branch,
    ref,
    isPullRequest: Boolean(pull_request),
  }));

const gitlab = z
  .object({
    object_kind: z.enum(['push', 'tag_push', 'merge_request']),
    project: z.object({ web_url: text, default_branch: optional }),
    ref: optional,
  })
  .transform(({ object_kind, project, ref }) => ({
    url: project.web_url,
    defaultBranch: project.default_branch,
    ref,
    isPullRequest: object_kind === 'merge_request',
  }));

const payloads = z.union([gitlab, github]);

/** It goes by the payload's shape, since the headers do not reach a subscriber in another process. */
export function hintOf(payload: unknown): RepoHint | undefined {
  const { data } = payloads.safeParse(payload);
  if (!data || !URL.canParse(data.url)) return undefined;
  const repo = repoKey(data.url);
  if (data.isPullRequest) return { repo };
  const [, ref] = /^refs\/(?:heads|tags)\/(.+)$/.exec(data.ref ?? '') ?? [];
  if (!ref) return undefined;
  return {
    repo,
    push: { ref, mayBeDefault: (data.defaultBranch ?? ref) === ref },
  };
}
