import { lintOn, renderOn } from '../__testUtils__/sources';

const layer = { ingressSuffixes: ['x.io'] };
const NGINX = 'nginx.ingress.kubernetes.io';
const specOf = (key: string, value: string) =>
  `annotations: { ingress: ${JSON.stringify({ [key]: value })} }`;
const [
  {
    metadata: { namespace },
  },
] = renderOn('ingress: []', layer);

it.each([
  ...[
    'proxy-ssl-secret',
    'auth-secret',
    'auth-tls-secret',
    'auth-proxy-set-headers',
    'custom-headers',
    'fastcgi-params-configmap',
  ].map(name => [`${NGINX}/${name}`, 'bank/key', 'outside the namespace']),
  ['haproxy.org/server-crt', 'bank/key', 'outside the namespace'],
  [
    'haproxy-ingress.github.io/auth-secret',
    'secret://bank/key',
    'outside the namespace',
  ],
  ['ingress.kubernetes.io/app-root', '/; gzip on', 'with its ";"'],
  ['nginx.org/proxy-buffers', '8 4k; gzip on', 'with its ";"'],
  [`${NGINX}/app-root`, '/\ngzip on', 'with its line break'],
  ['haproxy.org/timeout-server', '5s\noption httplog', 'with its line break'],
])('%s: %j is closed until it is opened', (key, value, reason) => {
  const spec = specOf(key, value);
  expect(() => renderOn(spec, layer)).toThrow(reason);
  expect(() =>
    renderOn(spec, layer, { opened: { annotations: [key] } }),
  ).not.toThrow();
});

it.each([
  [`${NGINX}/auth-secret`, 'key'],
  [`${NGINX}/auth-tls-secret`, `${namespace}/key`],
  [`${NGINX}/whitelist-source-range`, '10.0.0.0/8,\n192.168.0.0/16'],
  [`${NGINX}/proxy-body-size`, '8m\n'],
  ['haproxy.org/request-set-header', 'A 1\nB 2'],
  ['example.com/note', 'a;\nb/c'],
])('%s: %j is open', (key, value) => {
  expect(() => renderOn(specOf(key, value), layer)).not.toThrow();
});

it('lint, which does not know the namespace, admits any', () => {
  expect(lintOn(specOf(`${NGINX}/auth-secret`, 'any/key'), layer)).toEqual([]);
});
