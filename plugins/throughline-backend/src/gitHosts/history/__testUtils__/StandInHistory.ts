import type { IncomingMessage } from 'node:http';
import {
  ok,
  refusal,
  StandInHost,
  type Reply,
} from '../../__testUtils__/StandInHost';

export type MergeStyle = 'merge' | 'squash' | 'rebase';

interface Facts {
  message: string;
  by: string;
  date: string;
}

interface Proposal {
  number: number;
  branch: string;
  title: string;
  by: string;
  /** Newest first. */
  commits: string[];
  /** What the merge put on `main`, oldest first. */
  made: string[];
  style?: MergeStyle;
}

const ADMIN = { by: 'admin', date: '2025-12-31T00:00:00Z' };

/** A stand-in for the routes by which GitHub or GitLab document a repo's history. */
export class StandInHistory extends StandInHost {
  /** The credentials may not read pull requests. */
  hidesPullRequests = false;
  /** What GitHub calls the repo now. It still answers as `acme/shop`. */
  fullName = 'acme/shop';
  readonly #facts = new Map<string, Facts & { parents: string[] }>();
  readonly #proposals: Proposal[] = [];

  constructor(readonly product: 'github' | 'gitlab') {
    super();
  }

  integrations() {
    const { host } = new URL(this.url);
    const { token, url, product } = this;
    return {
      [product]: [{ host, token, baseUrl: url, apiBaseUrl: `${url}/api/v4` }],
    };
  }

  async start() {
    await super.start();
    const root = { ...ADMIN, message: 'Initial commit', parents: [] };
    this.#facts.set(this.branches.get('main')!, root);
    return this;
  }

  write(branch: string, facts: Facts, ...merged: string[]): string {
    const parent = this.branches.get(branch) ?? this.branches.get('main')!;
    const sha = this.commit(branch, ...merged);
    this.#facts.set(sha, { ...facts, parents: [parent, ...merged] });
    return sha;
  }

