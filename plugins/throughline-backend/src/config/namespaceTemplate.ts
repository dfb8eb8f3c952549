import { InputError } from '@backstage/errors';
import {
  explainInvalidName,
  matchesPattern,
} from '@throughline/backstage-plugin-spec';
import {
  expandTemplate,
  explainUnknownVariable,
  PLACEHOLDER,
  type TemplateValues,
} from './template';

export function explainInvalidTemplate(template: string): string | undefined {
  return (
    explainUnknownVariable(template) ??
    (!explainInvalidName(template.replace(PLACEHOLDER, 'x'))
      ? undefined
      : 'a namespace takes lower-case letters, digits and "-", up to 63')
  );
}

/** Whether the template could give the namespace, whatever the values that are left out. */
export function couldExpandTo(
  template: string,
  { app, stage }: { app?: string; stage: string },
  namespace: string,
): boolean {
  const known: Partial<TemplateValues> = { app, stage };
  const pattern = template.replace(
    PLACEHOLDER,
    (_, variable: keyof TemplateValues) => known[variable] ?? '*',
  );
  return matchesPattern(pattern, namespace, 1);
}

/** The namespace that the template names outright. Undefined if an entity has a say in it. */
export function fixedNamespaceOf(
  template: string,
  stage: string,
): string | undefined {
  const name = template.replace(PLACEHOLDER, (placeholder, variable) =>
    variable === 'stage' ? stage : placeholder,
  );
  return name.includes('{{') ? undefined : name;
}

export function expandNamespace(
  template: string,
  values: TemplateValues,
): string {
  const namespace = expandTemplate('namespace', template, values);
  if (explainInvalidName(namespace)) {
    throw new InputError(
      `The namespace of stage ${values.stage} would be "${namespace}", which Kubernetes refuses: it takes lower-case letters, digits and "-", up to 63. ` +
        `Ask the operator to set throughline.apps.${values.app}.stages.${values.stage}.namespace.`,
    );
  }
  if (
    /^(kube-|default$)/.test(namespace) &&
    fixedNamespaceOf(template, values.stage ?? '') === undefined
  ) {
    throw new InputError(
      `The namespace of stage ${values.stage} would be "${namespace}", which is the cluster's own. Give the app another name.`,
    );
  }
  return namespace;
}
