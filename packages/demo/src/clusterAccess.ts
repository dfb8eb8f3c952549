import {
  CoreV1Api,
  type KubernetesObject,
  type V1PolicyRule,
} from '@kubernetes/client-node';
import { readFileSync } from 'node:fs';
import { loadKubeconfig } from './kubeconfig';
import { applyAll } from './manifests';

const NAMESPACE = 'throughline';

/** Gives a service account a role, in one namespace or in all, and returns a token for it. */
export async function grantAccess(
  kubeconfigFile: string,
  account: string,
  role: string | V1PolicyRule[],
  namespace?: string,
): Promise<string> {
  const kubeconfig = loadKubeconfig(kubeconfigFile);
  const rbac = 'rbac.authorization.k8s.io';
  const metadata = { name: account };
  const objects: Array<KubernetesObject & Record<string, unknown>> = [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } },
    {
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      metadata: { ...metadata, namespace: NAMESPACE },
    },
    ...(typeof role === 'string'
      ? []
      : [
          {
            apiVersion: `${rbac}/v1`,
            kind: 'ClusterRole',
            metadata,
            rules: role,
          },
        ]),
    {
      apiVersion: `${rbac}/v1`,
      kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding',
      metadata: { ...metadata, namespace },
      roleRef: {
        apiGroup: rbac,
        kind: 'ClusterRole',
        name: typeof role === 'string' ? role : account,
      },
      subjects: [
        { kind: 'ServiceAccount', name: account, namespace: NAMESPACE },
      ],
    },
  ];
  await applyAll(kubeconfig, objects);

  const { status } = await kubeconfig
    .makeApiClient(CoreV1Api)
    .createNamespacedServiceAccountToken({
      name: account,
      namespace: NAMESPACE,
      body: { spec: { audiences: [], expirationSeconds: 90 * 24 * 3600 } },
    });
  if (!status?.token)
    throw new Error(`The API server gave no token for ${account}.`);
  return status.token;
}

/** The Kubernetes plugin's entry for a kubeconfig's cluster. With no token given, it takes the kubeconfig's own, if any. */
export function clusterConfig(
  kubeconfigFile: string,
  name: string,
  token?: string,
): object | undefined {
  const kubeconfig = loadKubeconfig(kubeconfigFile);
  const cluster = kubeconfig.getCurrentCluster();
  if (!cluster)
    throw new Error(
      `${kubeconfigFile} has no current context. Choose one with "kubectl config use-context".`,
    );
  const serviceAccountToken = token ?? kubeconfig.getCurrentUser()?.token;
  if (!serviceAccountToken) return undefined;
  return {
    name,
    url: cluster.server,
    caData: cluster.caFile
      ? readFileSync(cluster.caFile, 'base64')
      : cluster.caData,
    skipTLSVerify: cluster.skipTLSVerify,
    skipMetricsLookup: true,
    authProvider: 'serviceAccount',
    serviceAccountToken,
  };
}

export function serverOf(kubeconfigFile: string): string {
  return loadKubeconfig(kubeconfigFile).getCurrentCluster()?.server ?? '';
}
