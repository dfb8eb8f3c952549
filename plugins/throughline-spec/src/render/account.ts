import { error, quote, warning } from '../lint/finding';
import { didYouMean, fixForPlatformName, suggest } from '../lint/suggest';
import { hashText, toName } from '../values/names';
import type { Manifest, Rendering } from './manifest';
import { objectMetadata } from './metadata';

const RBAC_GROUP = 'rbac.authorization.k8s.io';

type Role = { kind: string; name: string };

/** The workload's own ServiceAccount and its RoleBindings, if the operator gives workloads one. */
export function renderAccount(rendering: Rendering): Manifest[] {
  const { platform, cluster, settings, report } = rendering;
  const chosen = chosenRoles(rendering);
  const {
    perWorkload,
    roles = [],
    clusterRoles = [],
  } = platform.serviceAccounts ?? {};
  if (!perWorkload) {
    const cause = 'workloads here have no service account of their own';
    const fix =
      'Remove it, or ask the operator to set platform.serviceAccounts.perWorkload.';
    if (chosen.length > 0)
      report(
        error(
          ['service_account', 'roles'],
          `no role can be bound, because ${cause}`,
          fix,
        ),
      );
    if (settings.annotations?.service_account)
      report(
        warning(
          ['annotations', 'service_account'],
          `annotations.service_account is ignored, because ${cause}`,
          fix,
        ),
      );
    return [];
  }

  const pullSecrets = cluster?.defaultImagePullSecrets ?? [];
  const account: Manifest = {
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: objectMetadata(rendering, 'service_account'),
    imagePullSecrets:
      pullSecrets.length > 0 ? pullSecrets.map(name => ({ name })) : undefined,
  };
  const bindings = [
    ...roles.map(name => ({ kind: 'Role', name })),
    ...clusterRoles.map(name => ({ kind: 'ClusterRole', name })),
    ...chosen,
  ].map(role => renderBinding(rendering, role));
  return [
    ...(cluster?.foreignServiceAccount ? [] : [account]),
    ...new Map(
      bindings.map(binding => [binding.metadata.name, binding]),
    ).values(),
  ];
}

function chosenRoles({ platform, settings, report }: Rendering): Role[] {
  const offered = platform.serviceAccounts?.optionalRoles ?? {};
  return (settings.service_account?.roles ?? []).flatMap((role, index) => {
    if (Object.hasOwn(offered, role)) return [offered[role]];
    const names = Object.keys(offered);
    report(
      error(
        ['service_account', 'roles', index],
        `the operator offers no role ${quote(role)}${didYouMean(suggest(role, names))}`,
        fixForPlatformName(names, 'serviceAccounts.optionalRoles'),
      ),
    );
    return [];
  });
}

function renderBinding(rendering: Rendering, role: Role): Manifest {
  const { name, namespace } = rendering;
  // A binding's role cannot change, so another role needs another name.
  const hash = hashText(`${name}/${role.kind}/${role.name}`);
  return {
    apiVersion: `${RBAC_GROUP}/v1`,
    kind: 'RoleBinding',
    metadata: {
      ...objectMetadata(rendering, 'role_binding'),
      name: `${name}-${toName(role.name)}-${hash}`,
    },
    roleRef: { apiGroup: RBAC_GROUP, ...role },
    subjects: [{ kind: 'ServiceAccount', name, namespace }],
  };
}
