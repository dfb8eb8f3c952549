import type { ReleaseRequest } from '@throughline/backstage-plugin-common';
import type { App } from '../../model/apps';
import { composeSnapshot } from './composeSnapshot';
import { Inquiry } from './images/Inquiry';
import { readPinner } from './images/readPinner';
import type { Gathered } from './manifests/gatherManifests';
import {
  rehearseManifests,
  type RehearsedManifests,
} from './manifests/rehearseManifests';
import { readHeritage } from './readHeritage';
import type { ReleasesServices } from './ReleasesServices';

export interface Prepared {
  inquiry: Inquiry;
  /** Absent if there are no Manifests, or if no release would be composed. */
  rehearsed?: RehearsedManifests;
}

/**
 * No program may run in a transaction, and no registry be asked. So this renders the Manifests, and looks the images up, for
 * the release that one would compose now.
 */
export async function prepareRelease(
  services: ReleasesServices,
  app: App,
  { definition, contents }: Gathered,
  asked?: ReleaseRequest,
): Promise<Prepared> {
  const { store, pipelines, imageRegistries } = services;
  const inquiry = new Inquiry(imageRegistries, app);
  if (!definition || (!contents && !imageRegistries.isAnyListed))
    return { inquiry };
  const stages = pipelines.stagesOf(definition.context.pipeline, app.name);
  const ingredients = {
    request: asked ?? {},
    heritage: await readHeritage(store, app.name, definition, stages ?? []),
  };
  const { snapshot: composed } = composeSnapshot({
    ...ingredients,
    app: app.name,
    definition,
  });
  if (!composed) return { inquiry };

  const pinner = await readPinner(services, store, app, {
    ...ingredients,
    inquiry,
  });
  let rehearsed: RehearsedManifests | undefined;
  if (contents) {
    const given = await inquiry.settle(() => pinner.given(composed));
    if (given.problems.length > 0) return { inquiry };
    rehearsed = await rehearseManifests(services, app, given.snapshot, {
      contents,
      routine: !asked,
    });
    if (rehearsed.errors.length > 0) return { inquiry, rehearsed };
  }
  await inquiry.settle(() => pinner.whole(composed, rehearsed));
  return { inquiry, rehearsed };
}
