import {
  KubernetesObjectApi,
  PatchStrategy,
  type KubeConfig,
  type KubernetesObject,
} from '@kubernetes/client-node';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { REPO_ROOT } from './paths';

/** The documents in one of the checkout's YAML files. */
export function readManifests<T = KubernetesObject>(file: string): T[] {
  return parseAllDocuments(readFileSync(join(REPO_ROOT, file), 'utf8')).map(
    document => document.toJS(),
  );
}

/** Applies objects in order, as `kubectl apply --server-side --force-conflicts` does. */
export async function applyAll(
  kubeconfig: KubeConfig,
  objects: KubernetesObject[],
  manager = 'demo',
): Promise<void> {
  const api = KubernetesObjectApi.makeApiClient(kubeconfig);
  for (const object of objects)
    await api.patch(
      object,
      undefined,
      undefined,
      manager,
      true,
      PatchStrategy.ServerSideApply,
    );
}
