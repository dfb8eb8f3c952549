import type { ScmIntegrations } from '@backstage/integration';
import { createAddCheckAction } from './actions/addCheck';
import { createAddWorkloadAction } from './actions/addWorkload';
import { createAnnotateEntityAction } from './actions/annotateEntity';
import { createConvertAppAction } from './actions/convertApp';
import { createReleaseAction } from './actions/createRelease';
import { createGiteaPullRequestAction } from './actions/giteaPullRequest';
import { createLocateRepoAction } from './actions/locateRepo';
import { createWriteAppAction } from './actions/writeApp';
import type { SourceOptions } from './files/SourceDraft';

export interface ActionOptions {
  source: SourceOptions;
  integrations: ScmIntegrations;
  release: Parameters<typeof createReleaseAction>[0];
}

export function createActions({
  source,
  integrations,
  release,
}: ActionOptions) {
  return [
    createWriteAppAction(source),
    createAddWorkloadAction(source),
    createAddCheckAction(source),
    createAnnotateEntityAction(source),
    createConvertAppAction(source),
    createReleaseAction(release),
    createLocateRepoAction(integrations),
    createGiteaPullRequestAction(integrations),
  ];
}
