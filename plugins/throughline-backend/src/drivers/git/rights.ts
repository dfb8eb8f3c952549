import type { Platform } from '@throughline/backstage-plugin-spec';
import { FOLLOW, READ, rights, type GrantedRight } from '../../model/rights';
import { rightsToApply } from '../../workloads/writing/rights';
import type { GitSettings } from './settings';

const APPLIERS = rights(
  FOLLOW,
  [
    'kustomizations.kustomize.toolkit.fluxcd.io',
    'helmreleases.helm.toolkit.fluxcd.io',
    'applications.argoproj.io',
  ],
  {
    clusterWide: true,
    otherwise:
      'a release that changes a chart or a value may wait for evidence that it has been applied',
  },
);

/** What it takes to see a commit arrive. */
export function rightsToSee(
  { edit }: GitSettings,
  platform: Platform,
): GrantedRight[] {
  if (edit) return APPLIERS;
  return rightsToApply(platform)
    .map(right => ({
      ...right,
      verbs: right.verbs.filter(verb => READ.includes(verb)),
    }))
    .filter(({ verbs }) => verbs.length > 0);
}
