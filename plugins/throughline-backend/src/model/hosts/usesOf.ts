import type { V1Ingress } from '@kubernetes/client-node';
import { matchesPattern } from '@throughline/backstage-plugin-spec';
import { groupsOf } from './overlap';
import type { HostUse } from './types';

/** The annotations that list more hosts for an Ingress's paths. */
const ALIASES = [
  '*/server-alias',
  '*/redirect-from',
  'appgw.ingress.kubernetes.io/hostname-extension',
  'konghq.com/host-aliases',
];
/** Those that list names for its certificate, or for DNS. */
const NAMES = [
  'cert-manager.io/alt-names',
  'cert-manager.io/common-name',
  'external-dns.*/*hostname',
];

/** The hosts that objects serve, each once. */
export function usesOf(objects: Array<{ kind: string }>): HostUse[] {
  return merge(
    objects.filter(({ kind }) => kind === 'Ingress').flatMap(usesOfIngress),
  );
}

/** A rule with no host gets only what no other Ingress wants, so it has no host to itself. */
export function usesOfIngress(ingress: object): HostUse[] {
  const { metadata, spec } = ingress as V1Ingress;
  const fiaas = metadata?.labels?.['fiaas/deployed_by'] !== undefined;
  const annotations = Object.entries(metadata?.annotations ?? {});
  const listedIn = (patterns: string[]) =>
    annotations
      .filter(([key]) => patterns.some(one => matchesPattern(one, key)))
      .flatMap(([, value]) => value.split(/[\s,]+/));
  const rules = (spec?.rules ?? []).map(({ host = '', http }) => ({
    host,
    paths: (http?.paths ?? []).map(({ path = '/' }) =>
      path.length > 1 && path.endsWith('/') ? path.slice(0, -1) : path,
    ),
  }));
  const allPaths = [...new Set(rules.flatMap(({ paths }) => paths))];
  const twins = annotations.some(
    ([key, value]) => key.endsWith('/from-to-www-redirect') && value === 'true',
  )
    ? rules.flatMap(({ host }) => (host ? twinOf(host) : []))
    : [];
  // Many Ingresses name one wildcard certificate, and serve no more for it.
  const named = [
    ...(spec?.tls ?? []).flatMap(({ hosts = [] }) => hosts),
    ...listedIn(NAMES),
  ].filter(host => !host.startsWith('*'));
  return merge(
    [
      ...rules,
      ...[...listedIn(ALIASES), ...twins].map(host => ({
        host,
        paths: allPaths,
      })),
      ...named.map(host => ({ host, paths: [] })),
    ]
      .map(({ host, paths }) => ({
        host: host.toLowerCase().replace(/\.$/, ''),
        paths,
        fiaas,
      }))
      .filter(({ host }) => /^(?:\*\.)?[-.a-z\d]{1,253}$/.test(host)),
  );
}

/** Where a cache files an Ingress. */
export function groupsOfIngress(ingress: object): string[] {
  return usesOfIngress(ingress).flatMap(({ host }) => groupsOf(host));
}

function twinOf(host: string): string {
  return host.startsWith('www.') ? host.slice('www.'.length) : `www.${host}`;
}

export function merge(uses: HostUse[]): HostUse[] {
  return [...Map.groupBy(uses, ({ host }) => host)].map(([host, same]) => ({
    host,
    paths:
      same.length === 1
        ? same[0].paths
        : [...new Set(same.flatMap(({ paths }) => paths))],
    fiaas: same.every(({ fiaas }) => fiaas),
  }));
}
