import { error, quote, warning } from '../lint/finding';
import { didYouMean, suggest } from '../lint/suggest';
import { KEPTN_GROUPS, type Classification, type KeptnKind } from './roles';

const KINDS = Object.keys(KEPTN_GROUPS) as KeptnKind[];
const VERSIONS = ['v1', 'v1beta1', 'v1alpha3', 'v1alpha2', 'v1alpha1'];

export function isKeptn(apiVersion: string, kind: string): boolean {
  return (
    /(^|\.)keptn\.sh\//.test(apiVersion) ||
    (!apiVersion && kind.startsWith('Keptn')) ||
    KINDS.some(known => known === kind)
  );
}

export function classifyKeptn(
  apiVersion: string,
  kind: string,
): Classification {
  const role = KINDS.find(known => known === kind);
  if (!role) {
    // Ignoring a context over a typo would drop its checks.
    const meant = suggest(kind.normalize('NFKC'), KINDS);
    if (meant || !kind) {
      const message = kind
        ? `unknown kind ${quote(kind)}${didYouMean(meant)}`
        : 'kind is missing';
      return {
        role: 'refused',
        finding: error(
          ['kind'],
          message,
          `Write kind: ${meant ?? KINDS.join(' or ')}.`,
        ),
      };
    }
    const fix = `Remove it. Of Keptn's kinds, Throughline reads ${KINDS.join(', ')}.`;
    return {
      role: 'ignored',
      finding: warning(['kind'], `Keptn's ${quote(kind)} is ignored`, fix),
    };
  }

  const accepted = VERSIONS.map(version => `${KEPTN_GROUPS[role]}/${version}`);
  // Keptn's proposal wrote a KeptnAppContext with no apiVersion.
  if (
    accepted.includes(apiVersion) ||
    (!apiVersion && role === 'KeptnAppContext')
  )
    return { role };
  const message = apiVersion
    ? `a ${role} cannot have the apiVersion ${quote(apiVersion)}`
    : 'apiVersion is missing';
  return {
    role: 'refused',
    finding: error(
      ['apiVersion'],
      message,
      `Write apiVersion: ${accepted[0]}; v1beta1 and v1alpha1 to v1alpha3 are read too.`,
    ),
  };
}