  open(branch: string, title: string, by: string): number {
    const number = this.#proposals.length + 1;
    const commits = this.#between('main', branch);
    return this.#proposals.push({
      number,
      branch,
      title,
      by,
      commits,
      made: [],
    });
  }

  mergeAs(number: number, style: MergeStyle): string {
    const proposal = this.#proposals[number - 1];
    const { title, by, commits } = proposal;
    const make = {
      merge: () => [
        this.write('main', { ...ADMIN, message: `Merge ${title}` }, commits[0]),
      ],
      squash: () => [
        this.write('main', { ...ADMIN, by, message: `${title} (#${number})` }),
      ],
      rebase: () =>
        [...commits]
          .reverse()
          .map(sha => this.write('main', this.#facts.get(sha)!)),
    };
    Object.assign(proposal, { style, made: make[style]() });
    return proposal.made.at(-1)!;
  }

  /** As GitLab squashes where a project takes merge commits. */
  squashAndMerge(number: number): string {
    const proposal = this.#proposals[number - 1];
    const { title: message, by } = proposal;
    const squash = this.write(`squash${number}`, { ...ADMIN, by, message });
    const merge = this.write('main', { ...ADMIN, message: 'Merge' }, squash);
    Object.assign(proposal, { style: 'squash', made: [squash, merge] });
    return merge;
  }

  protected answer(request: IncomingMessage): Reply {
    const url = new URL(request.url!, this.url);
    const path = url.pathname.replace(
      /^\/api\/v4\/(repos\/acme\/shop|projects\/acme%2Fshop)/,
      '',
    );
    if (this.hidesPullRequests && /pulls|merge_requests/.test(path))
      return refusal(403, 'Resource not accessible by integration');
    return (
      (this.product === 'github'
        ? this.#github(path, url)
        : this.#gitlab(path, url)) ?? refusal(404, 'Not Found')
    );
  }

  #github(path: string, url: URL): Reply | undefined {
    const commit = (sha: string) => {
      const { message, by, date, parents } = this.#facts.get(sha)!;
      const author = { name: by, email: `${by}@example.com`, date };
      return {
        sha,
        parents: parents.map(parent => ({ sha: parent })),
        commit: { message, author, committer: author },
        author: { login: by },
      };
    };
    const pull = (proposal?: Proposal) =>
      proposal && {
        number: proposal.number,
        html_url: `${this.url}/acme/shop/pull/${proposal.number}`,
        title: proposal.title,
        body: null,
        state: proposal.style ? 'closed' : 'open',
        merged_at: proposal.style ? ADMIN.date : null,
        merge_commit_sha: proposal.made.at(-1) ?? 'f'.repeat(40),
        user: { login: proposal.by },
        head: { label: `acme:${proposal.branch}`, sha: proposal.commits[0] },
        base: { repo: { full_name: this.fullName } },
      };
    return this.route(path, {
      '': () => ok({ full_name: this.fullName }),
      '/commits/(\\w+)': id => {
        const sha = this.resolve(id);
        return sha ? ok(commit(sha)) : refusal(422, 'No commit found');
      },
      // It names a merged one only for a commit that is on the default branch.
      '/commits/(\\w+)/pulls': sha =>
        ok(
          this.#proposalsWith(sha)
            .filter(
              ({ style, made }) =>
                !style || style === 'merge' || made.includes(sha),
            )
            .map(pull),
        ),
      '/compare/(.+)': range => {
        const [base, head] = range.split('...');
        const all = this.#between(base, head).reverse().map(commit);
        const { body: commits } = this.page(url, all);
        return ok({ total_commits: all.length, ahead_by: all.length, commits });
      },
      '/pulls/(\\d+)': number => ok(pull(this.#proposals[Number(number) - 1])),
      '/pulls/(\\d+)/commits': number =>
        this.page(
          url,
          this.#proposals[Number(number) - 1].commits.map(commit).reverse(),
        ),
    });
  }

  #gitlab(path: string, url: URL): Reply | undefined {
    const commit = (id: string) => {
      const { message, by, date, parents } = this.#facts.get(id)!;
      return {
        id,
        parent_ids: parents,
        message,
        author_name: by,
        author_email: `${by}@example.com`,
        authored_date: date,
        committed_date: date,
      };
    };
    const request = (proposal?: Proposal) =>
      proposal && {
        iid: proposal.number,
        web_url: `${this.url}/acme/shop/-/merge_requests/${proposal.number}`,
        title: proposal.title,
        description: null,
        source_branch: proposal.branch,
        state: proposal.style ? 'merged' : 'opened',
        // A rebase moves the source branch, and is then merged by a fast-forward.
        sha:
          proposal.style === 'rebase'
            ? proposal.made.at(-1)
            : proposal.commits[0],
        merge_commit_sha:
          { merge: proposal.made[0], squash: proposal.made[1], rebase: null }[
            proposal.style ?? 'rebase'
          ] ?? null,
        squash_commit_sha:
          proposal.style === 'squash' ? proposal.made[0] : null,
        author: { name: proposal.by, username: proposal.by },
      };
    return this.route(path, {
      '': () => ok({}),
      '/repository/commits': () => {
        const [base, head] = url.searchParams.get('ref_name')!.split('..');
        return this.page(url, this.#between(base, head).map(commit));
      },
      '/repository/commits/(\\w+)': id =>
        ok(this.resolve(id) && commit(this.resolve(id)!)),
      '/repository/commits/(\\w+)/merge_requests': sha =>
        ok(this.#proposalsWith(sha).map(request)),
      '/repository/merge_base': () => {
        const [one, other] = url.searchParams
          .getAll('refs[]')
          .map(sha => this.#reach(sha));
        const ids = [...this.#facts.keys()];
        return ok({ id: ids.findLast(id => one.has(id) && other.has(id)) });
      },
      '/merge_requests/(\\d+)': iid =>
        ok(request(this.#proposals[Number(iid) - 1])),
      '/merge_requests/(\\d+)/commits': iid =>
        this.page(url, this.#proposals[Number(iid) - 1].commits.map(commit)),
    });
  }

  #proposalsWith(sha: string): Proposal[] {
    return this.#proposals.filter(({ commits, made }) =>
      [...commits, ...made].includes(sha),
    );
  }

  #reach(ref: string): Set<string> {
    const found = new Set([this.commitOf(ref)!]);
    for (const sha of found)
      for (const parent of this.#facts.get(sha)!.parents) found.add(parent);
    return found;
  }

  /** Newest first. */
  #between(base: string, head: string): string[] {
    const [lacks, has] = [this.#reach(base), this.#reach(head)];
    return [...this.#facts.keys()]
      .filter(sha => has.has(sha) && !lacks.has(sha))
      .reverse();
  }
}
