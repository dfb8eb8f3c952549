import type {
  FollowRule,
  Subscription,
} from '@throughline/backstage-plugin-spec';
import { digest } from '../../runtime/digest';
import type { Following, Track } from './types';

/** Such as `semver ^1.0.0`. */
export function describeRule({
  semver,
  pattern,
  order,
  tag,
}: FollowRule): string {
  return [
    tag && `tag ${tag}`,
    pattern && `pattern ${pattern}`,
    semver ? `semver ${semver}` : order && `${order} order`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function describeAddress({ address, repo }: Subscription): string {
  return repo ? `${repo.replace(/\/$/, '')}/${address}` : address;
}

/** What is remembered of a subscription, unless that was under another rule. */
export function trackOf(
  following: Following | undefined,
  { name, address, repo, rule: { group: _group, ...choice } }: Subscription,
): Track {
  const rule = digest([address, repo, choice]);
  const track = following?.tracks[name];
  return track?.rule === rule ? track : { rule, waiting: [] };
}
