import { Holders } from '../../model/changes/holders';
import type { Origin } from '../../model/changes/types';
import { originsOf } from '../../model/changes/wantedRanges';
import type { Release } from '../../model/releases/types';
import { repoKey } from '../../model/repoKey';
import type { Subject } from './types';

/** Which releases hold one commit. The Git host is asked only where the stored commits do not tell. */
export class Ancestry {
  readonly #holders: Holders[];

  constructor(private readonly subject: Subject) {
    this.#holders = subject.shas.map(
      sha => new Holders(sha, subject.repo.ranges),
    );
  }

  /** Undefined if only the Git host can tell. */
  known(release: Release): boolean | undefined {
    const answers = this.#commitsOf(release).flatMap(({ commit }) =>
      this.#holders.map(holders => holders.holds(commit)),
    );
    if (answers.includes(true)) return true;
    return answers.includes(undefined) ? undefined : false;
  }

  async holds(release: Release): Promise<boolean> {
    if (this.known(release)) return true;
    for (const { commit } of this.#commitsOf(release))
      if (await this.#isIn(commit)) return true;
    return false;
  }

  /** The workloads of a release that are built from the same repo, at a commit that lacks it. */
  async lacking(release: Release): Promise<string[]> {
    const names: string[] = [];
    for (const { workload, commit } of this.#commitsOf(release))
      if (workload && !(await this.#isIn(commit))) names.push(workload);
    return names;
  }

  /**
   * The oldest of the releases, which come oldest first. Among those whose commits were never read it halves the range,
   * which takes it that their branch only moved forward.
   */
  async first(releases: Release[]): Promise<Release | undefined> {
    const sure = releases.findIndex(release => this.known(release));
    const open = releases
      .slice(0, sure < 0 ? undefined : sure)
      .filter(each => this.known(each) === undefined)
      .filter(({ snapshot }) => !snapshot.offBranch);
    for (let [low, high] = [0, open.length]; low < high;) {
      const middle = Math.floor((low + high) / 2);
      if (await this.holds(open[middle])) high = middle;
      else low = middle + 1;
    }
    return releases.find(release => this.known(release));
  }

  #commitsOf(release: Release): Array<Origin & { commit: string }> {
    return originsOf(release).flatMap(({ commit, ...origin }) =>
      commit && repoKey(origin.repo) === this.subject.repo.key
        ? { ...origin, commit }
        : [],
    );
  }

  async #isIn(commit: string): Promise<boolean> {
    if (this.#holders.some(holders => holders.holds(commit))) return true;
    const { host } = this.subject.repo;
    for (const holders of this.#holders) {
      if (holders.holds(commit) === false) continue;
      const full = await host.findCommit(commit);
      const holds = full ? await host.contains(full, holders.sha) : false;
      holders.learn(commit, holds);
      if (holds) return true;
    }
    return false;
  }
}
