import {
  renderWorkload,
  withExtraImages,
  type Manifest,
  type Platform,
  type RenderInput,
} from '@throughline/backstage-plugin-spec';
import { pinnerOf } from '../../model/releases/pins';
import type { Placement } from '../../model/releases/types';
import { versionOf } from '../../model/releases/versionOf';
import type { PodFacts } from '../../model/rollouts/types';

export interface RenderedWorkload {
  name: string;
  objects: Manifest[];
  /** Someone else's, which decides its replica count. */
  autoscaler?: string;
}

/** Only specs have one: others keep a named workload's manifests, and a Manifests brings its own. */
export function renderInputsOf({
  app,
  stage,
  target,
  snapshot,
}: Placement): RenderInput[] {
  const { namespace, platform, entity } = target;
  const application =
    snapshot.application?.stage === stage
      ? snapshot.application.origin
      : undefined;
  const pin = snapshot.images && pinnerOf(snapshot);
  return snapshot.definition.workloads
    .filter(({ named, manifests }) => !named && !manifests)
    .map(workload => {
      const { image } = versionOf(snapshot, workload.name);
      return {
        app,
        stage,
        namespace,
        platform,
        entity,
        application,
        workload: pin ? withExtraImages(workload, pin) : workload,
        image,
      };
    });
}

/** The placement, with what its stage may keep of all that is closed to repos. */
export function withKeptChoices(
  placement: Placement,
  kept: Platform['kept'],
): Placement {
  const { target } = placement;
  return {
    ...placement,
    target: { ...target, platform: { ...target.platform, kept } },
  };
}

/** Not for writing: it has no more from the cluster than `facts`, and no mutators, and refuses nothing for being closed to repos. */
export function renderRelease(
  placement: Placement,
  facts?: PodFacts,
): Manifest[] {
  return renderInputsOf(withKeptChoices(placement, 'all')).flatMap(input =>
    renderWorkload({ ...input, cluster: facts }),
  );
}
