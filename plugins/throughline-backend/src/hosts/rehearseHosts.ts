import type { Problem } from '@throughline/backstage-plugin-common';
import {
  renderWorkload,
  type RenderInput,
} from '@throughline/backstage-plugin-spec';
import type { Pipelines, Stage } from '../config/Pipelines';
import type { Store } from '../database/Store';
import { messageOf } from '../messageOf';
import { targetOf } from '../promotion/targetOf';
import { asSentence } from '../releases/asSentence';
import type { Snapshot } from '../releases/types';
import { keeping, renderInputsOf } from '../rendering/renderRelease';
import type { App } from '../sources/types';
import { isOwnDefault } from './defaultHosts';
import { keptPatterns, rendersSpecs } from './keptPatterns';
import { reserveHosts, type Wish } from './reserveHosts';
import { merge, usesOf } from './usesOf';

/**
 * The part of a rehearsal that needs the database: what is closed to the app, and whose its hosts are.
 * Unless it finds a problem it reserves those hosts, so call it last, in the transaction that stores the release.
 */
export async function rehearseHosts(
  store: Store,
  app: App,
  snapshot: Snapshot,
  { previous, pipelines }: { previous?: Snapshot; pipelines: Pipelines },
): Promise<Problem[]> {
  const stagesOf = ({ definition }: Snapshot) =>
    pipelines
      .stagesOf(definition.context.pipeline, app.name)
      ?.filter(rendersSpecs) ?? [];
  const keptIn = await store.keptChoices.of(app.name);
  const wishes: Wish[] = [];
  for (const stage of stagesOf(snapshot)) {
    try {
      wishes.push(wishOf(app, stage, snapshot, keptIn(stage.name)));
    } catch (error) {
      const message = `The release cannot be rendered for stage ${stage.name}.`;
      return [{ severity: 'error', message, fix: messageOf(error) }];
    }
  }

  let before: Set<string> | undefined;
  const refusals = await reserveHosts(store, app.name, wishes, {
    keptPatterns: keptPatterns(pipelines),
    wantedBefore(stage, host) {
      before ??= new Set(
        previous &&
          stagesOf(previous).flatMap(one =>
            hostsIn(app, one, previous).map(each => `${one.name} ${each}`),
          ),
      );
      return before.has(`${stage} ${host}`);
    },
  });
  return refusals.map(({ stage, reason }) => ({
    severity: 'error',
    message: `The release cannot have its hosts in stage ${stage}.`,
    fix: asSentence(reason),
  }));
}

function wishOf(
  app: App,
  stage: Stage,
  snapshot: Snapshot,
  kept: string[] | 'all',
): Wish {
  const target = targetOf(app, stage);
  const key = { app: app.name, stage: stage.name };
  const { cluster, namespace, platform } = target;
  const claimant = { ...key, cluster, namespace, platform };
  const workloads = renderInputsOf(
    keeping({ ...key, target, snapshot }, kept),
  ).map(input => ({ input, uses: usesOf(renderWorkload(input)) }));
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
  return {
    claimant,
    uses: merge(workloads.flatMap(({ uses }) => uses)),
    topLevel: new Set(topLevel),
  };
}

function statesOwnIngress({ workload, stage }: RenderInput): boolean {
  const { stages } = workload.spec as {
    stages?: Record<string, { ingress?: unknown } | undefined>;
  };
  return stages?.[stage]?.ingress !== undefined;
}

function hostsIn(app: App, stage: Stage, snapshot: Snapshot): string[] {
  try {
    return wishOf(app, stage, snapshot, 'all').uses.map(({ host }) => host);
  } catch {
    // The operator's settings have changed so that it no longer renders, and it has no hosts to pass on.
    return [];
  }
}
