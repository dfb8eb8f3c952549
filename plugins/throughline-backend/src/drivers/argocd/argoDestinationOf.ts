import { InputError } from '@backstage/errors';
import type { StageFacts } from '@throughline/backstage-plugin-node';
import { expandTemplate } from '../../config/template';
import { explainInvalidApplication, type ArgoSettings } from './settings';
import type { ArgoDestination } from './types';

/** Throws if the templates give this app no valid names. */
export function argoDestinationOf(
  settings: ArgoSettings,
  values: StageFacts & { follows: boolean },
): ArgoDestination {
  const application = expandTemplate(
    'Argo CD Application',
    settings.application,
    values,
  );
  const invalid = explainInvalidApplication(application);
  if (invalid)
    throw new InputError(
      `The Argo CD Application of stage ${values.stage} would be "${application}", but ${invalid}. Ask the operator to set throughline.apps.${values.app}.stages.${values.stage}.argocd.`,
    );
  return {
    cluster: settings.cluster ?? values.cluster,
    namespace: settings.namespace,
    application,
    timeoutMs: settings.timeout,
    follows: values.follows,
  };
}
