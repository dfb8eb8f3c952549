import {
  groupCommits,
  type Commit,
  type CommitGroup,
  type Lineage,
} from '@throughline/backstage-plugin-common';
import { activityOf, presentOf } from '../trace/activityOf';
import { foldTime, type TimeScale } from '../trace/foldTime';
import { followLinks, type OutsideTrace } from './followLinks';
import { lanesOf, type Lane } from './lanesOf';
import { waitsBefore, waitsWithin, type Waited } from './waitsOf';

/** The line from the release or a lane, down the rows, to a lane that came from it. */
export interface Connector {
  x: number;
  /** Indexes of lanes. The release is -1. */
  source: number;
  target: number;
}

export interface PlacedLane extends Lane {
  before: Waited[];
  within: Waited[];
}

export interface Written {
  group: CommitGroup;
  /** Only if there are several. */
  repo?: string;
  /** Never after the release, whatever the author's clock said. */
  at?: number;
}

export interface LineageLayout {
  /** Earliest first. */
  written: Written[];
  lanes: PlacedLane[];
  connectors: Connector[];
  scale: TimeScale;
  /** When the release was made, which is all that is known of its CI run's time. */
  releasedAt: number;
  outside: OutsideTrace[];
}

/** Everything that the picture draws, on an axis of about `width` pixels. */
export function layOutLineage(
  lineage: Lineage,
  now: number,
  width: number,
  commits: Commit[] = [],
): LineageLayout {
  const { generations, outside } = followLinks(lineage);
  const spans = generations.flat().flatMap(rollout => rollout.spans);
  const present = presentOf(spans, now);
  const lanes = lanesOf(generations, present);
  // A discovered app's stages may have a release each, and the first of them is where it began.
  const releasedAt = Math.min(
    present,
    ...lanes.flatMap(({ from, rollout }) =>
      rollout.releasedAt ? [from, Date.parse(rollout.releasedAt)] : from,
    ),
  );
  const { moments, work } = activityOf(spans, present);
  const written = writtenOf(commits, releasedAt);
  // The earliest alone, since a fold for each commit would leave the rollouts no room.
  const start = written.at(0)?.at ?? releasedAt;
  const scale = foldTime(
    { moments: [start, releasedAt, ...moments], work },
    width,
  );
  const folds = scale.stretches.filter(stretch => stretch.folded);
  return {
    written,
    lanes: lanes.map(lane => ({
      ...lane,
      before: waitsBefore(lane, releasedAt),
      within: waitsWithin(lane, folds, present),
    })),
    connectors: lanes.flatMap(({ parents, from }, target) =>
      parents.length === 0
        ? { x: scale.x(releasedAt), source: -1, target }
        : parents.map(parent => ({
            // What something else deploys can arrive before the stage before has finished.
            x: scale.x(Math.min(parent.to, from)),
            source: lanes.indexOf(parent),
            target,
          })),
    ),
    scale,
    releasedAt,
    outside,
  };
}

function writtenOf(commits: Commit[], releasedAt: number): Written[] {
  const repos = groupCommits(commits);
  return repos
    .flatMap(({ name, groups }) =>
      groups.map(group => ({
        group,
        repo: repos.length > 1 ? name : undefined,
        at: group.authoredAt
          ? Math.min(Date.parse(group.authoredAt), releasedAt)
          : undefined,
      })),
    )
    .sort((a, b) => (a.at ?? releasedAt) - (b.at ?? releasedAt));
}
