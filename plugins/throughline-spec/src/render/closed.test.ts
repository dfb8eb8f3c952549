import { FULL_PLATFORM } from '../__testUtils__/everyKey';
import { lintOn, podOf, render, renderOn } from '../__testUtils__/sources';
import { parseClusterConfig } from '../fiaas/clusterConfig';
import { resolvePlatform } from '../platform/platform';

const { secrets, serviceAccounts } = FULL_PLATFORM;
const layer = { secrets, serviceAccounts, ingressSuffixes: ['x.io'] };
const NGINX = 'nginx.ingress.kubernetes.io';

const on = (object: string, key: string, kind = 'annotations') => ({
  spec: `${kind}: { ${object}: { ${key}: a } }`,
  kind,
  key,
});
const tolerating = (key: string) => ({
  spec: `tolerations: [{ key: ${key}, operator: Exists }]`,
  kind: 'tolerations',
  key,
});

describe.each([
  ...[
    `${NGINX}/configuration-snippet`,
    `${NGINX}/server-alias`,
    `${NGINX}/from-to-www-redirect`,
    'other-prefix.example.com/Server-Snippet',
    'nginx.org/location-snippets',
    'haproxy-ingress.github.io/config-backend',
    'haproxy-ingress.github.io/server-alias-regex',
    'traefik.ingress.kubernetes.io/router.tls.domains.0.main',
    'alb.ingress.kubernetes.io/conditions.api',
    'alb.ingress.kubernetes.io/group.name',
    'konghq.com/host-aliases',
    'cert-manager.io/alt-names',
  ].map(key => on('ingress', key)),
  on('service', 'external-dns.alpha.kubernetes.io/hostname'),
  on('service', 'haproxy.org/backend-config-snippet'),
  on('pod', 'iam.amazonaws.com/role'),
  on('deployment', 'iam.amazonaws.com/role'),
  on('service_account', 'eks.amazonaws.com/role-arn'),
  on('service_account', 'iam.gke.io/gcp-service-account'),
  on('service_account', 'azure.workload.identity/client-id'),
  on('pod', 'aadpodidbinding', 'labels'),
  on('pod', 'azure.workload.identity/use', 'labels'),
  ...[
    [
      `ingress: [{ annotations: { ${NGINX}/server-alias: bank.io }, host: a.io }]`,
      `${NGINX}/server-alias`,
    ],
    [
      `ingress: [{ annotations: { ${NGINX}/app-root: '/; gzip on' }, host: a.io }]`,
      `${NGINX}/app-root`,
    ],
    [
      'extensions: { strongbox: { iam_role: admin, groups: [a] } }',
      'iam.amazonaws.com/role',
    ],
    [
      'extensions: { secrets: { vault: { annotations: { iam.amazonaws.com/role: a } } } }',
      'iam.amazonaws.com/role',
    ],
  ].map(([spec, key]) => ({ spec, kind: 'annotations', key })),
  tolerating('node-role.kubernetes.io/control-plane'),
  tolerating('node-role.kubernetes.io/master'),
  tolerating('CriticalAddonsOnly'),
  ...['', ', effect: NoSchedule', ", key: ''"].map(more => ({
    spec: `tolerations: [{ operator: Exists${more} }]`,
    kind: 'tolerations',
    key: '*',
  })),
])('$spec', ({ spec, kind, key }) => {
  it('is refused by default, with the setting that opens it', () => {
    expect(lintOn(spec, layer)).toEqual([
      expect.stringMatching(/^api.yaml:2:\d+: error: .* is closed to repos/),
    ]);
    expect(() => renderOn(spec, layer, { compatibility: 'fiaas' })).toThrow(
      `add "${key}" to platform.opened.${kind}`,
    );
  });

  it('passes once that is set', () => {
    expect(lintOn(spec, layer, { opened: { [kind]: [key] } })).toEqual([]);
  });
});

it('leaves ordinary annotations, labels and tolerations open', () => {
  const spec = `annotations:
  ingress: { ${NGINX}/proxy-body-size: 8m, ${NGINX}/proxy-redirect-from: a, cert-manager.io/duration: 90h, example.com/note: 'a; b' }
  service: { external-dns.alpha.kubernetes.io/ttl: '60' }
labels: { pod: { tier: web } }
tolerations: [{ key: spot, operator: Exists }]`;
  expect(lintOn(spec, layer)).toEqual([]);
  expect(podOf(renderOn(spec, layer)).tolerations).toHaveLength(1);
});

it('opens only the values that the operator names', () => {
  const opened = { annotations: ['iam.amazonaws.com/role={{ app }}-*'] };
  const lintRole = (role: string) =>
    lintOn(`annotations: { pod: { iam.amazonaws.com/role: ${role} } }`, {
      opened,
    });
  expect(lintRole('shop-api')).toEqual([]);
  expect(lintRole('bank-api')).toHaveLength(1);
});

it("checks an Application's additional annotations too", () => {
  const application = {
    name: 'api',
    deploymentId: '1',
    additionalLabels: {},
    additionalAnnotations: { global: { 'iam.amazonaws.com/role': 'admin' } },
  };
  expect(() => render('', { application })).toThrow('is closed to repos');
});

it('lets a stage keep the very value that it had, until a list under allowed leaves it out', () => {
  const renderRole = (role: string, more = {}) =>
    render(`annotations: { pod: { iam.amazonaws.com/role: ${role} } }`, {
      platform: {
        ...resolvePlatform(more),
        kept: ['annotations iam.amazonaws.com/role=old'],
      },
    });
  expect(() => renderRole('old')).not.toThrow();
  expect(() => renderRole('new')).toThrow('is closed to repos');
  expect(() => renderRole('old', { allowed: { podAnnotations: [] } })).toThrow(
    'allowed.podAnnotations',
  );
});

it("opens roles for FIAAS's daemon only if it has an init container for secrets", () => {
  const openedBy = (content: string) =>
    parseClusterConfig({ path: 'cluster_config.yaml', content }).platform
      ?.opened;
  expect(openedBy('strongbox-init-container-image: box:1')).toEqual({
    annotations: ['iam.amazonaws.com/role'],
  });
  expect(openedBy('environment: test')).toBeUndefined();
});

it.each(['/a`b', '/a"b'])('refuses the path %s', path => {
  expect(() =>
    renderOn(`ingress: [{ paths: [{ path: '${path}' }] }]`, layer),
  ).toThrow('its quotation mark could end the rule');
});
