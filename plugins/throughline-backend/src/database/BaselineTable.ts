import type { Knex } from 'knex';
import type { Kind } from '../model/objects';
import type { StageKey } from '../model/stages';
import { fromJson } from './columns';

export type BaselinePurpose = 'drift' | 'running';

/** How a stage and its objects were when a check found nothing to do. */
export interface Baseline {
  /** Of the backend that judged. No other field of another version's baseline is read. */
  version: string;
  rolloutId: string;
  revision: number;
  /** Of its record of what runs, if the check was of that. */
  runningRevision?: number;
  namespace: string;
  /** The watches that must be current for the digest to mean anything. */
  kinds: Kind[];
  digest: string;
}

export interface BaselinedStage extends StageKey {
  cluster: string;
  /** Absent also if the stage has changed in the database since. */
  baseline?: Baseline;
}

interface Row extends StageKey {
  cluster: string;
  rollout_id: string;
  revision: number;
  busy: boolean;
  running_revision: number | null;
  baseline: string | null;
}

/** A row goes with its stage. */
export class BaselineTable {
  constructor(private readonly knex: Knex) {}

  /** All stages, or those whose newest rollout is in the cluster. */
  async stages(
    purpose: BaselinePurpose,
    version: string,
    cluster?: string,
  ): Promise<BaselinedStage[]> {
    const rows: Row[] = await this.knex('stages as s')
      .leftJoin('baselines as m', join =>
        join
          .on('m.app', 's.app')
          .andOn('m.stage', 's.name')
          .andOnVal('m.purpose', purpose),
      )
      .leftJoin('running as r', { 'r.app': 's.app', 'r.stage': 's.name' })
      .select(
        's.app',
        's.name as stage',
        's.cluster',
        's.rollout_id',
        's.revision',
        's.busy',
        'r.revision as running_revision',
        'm.baseline',
      )
      .where(cluster === undefined ? {} : { 's.cluster': cluster });
    return rows.map(row => {
      const baseline =
        row.baseline === null ? undefined : fromJson<Baseline>(row.baseline);
      const holds =
        baseline?.version === version &&
        !row.busy &&
        baseline.rolloutId === row.rollout_id &&
        baseline.revision === row.revision &&
        (purpose !== 'running' ||
          baseline.runningRevision === row.running_revision);
      return {
        app: row.app,
        stage: row.stage,
        cluster: row.cluster,
        baseline: holds ? baseline : undefined,
      };
    });
  }

  /** At most 500, and one for each stage. */
  async put(
    purpose: BaselinePurpose,
    baselines: Array<StageKey & { baseline: Baseline }>,
  ): Promise<void> {
    const rows = baselines
      .map(({ app, stage, baseline }) => ({
        app,
        stage,
        purpose,
        baseline: JSON.stringify(baseline),
      }))
      // In one order on all replicas, or two could each wait for the other's row.
      .sort((a, b) => (`${a.app}:${a.stage}` < `${b.app}:${b.stage}` ? -1 : 1));
    await this.knex('baselines')
      .insert(rows)
      .onConflict(['app', 'stage', 'purpose'])
      .merge(['baseline']);
  }
}
