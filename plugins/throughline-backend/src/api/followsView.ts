import type * as api from '@throughline/backstage-plugin-common';
import type { App } from '../model/apps';
import {
  describeAddress,
  describeRule,
  trackOf,
} from '../model/following/describe';
import type { Following } from '../model/following/types';

export function followsView(
  { source }: App,
  following: Following | undefined,
): api.Follow[] | undefined {
  return source.subscriptions?.map(subscription => {
    const { kind, name, rule } = subscription;
    const { latest, reason, problem, warning } = trackOf(
      following,
      subscription,
    );
    return {
      kind,
      name,
      address: describeAddress(subscription),
      rule: describeRule(rule),
      group: rule.group,
      latest,
      reason,
      problem: problem ?? warning,
    };
  });
}

/** CI may still end the wait, but need not if all that is awaited is followed. */
export function asFollowedWait(
  wait: api.CiWait | undefined,
  { source: { subscriptions = [] } }: App,
): api.CiWait | undefined {
  const awaited = [...(wait?.workloads ?? []), ...(wait?.artifacts ?? [])];
  const isFollowed = (name: string) =>
    subscriptions.some(one => one.name.split('/')[0] === name);
  return wait && awaited.length > 0 && awaited.every(isFollowed)
    ? {
        ...wait,
        reason: `Waiting for a first tag of ${awaited.join(', ')} to be pushed.`,
      }
    : wait;
}
