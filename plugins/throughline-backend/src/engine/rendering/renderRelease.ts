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

export type Render = typeof renderWorkload;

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
  render: Render = renderWorkload,
): Manifest[] {
  return renderInputsOf(withKeptChoices(placement, 'all')).flatMap(input =>
    render({ ...input, cluster: facts }),
  );
}

/** For the rehearsals of one release, which differ only in what the stage may keep. That decides what is refused, and changes no object. */
export function renderingOnce(): Render {
  const passed = new Map<string, Manifest[]>();
  return input => {
    const key = `${input.stage}/${input.workload.name}`;
    try {
      const platform = { ...input.platform, kept: [] };
      const objects = passed.get(key) ?? renderWorkload({ ...input, platform });
      passed.set(key, objects);
      return objects;
    } catch {
      return renderWorkload(input);
    }
  };
}
