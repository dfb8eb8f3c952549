import type { Role } from '../documents/roles';
import { isV2 } from '../formats/specV2';
import { warning, type Finding } from '../lint/finding';
import { isMap } from '../values/maps';

/** A warning, if the document has a form that is still read but has been replaced. */
export function deprecationOf(role: Role, value: unknown): Finding | undefined {
  if (!isMap(value)) return undefined;
  if (role === 'spec' && isV2(value))
    return warning(
      ['version'],
      'version 2 is deprecated',
      'It keeps working. throughline convert prints the same spec as version 3.',
    );

  const [, group, version] =
    /^(\w+\.keptn\.sh)\/(v1alpha[123]|v1beta1)$/.exec(
      String(value.apiVersion),
    ) ?? [];
  if (!version) return undefined;
  const replacement =
    role === 'KeptnEvaluationProvider'
      ? 'a KeptnMetricsProvider'
      : `${group}/v1`;
  return warning(
    ['apiVersion'],
    `${group}/${version} is deprecated`,
    `It keeps working. Its replacement is ${replacement}, or the document that throughline convert prints.`,
  );
}
