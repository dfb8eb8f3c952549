import type { DoctorFinding } from '@throughline/backstage-plugin-common';
import type { GrantedRight } from '../../model/rights';
import type { AccessReviews } from './AccessReviews';

/** A right, and where. With no namespace, only a right across the cluster is known to meet it. */
export interface Demand {
  right: GrantedRight;
  namespace?: string;
}

/** Where rights are per namespace, each takes some fifty requests. */
const NAMESPACES_ASKED = 50;
const NAMESPACES_NAMED = 3;

export async function examineRights(
  cluster: string,
  reviews: AccessReviews,
  demands: Demand[],
): Promise<DoctorFinding[]> {
  if (await reviews.allows({ group: '*', resource: '*' }, '*'))
    return [
      {
        area: 'rights',
        status: 'warning',
        message: `In cluster ${cluster}, Throughline may do anything.`,
        fix: 'Give it the role in deploy/base instead.',
      },
    ];

  const all = [
    ...new Set(demands.flatMap(({ namespace }) => namespace ?? [])),
  ].sort();
  const asked = new Set(all.slice(0, NAMESPACES_ASKED));
  const unasked = new Set<string>();
  const byRight = Map.groupBy(demands, ({ right }) => JSON.stringify(right));
  const found = await Promise.all(
    [...byRight.values()].map(async same => {
      const { right } = same[0];
      const lackedIn = async (namespace?: string) => {
        const answers = await Promise.all(
          right.verbs.map(verb => reviews.allows(right, verb, namespace)),
        );
        return right.verbs.filter((_, index) => !answers[index]);
      };
      const across = await lackedIn();
      if (across.length === 0) return [];
      const namespaces = [
        ...new Set(same.flatMap(({ namespace }) => namespace ?? [])),
      ].sort();
      if (right.clusterWide || namespaces.length === 0)
        return [lack(cluster, right, across)];

      for (const namespace of namespaces)
        if (!asked.has(namespace)) unasked.add(namespace);
      const lacks = await Promise.all(
        namespaces
          .filter(namespace => asked.has(namespace))
          .map(async namespace => ({
            namespace,
            verbs: await lackedIn(namespace),
          })),
      );
      return [...Map.groupBy(lacks, ({ verbs }) => verbs.join()).values()]
        .filter(([{ verbs }]) => verbs.length > 0)
        .map(group =>
          lack(
            cluster,
            right,
            group[0].verbs,
            group.map(({ namespace }) => namespace),
          ),
        );
    }),
  );

  const findings = found.flat();
  if (unasked.size > 0)
    findings.push({
      area: 'rights',
      status: 'warning',
      message: `In cluster ${cluster}, only the first ${NAMESPACES_ASKED} namespaces were examined, and not ${some([...unasked].sort())}.`,
    });
  return findings.length > 0
    ? findings
    : [
        {
          area: 'rights',
          status: 'ok',
          message: `In cluster ${cluster}, Throughline has the rights that its stages need.`,
        },
      ];
}

function lack(
  cluster: string,
  { group, resource, name, grantedBy, otherwise }: GrantedRight,
  verbs: string[],
  namespaces?: string[],
): DoctorFinding {
  const what = [resource, name && `"${name}"`, group && `(${group})`]
    .filter(Boolean)
    .join(' ');
  const where = namespaces
    ? `in namespace ${some(namespaces)}`
    : 'across the cluster';
  return {
    area: 'rights',
    status: otherwise ? 'warning' : 'error',
    message: `In cluster ${cluster}, Throughline cannot ${verbs.join(', ')} ${what} ${where}${otherwise ? `, so ${otherwise}` : ''}.`,
    fix: explainFix(verbs, grantedBy),
    missing: { cluster, verbs, group, resource, name, namespaces },
  };
}

function some(names: string[]): string {
  const more = names.length - NAMESPACES_NAMED;
  return (
    names.slice(0, NAMESPACES_NAMED).join(', ') +
    (more > 0 ? ` and ${more} more` : '')
  );
}

function explainFix(verbs: string[], grantedBy: string | undefined): string {
  if (verbs.includes('bind'))
    return 'Add a rule that may bind it to the ClusterRole throughline.';
  return grantedBy
    ? `Apply deploy/${grantedBy}, and bind its role there.`
    : 'Add a rule for it to the ClusterRole throughline.';
}
