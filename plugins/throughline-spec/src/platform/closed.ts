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

/** Annotations whose value names a Secret or a ConfigMap, as `NAME` or `NAMESPACE/NAME`. The controller reads it with its own rights. */
const REFERENCES = [
  '*/auth-secret',
  '*/auth-tls-secret',
  '*/auth-proxy-set-headers',
  '*/custom-headers',
  '*/fastcgi-params-configmap',
  '*/proxy-ssl-secret',
  '*/secure-crt-secret',
  '*/secure-verify-ca-secret',
  'haproxy.org/server-ca',
  'haproxy.org/server-crt',
  'haproxy.org/ssl-certificate',
];

/** These controllers write many values into their configuration as they are. In nginx.conf a semicolon starts another directive. */
const NGINX_PREFIXES = [
  'nginx.ingress.kubernetes.io/',
  'ingress.kubernetes.io/',
  'nginx.org/',
  'nginx.com/',
];
/** In HAProxy's, a new line does. */
const HAPROXY_PREFIXES = ['haproxy.org/', 'haproxy-ingress.github.io/'];
/** Lists, which the controller takes apart. */
const MULTILINE = [
  '*-source-range',
  'ingress.kubernetes.io/headers',
  'haproxy-ingress.github.io/headers',
  '*/http-header-match*',
  'haproxy.org/*-list',
  'haproxy.org/*-set-header',
  'haproxy.org/path-rewrite',
  'haproxy.org/request-capture',
];

/**
 * Why a repo needs the operator's consent for a key and its value, if it does. The key `*` is every taint's.
 * `namespace`: the stage's, if it is known.
 */
export function explainClosed(
  kind: Closable,
  key: string,
  value: string,
  namespace: string | undefined,
): string | undefined {
  if (key === '*') return "it tolerates every taint, the control plane's too";
  const lower = key.toLowerCase();
  const reason = Object.entries(CLOSED[kind]).find(([, patterns]) =>
    isAmong(patterns, lower),
  )?.[0];
  return (
    reason ??
    (kind === 'annotations' ? explainValue(lower, value, namespace) : undefined)
  );
}

function explainValue(
  key: string,
  value: string,
  namespace: string | undefined,
): string | undefined {
  const isUnder = (prefixes: string[]) =>
    prefixes.some(prefix => key.startsWith(prefix));
  if (isUnder(NGINX_PREFIXES) && value.includes(';'))
    return `with its ";", ${INJECTS}`;
  if (
    isUnder([...NGINX_PREFIXES, ...HAPROXY_PREFIXES]) &&
    /[\r\n]/.test(value.trimEnd()) &&
    !isAmong(MULTILINE, key)
  )
    return `with its line break, ${INJECTS}`;
  if (namespace === undefined || !isAmong(REFERENCES, key)) return undefined;
  // HAProxy Ingress also takes secret://NAMESPACE/NAME.
  const parts = value.replace(/^secret:\/\//, '').split('/');
  return parts.length > 1 && parts[0] !== namespace
    ? `it names a Secret or a ConfigMap outside the namespace ${namespace}`
    : undefined;
}

function isAmong(patterns: string[], key: string): boolean {
  return patterns.some(pattern => matchesPattern(pattern, key));
}
