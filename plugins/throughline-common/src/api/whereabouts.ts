import type { Whereabouts } from './types';

const SOUGHT =
  /^(?:[\da-f]{7,64}|(?:[#!]|(?:pr|mr) ?[#!]?)?[1-9]\d{0,8}|https?:\/\/\S+)$/i;

/** Whether a text is worth asking `findCommit` about: a commit's id, a pull request's number, or a URL. */
export function looksLikeCommit(text: string): boolean {
  return SOUGHT.test(text.trim());
}

/** A sentence on the first release that holds a commit or a pull request, or on why none does. */
export function formatFirstRelease({
  release,
  orEarlier,
  pullRequest,
}: Whereabouts): string {
  if (release !== undefined)
    return orEarlier
      ? `Release ${release} holds it. The release before has expired, and may have held it too.`
      : `Release ${release} is the first that holds it.`;
  if (pullRequest?.state === 'open')
    return 'No release holds it: the pull request is still open.';
  if (pullRequest?.state === 'closed')
    return 'No release holds it: the pull request was closed without a merge.';
  return 'No release holds it yet.';
}
