import {
  isFinished,
  type AppStatus,
  type AwaitedApproval,
  type Rollout,
  type StageStatus,
} from '@throughline/backstage-plugin-common';
import { howToResume } from '../upkeep/howToResume';

/** What a dialog is about. It is fixed at the press, so that what arrives meanwhile is never the thing confirmed. */
export type Request =
  | {
      kind:
        | 'promote'
        | 'rollBack'
        | 'withdraw'
        | 'bypass'
        | 'rejectOrReinstate'
        | 'confirmRemoval';
      release: number;
    }
  | { kind: 'retry' | 'abort'; rollout: Rollout }
  | { kind: 'approve'; approval: AwaitedApproval }
  | { kind: 'pause' | 'resume' | 'events' };

export type Right = 'promote' | 'bypass' | 'approve' | 'release';

export interface Action {
  label: string;
  /** On a button, where the release is in sight beside it. */
  verb?: string;
  /** For screen readers, which list buttons without their stages. */
  name?: string;
  /** Absent if there is nothing to ask for. */
  request?: Request;
  right?: Right;
  /** Why it cannot be used. */
  obstacle?: string;
  /** Whether the stage waits for a person to do this. */
  due?: boolean;
}

export interface Actions {
  primary?: Action;
  others: Action[];
}

/** Everything that can be done to a stage, with the one that it most calls for set apart. */
export function actionsOf(
  stage: StageStatus,
  status: AppStatus,
  approvals: AwaitedApproval[],
): Actions {
  const leaving = status.decommissioning?.some(
    each => each.stage === stage.name,
  );
  const decommissioning = leaving
    ? 'Nothing can be rolled out here until it is decommissioned'
    : undefined;
  const { promotable } = stage.traits;
  const approve = approvals
    .filter(each => each.stage === stage.name)
    .map(approving);
  const confirm = confirming(stage);
  const promote = promotable ? [promoting(stage, decommissioning)] : [];
  const retryOrAbort = stage.rollout
    ? [retryingOrAborting(stage, stage.rollout, decommissioning)]
    : [];
  const pause = pausing(stage);

  // Retry comes before Promote unless a newer release is ready, which may be the fix.
  const hasNewer = (stage.next.release ?? 0) > (stage.rollout?.release ?? 0);
  const due = [
    pause,
    ...confirm,
    ...approve,
    ...(hasNewer
      ? [...promote, ...retryOrAbort]
      : [...retryOrAbort, ...promote]),
  ].filter(action => action.due);
  const primary =
    due.find(({ obstacle }) => !obstacle) ??
    due.at(0) ??
    retryOrAbort.find(({ request }) => request?.kind === 'abort') ??
    (stage.promotion === 'manual' ? promote.at(0) : undefined);

  const all: Action[] = [
    ...promote,
    ...confirm,
    ...approve,
    ...(stage.waiting ?? []).map(({ release }): Action => ({
      label: `Withdraw release ${release}`,
      request: { kind: 'withdraw', release },
      right: 'promote',
    })),
    ...retryOrAbort,
    ...(promotable
      ? [
          rollingBack(stage, decommissioning),
          hotfixing(status, decommissioning),
          ...rejectingOrReinstating(stage),
        ]
      : []),
    pause,
    { label: 'Events', request: { kind: 'events' } },
  ];
  return { primary, others: all.filter(action => action !== primary) };
}

function promoting(
  { name, next: { release, reason }, waiting = [] }: StageStatus,
  decommissioning?: string,
): Action {
  const action = {
    label: 'Promote',
    name: `Promote to ${name}`,
    right: 'promote',
  } as const;
  if (decommissioning || release === undefined)
    return { ...action, obstacle: decommissioning ?? reason };
  if (waiting.some(pending => pending.release === release))
    return { ...action, obstacle: `Release ${release} is already in line` };
  return { ...action, request: { kind: 'promote', release }, due: true };
}

/** Only for the newest in line: to confirm an older one would let a slip in that has been put right since. */
function confirming({ name, waiting = [] }: StageStatus): Action[] {
  const newest = waiting.at(0);
  if (!newest?.waitingFor.some(({ kind }) => kind === 'removal')) return [];
  const { release } = newest;
  return [
    {
      label: `Review what release ${release} removes`,
      verb: 'Review removal',
      name: `Review removal by release ${release} in ${name}`,
      request: { kind: 'confirmRemoval', release },
      right: 'release',
      due: true,
    },
  ];
}

function approving(approval: AwaitedApproval): Action {
  const label = `Approve release ${approval.pending.release}`;
  return {
    label,
    verb: 'Approve',
    name: `${label} for ${approval.stage}`,
    request: { kind: 'approve', approval },
    // It covers the permission too.
    obstacle: approval.obstacle,
    due: true,
  };
}

function retryingOrAborting(
  { name, traits }: StageStatus,
  rollout: Rollout,
  decommissioning?: string,
): Action {
  const right = 'promote';
  if (!isFinished(rollout.state))
    return {
      label: 'Abort',
      name: `Abort ${name}`,
      request: { kind: 'abort', rollout },
      right,
    };
  const succeeded = rollout.state === 'Succeeded';
  const pointless =
    succeeded && traits.promotable
      ? `Release ${rollout.release} succeeded, so there is nothing to retry`
      : undefined;
  return {
    label: 'Retry',
    name: `Retry ${name}`,
    request: { kind: 'retry', rollout },
    right,
    obstacle: decommissioning ?? pointless,
    due: !succeeded && !decommissioning,
  };
}

function rollingBack(
  { rollback }: StageStatus,
  decommissioning?: string,
): Action {
  const release = rollback?.release;
  if (decommissioning || release === undefined)
    return {
      label: 'Roll back',
      obstacle:
        decommissioning ??
        rollback?.reason ??
        'There is no earlier good release here',
    };
  return {
    label: `Roll back to release ${release}`,
    request: { kind: 'rollBack', release },
    right: 'promote',
  };
}

function hotfixing({ release }: AppStatus, decommissioning?: string): Action {
  if (decommissioning || !release)
    return {
      label: 'Hotfix',
      obstacle: decommissioning ?? 'There is no release yet',
    };
  return {
    label: 'Hotfix',
    request: { kind: 'bypass', release: release.id },
    right: 'bypass',
  };
}

function rejectingOrReinstating({ rollout, rejected }: StageStatus): Action[] {
  if (!rollout) return [];
  const { release } = rollout;
  return [
    {
      label: `${rejected ? 'Reinstate' : 'Reject'} release ${release}`,
      request: { kind: 'rejectOrReinstate', release },
      right: 'approve',
    },
  ];
}

function pausing({ name, pause }: StageStatus): Action {
  const right = 'promote';
  if (!pause) return { label: 'Pause', request: { kind: 'pause' }, right };
  return {
    label: 'Resume',
    name: `Resume ${name}`,
    request: { kind: 'resume' },
    right,
    obstacle: howToResume(pause),
    due: true,
  };
}
