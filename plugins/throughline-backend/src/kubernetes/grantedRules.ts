import type {
  V1ResourceRule,
  V1SelfSubjectRulesReview,
} from '@kubernetes/client-node';
import { isRefusal } from '../model/errors/KubernetesError';
import { Outage } from '../model/errors/Outage';
import type { Resource } from '../model/objects';
import type { ApiClient } from './ApiClient';

/**
 * What the backend may do in a namespace, from one request. It is empty if the cluster does not tell, or has an authorizer
 * that cannot list its rules, since that one might deny what the others grant.
 */
export async function readGrantedRules(
  client: Pick<ApiClient, 'json'>,
  namespace: string,
): Promise<V1ResourceRule[]> {
  try {
    const { status } = await client.json<V1SelfSubjectRulesReview>({
      method: 'POST',
      path: '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews',
      body: { spec: { namespace } },
    });
    return status && !status.incomplete ? (status.resourceRules ?? []) : [];
  } catch (error) {
    if (isRefusal(error instanceof Outage ? error.cause : error)) return [];
    throw error;
  }
}

/** Whether a namespace's rules prove the right to every object of a kind. False proves nothing. */
export function provesRight(
  rules: V1ResourceRule[],
  {
    root,
    plural,
    namespaced,
  }: Pick<Resource, 'root' | 'plural' | 'namespaced'>,
  verb: string,
): boolean {
  // A RoleBinding's rules are listed too, though they give no right to a cluster-wide kind.
  if (!namespaced) return false;
  const group = root.startsWith('apis/') ? root.split('/')[1] : '';
  const has = (list: string[] | undefined, wanted: string) =>
    list?.some(each => each === wanted || each === '*');
  return rules.some(
    rule =>
      !rule.resourceNames?.length &&
      has(rule.apiGroups, group) &&
      has(rule.resources, plural) &&
      has(rule.verbs, verb),
  );
}
