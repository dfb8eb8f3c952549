import { parseEntityRef } from '@backstage/catalog-model';
import { InputError } from '@backstage/errors';

export const PLACEHOLDER = /\{\{\s*(app|stage|owner|system)\s*\}\}/g;
const VARIABLES = ['app', 'stage', 'owner', 'system'] as const;

/** `owner` and `system` are entity refs. */
export type TemplateValues = Partial<
  Record<(typeof VARIABLES)[number], string>
>;

export function explainUnknownVariable(template: string): string | undefined {
  const rest = template.replace(PLACEHOLDER, 'x');
  const start = rest.indexOf('{{');
  const end = rest.indexOf('}}', start);
  return start < 0 || end < 0
    ? undefined
    : `{{ ${rest.slice(start + 2, end).trim()} }} is not known; use ${VARIABLES.join(', ')}`;
}

/** `what` names the setting in the error, such as "namespace". */
export function expandTemplate(
  what: string,
  template: string,
  values: TemplateValues,
): string {
  return template.replace(PLACEHOLDER, (_, variable: keyof TemplateValues) => {
    const value = values[variable];
    if (!value) {
      throw new InputError(
        `The ${what} of stage ${values.stage} is "${template}", but the entity has no ${variable}. Set spec.${variable} on it.`,
      );
    }
    return variable === 'owner' || variable === 'system'
      ? parseEntityRef(value).name
      : value;
  });
}
