import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import type { SigningKey } from '../../config/signingKey';
import type { Change, Tree } from './files/types';
import type { Checkout } from './remote/Checkout';
import type { GitDestination } from './types';

const PUSHES_BEFORE_BACKOFF = 5;
const COMMITS_SEARCHED = 50;

export interface Publication<C extends Change = Change> {
  destination: Pick<GitDestination, 'repo' | 'branch' | 'author'>;
  /** The branch to create for a pull request. Without it, the commit goes on the base branch. */
  head?: string;
  /** When the rollout began to wait for its turn, by `performance.now()`. It builds on no head older than that. */
  askedAt: number;
  signingKey?: SigningKey;
  change(tree: Tree): Promise<C>;
  message(changes: string[]): string;
  /** A line that only this publication's message has. */
  trailer: string;
  /** Throws if it must no longer be pushed. */
  confirm(): Promise<void>;
}

export interface Published<C> {
  /** `unchanged`: the base branch held it all, and `commit` is its head. */
  outcome: 'landed' | 'proposed' | 'unchanged';
  commit: string;
  change: C;
}

/**
 * Commits a change and pushes it. Safe to repeat. Each push is conditional on the head that was
 * read before `confirm`, so it cannot land after that of a rollout which came later.
 */
export async function publish<C extends Change>(
  checkout: Checkout,
  publication: Publication<C>,
): Promise<Published<C>> {
  const { destination, head, askedAt, signingKey, trailer, confirm } =
    publication;
  const { branch, author } = destination;
  const { objects } = checkout;
  let said = '';
  for (let pushes = 0; pushes < PUSHES_BEFORE_BACKOFF; pushes++) {
    const isFirst = pushes === 0;
    const base = await checkout.fetchBranch(
      branch,
      isFirst ? askedAt : undefined,
    );
    const change = await publication.change(objects.treeOf(base));
    const { files, summary } = change;
    const proposed = head && (await checkout.headOf(head));
    if (proposed) return { outcome: 'proposed', commit: proposed, change };
    if (files.size === 0) {
      // The head may be a shared one, and no push will show that it is still the branch's.
      if (isFirst && (await checkout.headOf(branch)) !== base) continue;
      // The process may have died between its push and storing that.
      const own = head
        ? undefined
        : await checkout.findCommit(branch, base, trailer, COMMITS_SEARCHED);
      return own
        ? { outcome: 'landed', commit: own, change }
        : { outcome: 'unchanged', commit: base, change };
    }

    const message = publication.message(summary);
    const commit = await objects.commit(
      base,
      files,
      message,
      author,
      signingKey,
    );
    const expected = head ? undefined : base;
    const to = head ?? branch;
    const result = await checkout.push(commit, to, expected, confirm);
    if (result.pushed)
      return { outcome: head ? 'proposed' : 'landed', commit, change };
    ({ said } = result);
    // Hosts word a lost race in many ways, and the branch itself tells best.
    const lostRace =
      /cannot lock|failed to (lock|update)/i.test(said) ||
      (await checkout.headOf(to)) !== expected;
    if (!lostRace)
      throw new StepFailure(
        `${destination.repo} refused the push to ${to}: ${said}. ${fixFor(said, publication)}`,
      );
  }
  throw new StepDelay(
    `waiting for a turn at ${branch} of ${destination.repo}, to which others keep pushing: ${said}`,
  );
}

function fixFor(
  said: string,
  { destination, head, signingKey }: Publication,
): string {
  if (/\b(signed|signatures?|unsigned|unverified)\b/i.test(said))
    return signingKey
      ? `Add the public half of throughline.git.signingKey, as a signing key, to the account that has the address ${destination.author.email}`
      : 'To sign commits, set throughline.git.signingKey';
  return head
    ? 'Let Throughline create branches under throughline/'
    : 'If the branch is protected, set "pullRequest: true" in the stage\'s git settings';
}
