import {
  renderWorkload,
  type ManifestsDefinition,
  type RenderInput,
} from '@throughline/backstage-plugin-spec';
import type { Pipelines } from '../../config/Pipelines';
import type { App } from '../../model/apps';
import type { HostUse, WantedHosts } from '../../model/hosts/types';
import { merge, usesOf } from '../../model/hosts/usesOf';
import type { Stage } from '../../model/pipelines';
import type { Snapshot } from '../../model/releases/types';
import { targetOf } from '../promotion/targetOf';
import { renderInputsOf, withKeptChoices } from '../rendering/renderRelease';
import { isOwnDefault } from './defaultHosts';

export function renderingStagesOf(
  pipelines: Pipelines,
  app: App,
  { definition }: Pick<Snapshot, 'definition'>,
): Stage[] {
  return (
    pipelines
      .stagesOf(definition.context.pipeline, app.name)
      ?.filter(({ traits }) => traits.rendersSpecs) ?? []
  );
}

/** Throws if the release does not render for the stage. */
export function wantedHostsOf(
  app: App,
  stage: Stage,
  snapshot: Snapshot,
  kept: string[] | 'all',
  render = renderWorkload,
): WantedHosts {
  const target = targetOf(app, stage);
  const key = { app: app.name, stage: stage.name };
  const { cluster, namespace, platform } = target;
  const claimant = { ...key, cluster, namespace, platform };
  const workloads = renderInputsOf(
    withKeptChoices({ ...key, target, snapshot }, kept),
  ).map(input => ({ input, uses: usesOf(render(input)) }));
  const topLevel = workloads
    .filter(({ input }) => !statesOwnIngress(input))
    .flatMap(({ input: { workload }, uses }) =>
      uses
        .map(({ host }) => host)
        .filter(
          host =>
            !(
              host.startsWith(`${workload.name}.`) &&
              isOwnDefault(claimant, host)
            ),
        ),
    );
  const ofManifests =
    new Map(Object.entries(snapshot.manifestHosts ?? {})).get(stage.name) ?? [];
  return {
    claimant,
    uses: merge([...workloads.flatMap(({ uses }) => uses), ...ofManifests]),
    topLevel: new Set(topLevel),
    unstaged: new Set(
      snapshot.definition.manifests?.some(each => isStaged(each, stage.name))
        ? []
        : ofManifests.map(({ host }) => host),
    ),
  };
}

function isStaged(
  { source, stages = {} }: ManifestsDefinition,
  stage: string,
): boolean {
  const { files, kustomize, helm } = source ?? {};
  return (
    Object.hasOwn(stages, stage) ||
    [files, kustomize, helm?.chart, helm?.valueFiles]
      .flat()
      .some(path => path?.includes('{{'))
  );
}

function statesOwnIngress({ workload, stage }: RenderInput): boolean {
  const { stages } = workload.spec as {
    stages?: Record<string, { ingress?: unknown } | undefined>;
  };
  return stages?.[stage]?.ingress !== undefined;
}

/** The hosts of a stored release, by `STAGE HOST`. */
export function usesIn(
  pipelines: Pipelines,
  app: App,
  snapshot: Snapshot,
): Map<string, HostUse> {
  return new Map(
    renderingStagesOf(pipelines, app, snapshot).flatMap(stage => {
      try {
        return wantedHostsOf(app, stage, snapshot, 'all').uses.map(
          use => [`${stage.name} ${use.host}`, use] as const,
        );
      } catch {
        // The operator's settings have changed so that it no longer renders, and it has no hosts to pass on.
        return [];
      }
    }),
  );
}
