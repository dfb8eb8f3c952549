import { API_VERSION } from '../formats/context';
import { error, quote } from '../lint/finding';
import { didYouMean, suggest } from '../lint/suggest';
import { isMap } from '../values/maps';
import { classifyKeptn, isKeptn } from './classifyKeptn';
import { OUR_KINDS, type Classification } from './roles';
import { hasApiVersionForVersion, hasOnlySpecKeys, isSpec } from './specShape';

/** Whether a file's documents can be specs: never (in a repo's root), by having a version, or by its name. */
export type SpecPolicy = 'never' | 'versioned' | 'expected';

export function classify(value: unknown, policy: SpecPolicy): Classification {
  if (!isMap(value)) return { role: 'ignored', looksLike: 'notMap' };
  const apiVersion =
    typeof value.apiVersion === 'string' ? value.apiVersion : '';
  const kind = typeof value.kind === 'string' ? value.kind : '';

  if (apiVersion === API_VERSION) return classifyOurs(kind);
  if (isKeptn(apiVersion, kind)) return classifyKeptn(apiVersion, kind);
  if (apiVersion.startsWith('fiaas.schibsted.io/')) {
    const fix =
      'Make a spec of it with throughline convert, in a file that is named for the workload.';
    return {
      role: 'refused',
      finding: error(
        ['apiVersion'],
        "a FIAAS resource cannot be part of an app's source",
        fix,
      ),
    };
  }
  const isOurKind =
    kind === 'AppContext' ||
    (!apiVersion && OUR_KINDS.some(known => known === kind));
  if (
    isOurKind ||
    /^throughline\b/i.test(apiVersion) ||
    suggest(apiVersion, [API_VERSION])
  ) {
    const message = apiVersion
      ? `unknown apiVersion ${quote(apiVersion)}${didYouMean(API_VERSION)}`
      : 'apiVersion is missing';
    return {
      role: 'refused',
      finding: error(
        ['apiVersion'],
        message,
        `Write apiVersion: ${API_VERSION}.`,
      ),
    };
  }
  return policy === 'never'
    ? { role: 'ignored', looksLike: 'unknown' }
    : classifySpec(value, policy);
}

function classifyOurs(kind: string): Classification {
  const role = OUR_KINDS.find(known => known === kind);
  if (role) return { role };
  const message = kind
    ? `unknown kind ${quote(kind)}${didYouMean(suggest(kind, OUR_KINDS))}`
    : 'kind is missing';
  return {
    role: 'refused',
    finding: error(
      ['kind'],
      message,
      `Write kind: ${OUR_KINDS.join(' or kind: ')}.`,
    ),
  };
}

function classifySpec(
  value: Record<string, unknown>,
  policy: SpecPolicy,
): Classification {
  if (hasApiVersionForVersion(value))
    return {
      role: 'refused',
      finding: {
        ...error(
          ['apiVersion'],
          'a spec has no apiVersion',
          'version' in value
            ? 'Remove it. version: 3 says what the file is.'
            : 'Write version: 3 in its place.',
        ),
        atKey: true,
      },
    };
  // Another tool's document may have a version too, as a Helm chart has.
  if (value.apiVersion)
    return { role: 'ignored', looksLike: value.kind ? 'manifest' : 'unknown' };
  if (policy === 'expected' || isSpec(value)) return { role: 'spec' };
  if (isMap(value.services)) return { role: 'ignored', looksLike: 'compose' };
  return {
    role: 'ignored',
    looksLike:
      !('version' in value) && hasOnlySpecKeys(value)
        ? 'unversioned'
        : 'unknown',
  };
}
