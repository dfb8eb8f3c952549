import type { ChangeList, Commit, Person } from './types';

/** Who wrote what a release would bring, as far as that is known. */
export type Authorship = Pick<ChangeList, 'added' | 'gaps' | 'pending'>;

const HIDDEN_ADDRESS = /^(?:\d+[+-])?([^@]+)@(?:users\.)?noreply\./;

/** The forms in which two records of one person may agree, such as `login:ana`. */
export function aliasesOf({ name, email, login }: Person): string[] {
  const address = email?.trim().toLowerCase();
  const hidden = address && HIDDEN_ADDRESS.exec(address)?.[1];
  return [
    name && `name:${name.trim().normalize().toLowerCase()}`,
    address && `email:${address}`,
    login && `login:${login.toLowerCase()}`,
    hidden && `login:${hidden}`,
  ].flatMap(alias => alias || []);
}

/** Whether a commit only joins a pull request to its base. Whoever pressed the button wrote nothing by that. */
export function isMergeOfPullRequest({
  sha,
  isMerge,
  pullRequest,
}: Commit): boolean {
  return Boolean(isMerge) && pullRequest?.mergeCommit === sha;
}

/** The main author first. */
export function authorsOf(commit: Commit): Person[] {
  const { author, coAuthors = [], replaced = [], pullRequest } = commit;
  return [
    ...(isMergeOfPullRequest(commit) ? [] : [author]),
    ...(pullRequest ? [pullRequest.author] : []),
    ...coAuthors,
    ...replaced.flatMap(each => [each.author, ...(each.coAuthors ?? [])]),
  ];
}

/** The newest of the commits that someone with these aliases had a hand in. A merge is named only if there is no other. */
export function findWrittenBy<C extends Commit>(
  commits: C[],
  aliases: string[],
): C | undefined {
  const written = commits.filter(commit =>
    authorsOf(commit)
      .flatMap(aliasesOf)
      .some(alias => aliases.includes(alias)),
  );
  return written.find(({ isMerge }) => !isMerge) ?? written.at(0);
}

export function displayName({ name, login }: Person): string {
  return name || login || 'unknown';
}
