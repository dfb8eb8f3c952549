import { InputError } from '@backstage/errors';
import { expandTemplate, type TemplateValues } from '../../config/template';
import {
  explainInvalidBranch,
  explainInvalidObjectName,
  explainInvalidPath,
  explainInvalidRepo,
} from './names';
import type { GitSettings } from './settings';
import type { GitDestination } from './types';

/** Throws if the templates give this app no valid place. */
export function gitDestinationOf(
  settings: GitSettings,
  values: TemplateValues,
): GitDestination {
  const expand = (
    key: string,
    template: string,
    explain: (value: string) => string | undefined,
  ) => {
    const value = expandTemplate(`Git ${key}`, template, values);
    const invalid = explain(value);
    if (invalid)
      throw new InputError(
        `The Git ${key} of stage ${values.stage} would be "${value}", but ${invalid}.`,
      );
    return value;
  };
  const pathOf = (template: string | undefined) =>
    template && expand('path', template, explainInvalidPath);

  const { edit, appliedBy, pullRequest, author, skipCi } = settings;
  const [path, file] = [pathOf(settings.path), pathOf(settings.file)];
  if (path && `${file}/`.startsWith(`${path}/`))
    throw new InputError(
      `The Git file of stage ${values.stage}, ${file}, is inside its Kustomize folder. Put it outside ${path}.`,
    );
  return {
    repo: expand('repo', settings.repo, explainInvalidRepo),
    branch: expand('branch', settings.branch, explainInvalidBranch),
    path,
    file,
    edit: edit && {
      kustomization: pathOf(edit.kustomization),
      values: pathOf(edit.values),
      chart: pathOf(edit.chart),
    },
    appliedBy: appliedBy && {
      kind: appliedBy.kind,
      namespace: expand(
        'appliedBy.namespace',
        appliedBy.namespace,
        explainInvalidObjectName,
      ),
      name: expand('appliedBy.name', appliedBy.name, explainInvalidObjectName),
    },
    pullRequest,
    author,
    skipCi,
    timeoutMs: settings.timeout,
  };
}
