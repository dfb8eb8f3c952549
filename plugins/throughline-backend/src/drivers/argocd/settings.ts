import { z } from 'zod';
import { durationOr, explained } from '../../config/fields';
import { explainUnknownVariable, PLACEHOLDER } from '../../config/template';

export function explainInvalidApplication(text: string): string | undefined {
  return text.length <= 253 &&
    text.split('.').every(part => /^[a-z\d]([a-z\d-]*[a-z\d])?$/.test(part))
    ? undefined
    : 'an Application\'s name takes lower-case letters, digits, "-" and ".", up to 253';
}

export const argocdSettings = z
  .strictObject({
    application: explained(
      z.string(),
      template =>
        explainUnknownVariable(template) ??
        explainInvalidApplication(template.replace(PLACEHOLDER, 'x')),
    ).describe(
      'The name of the Argo CD Application to sync. It may contain `{{ app }}`, `{{ stage }}`, `{{ owner }}` and `{{ system }}`.',
    ),
    namespace: explained(z.string(), text =>
      /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(text)
        ? undefined
        : 'write the name of a namespace, with no template',
    )
      .default('argocd')
      .describe('The namespace that the Application is in.'),
    cluster: z
      .string()
      .min(1)
      .optional()
      .describe(
        "The cluster that the Application is in, if that is not the stage's cluster.",
      ),
    timeout: durationOr({ minutes: 10 })
      .refine(ms => ms > 0, 'must be longer than zero')
      .describe(
        'How long to wait for the sync, and then again for the cluster to run the new version.',
      ),
  })
  .describe(
    'The Application that the `argocd` driver syncs. With the `git` driver, it is synced after each commit; `false` turns that off.',
  );

export type ArgoSettings = z.infer<typeof argocdSettings>;
