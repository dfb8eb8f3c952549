import type { Problem } from '@throughline/backstage-plugin-common';
import type { AppDefinition, FollowRule } from '../definition';
import { quote } from '../lint/finding';
import { groupBy } from '../values/maps';
import { stated } from '../values/stated';

/** One image or chart that an app follows. */
export interface Subscription {
  kind: 'image' | 'chart';
  /** Its key in a release request: `WORKLOAD`, `WORKLOAD/CONTAINER`, or an artifact's name. */
  name: string;
  /** What its workload was called before. */
  formerNames?: string[];
  /** An image's repository, a chart's `oci://` address, or a chart's name in `repo`. */
  address: string;
  repo?: string;
  rule: FollowRule;
}

/** All that a definition follows, whether or not its Manifests are expanded. */
export function subscriptionsOf({
  workloads,
  artifacts = [],
}: Pick<AppDefinition, 'workloads' | 'artifacts'>): Subscription[] {
  return [
    ...workloads.flatMap(({ name, formerNames, follows = [] }) =>
      follows.map(({ image, container, ...rule }): Subscription => ({
        kind: 'image',
        name: container ? `${name}/${container}` : name,
        ...stated({ formerNames }),
        address: image,
        rule,
      })),
    ),
    ...artifacts.flatMap(({ name, follow }): Subscription[] => {
      if (!follow) return [];
      const { chart, repo, ...rule } = follow;
      return [
        { kind: 'chart', name, address: chart, ...stated({ repo }), rule },
      ];
    }),
  ];
}

/** The members of a group can be matched only if their versions are in one order. */
export function checkGroups(subscriptions: Subscription[]): Problem[] {
  const grouped = subscriptions.filter(({ rule }) => rule.group);
  return [...groupBy(grouped, ({ rule }) => rule.group ?? '')].flatMap(
    ([group, [first, ...rest]]): Problem[] => {
      if (rest.length === 0)
        return [
          {
            severity: 'warning',
            message: `only ${first.name} follows with the group ${quote(group)}, so it waits for nothing`,
            fix: 'Give the same group to what it must match, or remove group.',
          },
        ];
      const orderOf = ({ rule }: Subscription) => rule.order ?? 'semver';
      const other = rest.find(one => orderOf(one) !== orderOf(first));
      if (!other) return [];
      return [
        {
          severity: 'error',
          message: `in the group ${quote(group)}, ${first.name} has the order ${orderOf(first)} and ${other.name} has ${orderOf(other)}, so their versions cannot be matched`,
          fix: 'Give them the same order, or different groups.',
        },
      ];
    },
  );
}
