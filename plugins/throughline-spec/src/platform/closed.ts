import { matchesPattern } from './placeholders';

/** The lists under `platform.opened` that rendering reads. */
export type Closable = 'annotations' | 'labels' | 'tolerations';

const INJECTS = "it can inject configuration into the cluster's ingress";
const ADDS_HOSTS = 'it can add hosts';
const GRANTS_ROLE = 'it can grant a cloud role';

/** Each reason, with its patterns for a key in lower case. Most controllers let the operator change their prefix. */
const CLOSED: Record<Closable, Record<string, string[]>> = {
  annotations: {
    [INJECTS]: [
      // ingress-nginx, F5's NGINX and HAProxy Technologies' controller.
      '*snippet',
      '*snippets',
      '*/route-acl',
      // HAProxy Ingress.
      'haproxy-ingress.github.io/config-*',
      'ingress.kubernetes.io/config-*',
      // Traefik writes the value into the router's rule.
      'traefik.ingress.kubernetes.io/router.pathmatcher',
      // A member of a group adds rules to a load balancer that others use.
      'alb.ingress.kubernetes.io/group.*',
      'alb.ingress.kubernetes.io/actions.*',
      'zalando.org/skipper-filter',
      'zalando.org/skipper-predicate',
      'zalando.org/skipper-routes',
      'getambassador.io/config',
    ],
    [ADDS_HOSTS]: [
      '*/server-alias*',
      '*/from-to-www-redirect',
      '*/redirect-from*',
      'alb.ingress.kubernetes.io/conditions.*',
      'appgw.ingress.kubernetes.io/hostname-extension',
      'konghq.com/host-aliases',
      'konghq.com/snis',
      'traefik.ingress.kubernetes.io/router.tls.domains.*',
      'external-dns.*/*hostname',
      'cert-manager.io/common-name',
      'cert-manager.io/alt-names',
      'cert-manager.io/*-sans',
    ],
    [GRANTS_ROLE]: [
      // kube2iam and kiam.
      'iam.amazonaws.com/*',
      'eks.amazonaws.com/role-arn',
      'iam.gke.io/*',
      'azure.workload.identity/client-id',
      'azure.workload.identity/tenant-id',
      'pod-identity.alibabacloud.com/role-name',
    ],
  },
  labels: {
    [GRANTS_ROLE]: ['aadpodidbinding', 'azure.workload.identity/use'],
  },
  tolerations: {
    'it lets pods run on the control plane, or on nodes that are kept for the system':
      [
        'node-role.kubernetes.io/control-plane',
        'node-role.kubernetes.io/controlplane',
        'node-role.kubernetes.io/master',
        'node-role.kubernetes.io/etcd',
        'criticaladdonsonly',
      ],
  },
};

/** Why a repo needs the operator's consent for a key and its value, if it does. The key `*` is every taint's. */
export function explainClosed(
  kind: Closable,
  key: string,
  value: string,
): string | undefined {
  if (key === '*') return "it tolerates every taint, the control plane's too";
  const lower = key.toLowerCase();
  const reason = Object.entries(CLOSED[kind]).find(([, patterns]) =>
    patterns.some(pattern => matchesPattern(pattern, lower)),
  )?.[0];
  // ingress-nginx writes many values into nginx.conf as they are, and there a semicolon starts another directive.
  const endsDirective =
    key.startsWith('nginx.ingress.kubernetes.io/') && value.includes(';');
  return reason ?? (endsDirective ? `with its ";", ${INJECTS}` : undefined);
}
