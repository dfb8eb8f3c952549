import type { Problem } from '@throughline/backstage-plugin-common';
import type { AppEntity } from '../model/apps';
import type { Placement, Snapshot } from '../model/releases/types';
import { messageOf } from '../runtime/messageOf';
import type { OriginRules } from '../sources/sourceRepoOf';
import { originOf } from './originOf';

/** The workloads in whose origins a stage could open no release pull request. */
export function rehearseOrigins(
  entity: AppEntity,
  { stage, snapshot, target: { releasePullRequest: target } }: Placement,
  rules: OriginRules,
  previous?: Snapshot,
): Problem[] {
  if (!target) return [];
  // No cut has judged the origins of a FIAAS Application's release.
  const accepted = previous?.application ? undefined : previous;
  return snapshot.workloads.flatMap(({ name }): Problem[] => {
    try {
      originOf(name, { entity, snapshot, target, accepted }, rules);
      return [];
    } catch (error) {
      return [
        {
          severity: 'error',
          message: `Stage ${stage} cannot open a release pull request for ${name}.`,
          fix: `${messageOf(error)}.`,
        },
      ];
    }
  });
}
