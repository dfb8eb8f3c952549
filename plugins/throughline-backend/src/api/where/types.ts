import type { Whereabouts } from '@throughline/backstage-plugin-common';
import type { Changes } from '../../engine/changes/Changes';
import type { HostedRepo } from '../../gitHosts/HostedRepo';
import type { CommitRange } from '../../model/changes/types';
import type { ReadServices } from '../readStatus';

export interface WhereServices extends Pick<
  ReadServices,
  'store' | 'pipelines' | 'clock'
> {
  changes: Changes;
}

/** One of the repos that an app's releases are made from. */
export interface AppRepo {
  key: string;
  host: HostedRepo;
  ranges: CommitRange[];
}

/** The commit or pull request that was asked for. */
export interface Subject extends Pick<
  Whereabouts,
  'sha' | 'url' | 'subject' | 'pullRequest' | 'mergedAs'
> {
  repo: AppRepo;
  /** A release holds it if its history has any of these. */
  shas: string[];
}
