import { appSpec } from '../formats/appSpec';
import { toInteger } from '../formats/fields';
import { specV2 } from '../formats/specV2';
import { suggest } from '../lint/suggest';
import { isMap } from '../values/maps';

const SPEC_KEYS = [
  ...new Set([...Object.keys(appSpec.shape), ...Object.keys(specV2.shape)]),
];

/** Other tools have these at the top level too, so they do not make a document a spec. */
const COMMON_KEYS = ['version', 'env', 'set', 'schedule', 'secrets', 'follow'];

type Document = Record<string, unknown>;

/** Slips seldom hit the first letter, and other tools' `sources` is none for `resources`. */
function specKeyFor(key: string): string | undefined {
  const initial = key.charAt(0).toLowerCase();
  return suggest(
    key,
    SPEC_KEYS.filter(known => known.startsWith(initial)),
  );
}

/** The version that a document states, under that key or a misspelling of it, if a spec can have it. */
export function specVersionOf(value: Document): 2 | 3 | undefined {
  if (toInteger(value.version) === 2) return 2;
  const isThree = (key: string): boolean =>
    toInteger(value[key]) === 3 && suggest(key, ['version']) !== undefined;
  return Object.keys(value).some(isThree) ? 3 : undefined;
}

/** Whether it has keys, and a spec could have each of them. */
export function hasOnlySpecKeys(value: Document): boolean {
  const keys = Object.keys(value);
  return keys.length > 0 && keys.every(specKeyFor);
}

/** Whether it has a key that few documents but a spec would have. */
export function hasSpecKey(value: Document): boolean {
  return Object.keys(value).some(key => {
    const meant = specKeyFor(key);
    return meant !== undefined && !COMMON_KEYS.includes(meant);
  });
}

/** Whether a document with a version is a spec. Docker Compose, Task, dbt and Dependabot write version 2 or 3 too. */
export function isSpec(value: Document): boolean {
  const version = specVersionOf(value);
  // A chart's values may have an image, and the version of the app.
  if (!version)
    return (
      'version' in value &&
      !/^v?\d+\.\d+\.\d/.test(String(value.version)) &&
      hasOnlySpecKeys(value)
    );
  if (hasSpecKey(value) || hasOnlySpecKeys(value)) return true;
  return version === 3
    ? ![value.services, value.tasks].some(isMap)
    : Object.values(value).every(entry => typeof entry !== 'object');
}

/** Whether `apiVersion` stands where a spec has `version`. Kubernetes' documents have a kind, and Helm's charts a name. */
export function hasApiVersionForVersion(value: Document): boolean {
  const { apiVersion, ...rest } = value;
  if (apiVersion === undefined) return false;
  if (/^v?3$/i.test(String(apiVersion)) && !('name' in rest)) return true;
  return hasOnlySpecKeys(rest) && (hasSpecKey(rest) || !!specVersionOf(rest));
}
