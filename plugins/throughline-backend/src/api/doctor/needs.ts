import type { Stage } from '../../config/Pipelines';
import { onlySetsValues } from '../../engine/releases/rehearseDelivery';

/** Verbs on one resource, that a stage uses. */
export interface Need {
  group: string;
  /** With its subresource, as in `pods/log`. */
  resource: string;
  verbs: string[];
  name?: string;
  /** The folder of `deploy/` that grants it. */
  grantedBy: string;
  /** No binding in a namespace can grant it. */
  clusterWide?: boolean;
  /** What is lost without it, where rollouts still work. */
  otherwise?: string;
}

const FOLLOW = ['list', 'watch'];
const READ = ['get', ...FOLLOW];
const WRITE = [...READ, 'create', 'patch', 'delete'];

/** Each resource is written as kubectl does: `jobs.batch`. */
function needs(
  verbs: string[],
  resources: string[],
  more: Partial<Need> = {},
): Need[] {
  return resources.map(text => {
    const [resource, ...group] = text.split('.');
    return {
      group: group.join('.'),
      resource,
      verbs,
      grantedBy: 'base',
      ...more,
    };
  });
}

const CHECKS = [
  ...needs(WRITE, ['jobs.batch']),
  ...needs(FOLLOW, ['pods']),
  ...needs(['get'], ['pods/log'], { otherwise: 'no output is kept' }),
  ...needs(['list'], ['events'], {
    otherwise: 'failures are explained less well',
  }),
];

const APPLY = needs(WRITE, [
  'deployments.apps',
  'services',
  'ingresses.networking.k8s.io',
  'horizontalpodautoscalers.autoscaling',
  'poddisruptionbudgets.policy',
]);

const WORKLOADS = [
  ...needs(READ, ['deployments.apps']),
  ...needs(
    READ,
    ['statefulsets.apps', 'daemonsets.apps', 'rollouts.argoproj.io'],
    {
      otherwise: 'workloads of that kind are not seen',
    },
  ),
];

const CLAIM = needs(['get'], ['namespaces'], {
  otherwise: 'neither consent on a namespace nor its replacement is seen',
});

const BESIDE_KEPTN = needs(
  ['list'],
  ['keptnapps.lifecycle.keptn.sh', 'keptnappcontexts.lifecycle.keptn.sh'],
  {
    otherwise:
      "where Keptn is enabled, an app's checks in Keptn's format are left to it, even if it does not run them",
  },
);

const OBSERVE = [
  ...needs(['get'], ['namespaces'], {
    otherwise: "a check may run in Keptn's operator too",
  }),
  ...needs(FOLLOW, ['namespaces'], {
    clusterWide: true,
    otherwise: 'no pods can be held',
  }),
  ...needs(
    FOLLOW,
    [
      ...[
        'apps',
        'appcontexts',
        'taskdefinitions',
        'evaluationdefinitions',
      ].map(kind => `keptn${kind}.lifecycle.keptn.sh`),
      'keptnmetrics.metrics.keptn.sh',
      'keptnmetricsproviders.metrics.keptn.sh',
    ],
    { otherwise: "Keptn's resources of that kind are not read" },
  ),
];

const FIAAS = [
  ...needs(FOLLOW, ['applications.fiaas.schibsted.io']),
  ...needs(['patch'], ['applications/status.fiaas.schibsted.io']),
  ...needs(
    ['create', 'patch', 'delete'],
    ['application-statuses.fiaas.schibsted.io'],
  ),
].map(need => ({ ...need, grantedBy: 'fiaas' }));

/** In the namespace of a stage's Application. */
export const ARGOCD_NEEDS = [
  ...needs([...READ, 'patch'], ['applications.argoproj.io']),
  ...needs(['get'], ['applicationsets.argoproj.io'], {
    otherwise: 'an ApplicationSet may undo a release unnoticed',
  }),
].map(need => ({ ...need, grantedBy: 'argocd' }));

/** In a namespace whose pods are held. */
export const GATE_NEEDS = [
  ...needs(['list'], ['replicasets.apps', 'controllerrevisions.apps']),
  ...needs(['patch', 'delete'], ['pods']),
  ...needs(['get', 'patch'], ['configmaps'], { name: 'throughline-gate' }),
  ...needs(['create'], ['configmaps']),
  ...needs(
    ['get'],
    ['mutatingadmissionpolicybindings.admissionregistration.k8s.io'],
    {
      name: 'throughline-gate',
      clusterWide: true,
      otherwise: 'a missing policy goes unnoticed',
    },
  ),
].map(need => ({ ...need, grantedBy: 'gate' }));

/** What a stage uses in its own namespace. */
export function needsOf(stage: Stage, kubernetesEvents: boolean): Need[] {
  const { driver, platform } = stage;
  const when = (condition: unknown, some: Need[]) => (condition ? some : []);
  const renders = driver !== 'observe' && !onlySetsValues(stage);
  return [
    ...CHECKS,
    ...(driver === 'apply' ? APPLY : WORKLOADS),
    ...(driver === 'observe' ? OBSERVE : [...CLAIM, ...BESIDE_KEPTN]),
    ...when(
      kubernetesEvents,
      needs(['create'], ['events'], {
        otherwise: 'no Kubernetes Events are written',
      }),
    ),
    ...when(
      stage.createNamespace,
      needs(['create'], ['namespaces'], { clusterWide: true }),
    ),
    ...when(
      renders,
      needs(FOLLOW, ['ingresses.networking.k8s.io'], {
        clusterWide: true,
        otherwise:
          "an app may take the host of another namespace's Ingress, if that is not Throughline's",
      }),
    ),
    ...when(stage.fiaasApplications, FIAAS),
    ...when(
      renders && platform.compatibility === 'fiaas',
      needs(['list'], ['resourcequotas']),
    ),
    ...when(
      driver === 'apply' && platform.tls?.waitForCertificate,
      needs(FOLLOW, ['certificates.cert-manager.io']),
    ),
    ...when(driver === 'apply', accountNeeds(platform.serviceAccounts)),
  ];
}

function accountNeeds(accounts: Stage['platform']['serviceAccounts']): Need[] {
  if (!accounts?.perWorkload) return [];
  const { roles = [], clusterRoles = [], optionalRoles = {} } = accounts;
  const bound = [
    ...roles.map(name => ({ kind: 'Role', name })),
    ...clusterRoles.map(name => ({ kind: 'ClusterRole', name })),
    ...Object.values(optionalRoles),
  ];
  const rbac = 'rbac.authorization.k8s.io';
  return [
    ...needs(WRITE, [
      'serviceaccounts',
      ...(bound.length > 0 ? [`rolebindings.${rbac}`] : []),
    ]),
    ...bound.flatMap(({ kind, name }) =>
      needs(['bind'], [`${kind.toLowerCase()}s.${rbac}`], {
        name,
        otherwise: 'it can be bound only if Throughline has all of its rights',
      }),
    ),
  ].map(need => ({ ...need, grantedBy: 'service-accounts' }));
}
