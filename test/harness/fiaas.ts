import { REPO_ROOT } from '@throughline/demo';
import { waitFor } from '@throughline/local-stack';
import { kubectlIn } from './cluster';

// FIAAS's daemon does not run here: tests create what it would have left, and act as its pipelines do.
const FIAAS = 'fiaas.schibsted.io/v1';

/** In full, as Argo CD has Applications too. */
export const APPLICATIONS = 'applications.fiaas.schibsted.io';

export const FIAAS_PLATFORM = {
  compatibility: 'fiaas',
  ingressSuffixes: ['{{ namespace }}.example.com'],
};

export const application = (name: string, id: string, more: object = {}) => ({
  apiVersion: FIAAS,
  kind: 'Application',
  metadata: { name, labels: { 'fiaas/deployment_id': id } },
  spec: {
    application: name,
    image: 'registry.example.com/app:1',
    config: { version: 3 },
    ...more,
  },
});

export async function installFiaasCrds() {
  const kubectl = kubectlIn('default');
  const file = `--filename=${REPO_ROOT}/deploy/fiaas/definitions.yaml`;
  // Two test files may install them at once.
  await waitFor("FIAAS's kinds to be served", async () => {
    await kubectl.run('apply', file);
    return kubectl.list(`${APPLICATIONS},application-statuses`);
  });
}

/** The garbage collector looks for new kinds every 30 seconds, and misses the deletions from before that. */
export async function untilApplicationsAreCollected(namespace: string) {
  const kubectl = kubectlIn(namespace);
  await kubectl.run('create', 'namespace', namespace);
  await kubectl.apply(application('probe', 'probe'));
  // Only the garbage collector completes such a deletion.
  await kubectl.run(
    'delete',
    APPLICATIONS,
    'probe',
    '--cascade=foreground',
    '--timeout=120s',
  );
}

/** Objects as the daemon writes them: whole, under its own name, and owned by the Application. */
export async function leaveAsFiaas(
  kubectl: ReturnType<typeof kubectlIn>,
  name: string,
) {
  const { uid } = (await kubectl.get(APPLICATIONS, name)).metadata;
  const labels = {
    app: name,
    'fiaas/version': '0',
    'fiaas/deployment_id': 'old',
  };
  const metadata = {
    name,
    labels,
    ownerReferences: [
      {
        apiVersion: FIAAS,
        kind: 'Application',
        name,
        uid,
        controller: true,
        blockOwnerDeletion: true,
      },
    ],
  };
  const container = {
    name,
    image: 'registry.example.com/app:0',
    env: [{ name: 'DROPPED', value: '1' }],
    livenessProbe: { tcpSocket: { port: 8080 } },
  };
  const backend = { service: { name, port: { number: 80 } } };
  const objects = [
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: {
        replicas: 3,
        selector: { matchLabels: { app: name } },
        template: { metadata: { labels }, spec: { containers: [container] } },
      },
    },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: {
        selector: { app: name },
        ports: [{ name: 'http', port: 80, targetPort: 8080 }],
      },
    },
    {
      apiVersion: 'autoscaling/v1',
      kind: 'HorizontalPodAutoscaler',
      metadata,
      spec: {
        scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name },
        minReplicas: 2,
        maxReplicas: 5,
        targetCPUUtilizationPercentage: 50,
      },
    },
    {
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata,
      spec: { maxUnavailable: 1, selector: { matchLabels: { app: name } } },
    },
    {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'Ingress',
      metadata,
      spec: { defaultBackend: backend },
    },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'Ingress',
      metadata: { ...metadata, name: `${name}-9` },
      spec: { defaultBackend: backend },
    },
  ];
  for (const object of objects) await kubectl.create(object, 'python-requests');
  await kubectl.create(
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { ...metadata, name: `${name}-canary` },
    },
    'python-requests',
  );
}
