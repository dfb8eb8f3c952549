import { ANNOTATION_APPLIED_COMMIT } from '@throughline/backstage-plugin-common';
import { askHost, type PacedStep } from '../../../gitHosts/askHost';
import type { HostedRepo } from '../../../gitHosts/HostedRepo';
import { isDelivery, leavesOf } from '../../../model/rollouts/tree';
import type { AskWitnesses } from '../../../workloads/evidence/awaitEvidence';
import type {
  EvidenceStep,
  Testimony,
  TrackedValue,
} from '../../../workloads/evidence/types';
import { fileFor } from '../files/setVersions';
import type { GitContext } from '../GitContext';
import { readAppliers, type Applier } from './readAppliers';
import { testimonyOf, type Kinship } from './testimonyOf';
import type { Report } from './types';

export interface GitEvidenceStep extends EvidenceStep, PacedStep {
  /** Of the commits that are reported now. */
  kinships?: Record<string, Kinship>;
}

const WAYS = [
  `have what applies the repo annotate a workload with ${ANNOTATION_APPLIED_COMMIT}=COMMIT`,
  "name its Flux or Argo CD object in the stage's git.appliedBy",
];

/** Asks what applies the repo which commit it is at, and the Git host whether that contains the rollout's. */
export const askAppliers =
  (context: GitContext): AskWitnesses<GitEvidenceStep> =>
  async (stored, { values, workloads, changedAt }) => {
    const { rollout, snapshot, destination, gitHosts } = context;
    const edit = destination.edit ?? {};
    const ours =
      leavesOf(rollout.root)
        .filter(isDelivery)
        .findLast(({ revision }) => revision)?.revision ?? '';
    const appliers = await readAppliers(context, workloads);
    const reportsOn = (value: TrackedValue): Array<[Applier, Report]> => {
      const file = fileFor(value, edit) ?? '';
      // A Kustomization is done once it has applied a HelmRelease, or its values, and Helm may not have run yet.
      const byHelm =
        file !== edit.kustomization &&
        appliers.some(({ kind }) => kind === 'HelmRelease');
      return appliers
        .filter(
          ({ kind }) => kind !== (byHelm ? 'Kustomization' : 'HelmRelease'),
        )
        .flatMap(applier =>
          applier
            .reportsOn({ value, file, changedAt })
            .map((report): [Applier, Report] => [applier, report]),
        );
    };

    const commits = new Set(
      values.flatMap(reportsOn).flatMap(([, { commit }]) => commit ?? []),
    );
    const kinships: Record<string, Kinship> = {};
    let step = stored;
    let wakeAt: number | undefined;
    let trouble: Testimony | undefined;
    for (const commit of commits) {
      const known = ours.startsWith(commit)
        ? 'contains'
        : stored.kinships?.[commit];
      if (known) kinships[commit] = known;
    }
    // One at a time, since they share the step's pacing.
    for (const commit of [...commits].filter(each => !kinships[each])) {
      const asked = askHost(context, step, commit, () =>
        kinshipOf(gitHosts.repo(destination.repo), commit, ours),
      );
      step = asked.step;
      if (!asked.answered) {
        wakeAt = asked.wakeAt;
        if (step.pacing)
          trouble = {
            verdict: 'missing',
            reason: `${destination.repo} cannot be asked about commit ${commit.slice(0, 7)}`,
          };
        break;
      }
      kinships[commit] = asked.value;
    }

    const on = (value: TrackedValue): Testimony[] => [
      ...(trouble ? [trouble] : []),
      ...reportsOn(value).map(([applier, report]) => ({
        ...testimonyOf(
          report,
          report.commit ? kinships[report.commit] : undefined,
          ours,
        ),
        // Where the release names its workloads, the applier's others may be another app's.
        workloads: snapshot.workloads.length === 0 ? applier.workloads : [],
      })),
    ];
    return {
      step: { ...step, kinships },
      wakeAt,
      witnesses: { on, ways: WAYS },
    };
  };

async function kinshipOf(
  repo: HostedRepo,
  commit: string,
  ours: string,
): Promise<Kinship> {
  const full = await repo.findCommit(commit);
  if (!full) return 'foreign';
  return (await repo.contains(full, ours)) ? 'contains' : 'lacks';
}
