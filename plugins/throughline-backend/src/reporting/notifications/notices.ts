import type { NotificationSendOptions } from '@backstage/plugin-notifications-node';
import { plainNames } from '@throughline/backstage-plugin-common';
import { appPath, rolloutPath } from '../../model/appPath';
import { runningWeightStep } from '../../model/canary/steps';
import { describeApprovals } from '../../model/policy/describeApprovals';
import type { App } from '../../model/apps';
import type { WaitForPerson } from '../../model/promotion';
import type { RunningRecord } from '../../model/running';
import type { RolloutChange } from '../../model/tracing/spans';
import { digest } from '../../runtime/digest';
import { oneLine } from '../../runtime/oneLine';

const TOPIC = 'throughline';

/** As it waits in the outbox. */
export interface Notice extends NotificationSendOptions {
  /** What its commits are listed for, when it is sent. */
  about?: { app: string } & (
    { rollout: string } | { stage: string; release: number }
  );
}

/** For the owner, when a rollout has just failed. The scope keeps one that is sent twice from showing twice. */
export function failureNotice({
  before,
  after,
}: RolloutChange): Notice | undefined {
  const { id, app, stage, release, state, reason, target, decision } = after;
  if (state !== 'Failed' || before?.state === 'Failed' || !target.entity?.owner)
    return undefined;
  const isRollback = decision?.kind === 'rollback';
  return {
    recipients: { type: 'entity', entityRef: target.entity.owner },
    payload: {
      title: `${app}: ${isRollback ? 'the rollback to ' : ''}release ${release} failed in ${stage}`,
      description: plainNames(oneLine(reason)),
      link: rolloutPath(after),
      severity: isRollback ? 'critical' : 'high',
      topic: TOPIC,
      scope: `failed:${id}`,
    },
    about: { app, rollout: id },
  };
}

/** For the owner, when a canary has just begun to wait for a person. */
export function canaryNotice({
  before,
  after,
}: RolloutChange): Notice | undefined {
  const { id, app, stage, release, reason, target, plan } = after;
  const step = plan?.canary && runningWeightStep(after.root);
  const was = before && step && runningWeightStep(before.root);
  if (
    !step?.waitsFor ||
    (was?.id === step.id && was.waitsFor) ||
    !target.entity?.owner
  )
    return undefined;
  return {
    recipients: { type: 'entity', entityRef: target.entity.owner },
    payload: {
      title: `${app}: the canary of release ${release} in ${stage} waits for you`,
      description: oneLine(reason),
      link: rolloutPath(after),
      severity: 'normal',
      topic: TOPIC,
      scope: `canary:${step.id}`,
    },
    about: { app, rollout: id },
  };
}

/** For the owner and the approvers, but not for who asked. */
export function approvalNotice({
  app,
  stage,
  pending,
  groups,
  count,
}: WaitForPerson & { kind: 'approval' }): Notice | undefined {
  const { owner } = app.entity;
  const { release, askers, reason, since } = pending;
  const recipients = [...new Set([...groups, ...(owner ? [owner] : [])])];
  if (recipients.length === 0) return undefined;
  const asked =
    askers.length > 0
      ? `${askers[0]} asked for it${reason ? `: ${reason}` : ''}. `
      : '';
  return {
    recipients: {
      type: 'entity',
      entityRef: recipients,
      excludeEntityRef: askers.filter(asker => asker.startsWith('user:')),
    },
    payload: {
      title: `${app.name}: release ${release} needs approval for ${stage}`,
      description: plainNames(
        `${oneLine(asked)}${describeApprovals(groups, count)}.`,
      ),
      link: appPath(app),
      severity: 'normal',
      topic: TOPIC,
      scope: `approval:${app.name}:${stage}:${release}:${since}`,
    },
    about: { app: app.name, stage, release },
  };
}

/** For the owner. Each later release that lacks the same things renews this notice, and makes no other. */
export function removalNotice({
  app: { name, entity },
  stage,
  pending,
  removals,
}: WaitForPerson & { kind: 'removal' }): NotificationSendOptions | undefined {
  if (!entity.owner) return undefined;
  return {
    recipients: { type: 'entity', entityRef: entity.owner },
    payload: {
      title: `${name}: release ${pending.release} waits to enter ${stage} until a removal is confirmed`,
      description: `${removals.map(({ message }) => message).join('. ')}.`,
      link: appPath({ name, entity }),
      severity: 'high',
      topic: TOPIC,
      scope: `removal:${name}:${stage}:${digest(removals)}`,
    },
  };
}

/** For the owner, once for each spell of bad health. */
export function degradedNotice(
  { name, entity }: App,
  { stage, reason, spell, since, workloads }: RunningRecord,
): NotificationSendOptions | undefined {
  if (!entity.owner) return undefined;
  const degraded = workloads.filter(({ state }) => state === 'degraded');
  const sum = (key: 'ready' | 'desired') =>
    degraded.reduce((total, workload) => total + workload[key], 0);
  const pods =
    sum('desired') > 0
      ? `${sum('ready')} of ${sum('desired')} pods ready. `
      : '';
  return {
    recipients: { type: 'entity', entityRef: entity.owner },
    payload: {
      title: `${name} is degraded in ${stage}`,
      description: oneLine(`${pods}${reason}`),
      link: appPath({ name, entity }),
      severity: 'high',
      topic: TOPIC,
      scope: `degraded:${name}:${stage}:${spell?.since ?? since}`,
    },
  };
}

/** For the owner, once until the source is sound again. */
export function brokenSourceNotice(
  { name, entity, source, life }: App,
  now: number,
): NotificationSendOptions | undefined {
  const error = source.problems.find(({ severity }) => severity === 'error');
  if (!error || !entity.owner || !entity.source || life !== 'active')
    return undefined;
  const where = error.file ? `${error.file}: ` : '';
  return {
    recipients: { type: 'entity', entityRef: entity.owner },
    payload: {
      title: `${name}: its source is broken, so changes are not released`,
      description: oneLine(`${where}${error.message} ${error.fix}`),
      link: appPath({ name, entity }),
      severity: 'high',
      topic: TOPIC,
      scope: `source:${name}:${now}`,
    },
  };
}
