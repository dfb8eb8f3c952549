import type { JsonObject } from '@backstage/types';
import { createHash } from 'node:crypto';
import { isPlain, type Exposure } from '../../defaults/routes';
import { expandTls } from '../../defaults/overrides';
import { warning, type Path } from '../../lint/finding';
import { isDnsName } from '../../values/names';
import { checkAllowed } from '../allowed';
import type { Rendering } from '../manifest';
import { ACME_ANNOTATION } from './certificates';
import { suffixesFor } from './rules';

const SPEC_PATH = ['extensions', 'tls'];

/** How a host gets its certificate. */
export interface HostCertificate {
  enabled: boolean;
  /** The repo's own Secret, for which nothing is requested. */
  secret?: string;
  issuer?: string;
  /** The annotation that names the issuer. */
  issuerKey?: string;
}

/** Without a host, what holds wherever the operator has no setting for a suffix. */
export function hostCertificateOf(
  rendering: Rendering,
  exposure: Exposure,
  host?: string,
): HostCertificate {
  const { platform, settings, fiaas } = rendering;
  const { tls: operator = {}, compatibility } = platform;
  const own = expandTls(exposure.tls);
  const stated = { ...expandTls(settings.extensions?.tls), ...own };
  const pathOf = (key: keyof typeof own): Path => [
    ...(key in own ? ['ingress', exposure.item, 'tls'] : SPEC_PATH),
    key,
  ];

  if (stated.secret_name && stated.enabled !== false) {
    checkAllowed(rendering, 'tlsSecrets', {
      path: pathOf('secret_name'),
      name: stated.secret_name,
    });
    return { enabled: true, secret: stated.secret_name };
  }
  const enabled = isEnabled(rendering, stated.enabled, pathOf('enabled'));
  // FIAAS tells Ingresses apart by issuer even with TLS off, and their names follow from that.
  if (!enabled && !fiaas) return { enabled };
  if (enabled && stated.certificate_issuer)
    checkAllowed(rendering, 'issuers', {
      path: pathOf('certificate_issuer'),
      name: stated.certificate_issuer,
    });

  const type =
    bySuffix(operator.issuerTypesBySuffix, host) ??
    operator.issuerType ??
    (compatibility === 'fiaas'
      ? 'certmanager.k8s.io/cluster-issuer'
      : 'cluster-issuer');
  return {
    enabled,
    issuer:
      bySuffix(operator.issuersBySuffix, host) ??
      stated.certificate_issuer ??
      operator.issuer,
    issuerKey: type.includes('/') ? type : `cert-manager.io/${type}`,
  };
}

function isEnabled(
  { platform, settings, fiaas, report }: Rendering,
  stated: boolean | undefined,
  path: Path,
): boolean {
  const mode =
    platform.tls?.mode ??
    (platform.compatibility === 'fiaas' ? 'disabled' : 'default_off');
  if (mode === 'disabled') {
    if (stated)
      report(
        warning(
          path,
          'TLS stays off, because the operator issues no certificates here',
          'Give a secret_name of your own, or ask the operator to set platform.tls.mode.',
        ),
      );
    return false;
  }
  if (
    fiaas &&
    mode === 'default_on' &&
    settings.extensions?.tls === false &&
    path[0] === 'extensions'
  ) {
    // A bug of FIAAS's, but the app is served over HTTPS today, and moving must not end that.
    report(
      warning(
        SPEC_PATH,
        'TLS stays on, because FIAAS ignores tls: false',
        'Write tls: { enabled: false }, or remove it.',
      ),
    );
    return true;
  }
  return stated ?? mode === 'default_on';
}

function bySuffix(
  values: Record<string, string> = {},
  host: string = '',
): string | undefined {
  return Object.entries(values)
    .filter(([suffix]) => `.${host}`.endsWith(`.${suffix}`))
    .sort(([a], [b]) => b.length - a.length)[0]?.[1];
}

export function tlsAnnotations({
  enabled,
  secret,
  issuer,
  issuerKey,
}: HostCertificate): Record<string, string> {
  if (!enabled || secret) return {};
  return issuer && issuerKey
    ? { [issuerKey]: issuer }
    : { [ACME_ANNOTATION]: 'true' };
}

export function tlsEntries(
  rendering: Rendering,
  {
    name,
    exposure,
    certificate,
  }: { name: string; exposure: Exposure; certificate: HostCertificate },
  hosts: string[],
): JsonObject[] | undefined {
  if (!certificate.enabled) return undefined;
  if (certificate.secret) return [{ hosts, secretName: certificate.secret }];
  const alone = rendering.platform.tls?.entryPerHost
    ? hosts.filter(host => host.length < 64 && isDnsName(host))
    : [];
  const short =
    rendering.fiaas && name === rendering.name && isPlain(exposure)
      ? shortHost(rendering, exposure)
      : [];
  return [
    ...alone.map(host => ({ hosts: [host], secretName: host })),
    { hosts: [...short, ...hosts], secretName: `${name}-ingress-tls` },
  ];
}

/** A host that fits a certificate's common name. Any other list of hosts would have the certificate issued again. */
function shortHost(rendering: Rendering, exposure: Exposure): string[] {
  const [suffix] = suffixesFor(rendering, exposure).sort(
    (a, b) => a.length - b.length,
  );
  if (suffix === undefined || suffix.length >= 62) return [];
  const digest = createHash('sha1')
    .update(rendering.name + rendering.namespace)
    .digest('hex');
  const base32 = [...BigInt(`0x${digest}`).toString(32).padStart(32, '0')]
    .map(digit => 'abcdefghijklmnopqrstuvwxyz234567'[parseInt(digit, 32)])
    .join('');
  return [`${base32.slice(0, 62 - suffix.length)}.${suffix}`];
}
