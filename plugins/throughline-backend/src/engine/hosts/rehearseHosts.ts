import type { Problem } from '@throughline/backstage-plugin-common';
import type { Pipelines } from '../../config/Pipelines';
import type { Store } from '../../database/Store';
import type { App } from '../../model/apps';
import type { HostUse, WantedHosts } from '../../model/hosts/types';
import type { Stage } from '../../model/pipelines';
import type { Snapshot } from '../../model/releases/types';
import { asSentence } from '../../runtime/asSentence';
import { messageOf } from '../../runtime/messageOf';
import { grantOf } from '../namespaces/grantOf';
import { targetOf } from '../promotion/targetOf';
import type { Render } from '../rendering/renderRelease';
import { keptPatterns } from './keptPatterns';
import {
  judgeHosts,
  reserveHosts,
  type PlacedHosts,
  type Refusal,
} from './reserveHosts';
import { tenantsOf } from './tenants';
import { renderingStagesOf, usesIn, wantedHostsOf } from './wantedHostsOf';

export interface HostRehearsal {
  problems: Problem[];
  /** The problems are about hosts, so the same files may pass once those are free. */
  taken?: boolean;
}

/**
 * The part of a rehearsal that needs the database: what is closed to the app, and whose its hosts are.
 * Unless it finds a problem it reserves those hosts, so call it last, in the transaction that stores the release.
 */
export async function rehearseHosts(
  store: Store,
  app: App,
  snapshot: Snapshot,
  {
    previous,
    pipelines,
    render,
  }: { previous?: Snapshot; pipelines: Pipelines; render?: Render },
): Promise<HostRehearsal> {
  const { byStage, fault } = await placeHosts(
    store,
    app,
    snapshot,
    pipelines,
    render,
  );
  if (fault) return { problems: [fault] };

  let before: Map<string, HostUse> | undefined;
  const refusals = await reserveHosts(store, app.name, byStage, {
    keptPatterns: keptPatterns(pipelines),
    wantedBefore(stage, host) {
      before ??= previous && usesIn(pipelines, app, previous);
      return before?.has(`${stage} ${host}`) ?? false;
    },
  });
  return { problems: refusals.map(problemOf), taken: refusals.length > 0 };
}

/** The hosts that a first release would be refused. It reserves none. Call it in a transaction. */
export async function findHostRefusals(
  store: Store,
  app: App,
  snapshot: Snapshot,
  pipelines: Pipelines,
): Promise<Array<Refusal & { problem: Problem }>> {
  const { byStage } = await placeHosts(store, app, snapshot, pipelines);
  const { refusals } = await judgeHosts(store, app.name, byStage, {
    keptPatterns: keptPatterns(pipelines),
    wantedBefore: () => false,
  });
  return refusals.map(refusal => ({ ...refusal, problem: problemOf(refusal) }));
}

/** It stops at the first stage that the release does not render for. */
async function placeHosts(
  store: Store,
  app: App,
  snapshot: Snapshot,
  pipelines: Pipelines,
  render?: Render,
): Promise<{ byStage: PlacedHosts[]; fault?: Problem }> {
  const place = async (
    ofStage: WantedHosts,
    stage: Stage,
  ): Promise<PlacedHosts> => {
    const tenants =
      ofStage.uses.length > 0 ? await tenantsOf(store, ofStage.claimant) : [];
    const shutOut =
      tenants.length > 0 &&
      !tenants.includes(app.name) &&
      grantOf(pipelines, {
        ...ofStage.claimant,
        target: targetOf(app, stage),
      }) !== 'shared';
    return { ...ofStage, tenants, shutOut };
  };
  const keptIn = await store.keptChoices.of(app.name);
  const byStage: PlacedHosts[] = [];
  for (const stage of renderingStagesOf(pipelines, app, snapshot)) {
    let ofStage: WantedHosts;
    try {
      ofStage = wantedHostsOf(app, stage, snapshot, keptIn(stage.name), render);
    } catch (error) {
      const message = `The release cannot be rendered for stage ${stage.name}.`;
      return {
        byStage,
        fault: { severity: 'error', message, fix: messageOf(error) },
      };
    }
    byStage.push(await place(ofStage, stage));
  }
  return { byStage };
}

function problemOf({ stage, reason }: Refusal): Problem {
  const [cause, ...fix] = reason.split('. ');
  return {
    severity: 'error',
    message: `Stage ${stage} is refused a host. ${asSentence(cause)}`,
    fix: asSentence(fix.join('. ')),
  };
}
