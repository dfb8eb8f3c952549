import { repoKey } from '../repoKey';

/** A commit or a pull request, as someone has asked for it. `repo` is a key, and is known only from a URL. */
export type Sought = { repo?: string } & (
  { sha: string } | { pullRequest: number }
);

// Fewer digits would match by chance.
const SHA = /^[\da-f]{7,64}$/;
const NUMBER = /^(?:[#!]|(?:pr|mr) ?[#!]?)?([1-9]\d{0,8})$/;
const PULL_PATHS = ['pull', 'pulls', 'merge_requests'];
const COMMIT_PATHS = ['commit', 'commits'];

/** Takes a commit's id, `#12`, `!12`, or the URL of a commit or a pull request. */
export function parseSought(text: string): Sought | undefined {
  const typed = text.trim().toLowerCase();
  if (SHA.test(typed)) return { sha: typed };
  const [, number] = NUMBER.exec(typed) ?? [];
  if (number) return { pullRequest: Number(number) };
  return /^https?:\/\//.test(typed) && URL.canParse(typed)
    ? inUrl(new URL(typed))
    : undefined;
}

function inUrl({ origin, pathname }: URL): Sought | undefined {
  const parts = pathname.split('/').filter(part => part && part !== '-');
  // The owner and the name come first, whatever they are.
  const find = (words: string[], pattern: RegExp) =>
    parts.findIndex(
      (part, index) =>
        index >= 2 && words.includes(part) && pattern.test(parts[index + 1]),
    );
  const pull = find(PULL_PATHS, /^[1-9]\d{0,8}$/);
  const commit = find(COMMIT_PATHS, SHA);
  const start = pull >= 0 ? pull : commit;
  if (start < 0) return undefined;
  const repo = repoKey(`${origin}/${parts.slice(0, start).join('/')}`);
  return commit >= 0
    ? { repo, sha: parts[commit + 1] }
    : { repo, pullRequest: Number(parts[pull + 1]) };
}

export function describeSought(sought: Sought): string {
  return 'sha' in sought
    ? `commit ${sought.sha}`
    : `pull request #${sought.pullRequest}`;
}
