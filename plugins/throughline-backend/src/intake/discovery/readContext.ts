import {
  ANNOTATION_SOURCE,
  formatProblem,
} from '@throughline/backstage-plugin-common';
import {
  saysAnything,
  type AppDefinition,
} from '@throughline/backstage-plugin-spec';
import type { Store } from '../../database/Store';
import type { App } from '../../model/apps';
import type { Stage } from '../../model/pipelines';
import { messageOf } from '../../runtime/messageOf';
import { withDeadline } from '../../runtime/withDeadline';
import type { CatalogApps } from '../catalog/CatalogApps';
import type { Annotated } from '../catalog/entityConsent';
import { judgeEntity } from '../catalog/judgeEntity';
import type { SourcePoller } from '../sources/SourcePoller';

const DEADLINE_MS = 10_000;

/** What an app's entity adds to a discovered rollout. */
export interface ContextReading {
  /** As it was when this was judged. */
  app: App;
  definition?: AppDefinition;
  warnings: string[];
  /** Why the rollout must fail: to succeed would say that checks had passed which never ran. */
  fault?: string;
  /** The app must be taken from its entity. */
  yields?: boolean;
}

/** Reads the source now, so that a context which was pushed just before the workloads is not missed. If that fails, the last good one holds. */
export async function readContext(
  {
    store,
    apps,
    poller,
  }: { store: Store; apps: CatalogApps; poller: SourcePoller },
  known: App,
  stage: Stage,
  objects: Annotated[],
): Promise<ContextReading> {
  const { name } = known;
  const refresh = async () => {
    const fresh = await apps.refreshOne(name);
    // Its source is not read while it is decommissioned, and it is about to have a rollout again.
    if (fresh?.life === 'decommissioned')
      await store.apps.update(fresh, { life: 'active' });
    if (fresh?.entity.source !== undefined && !fresh.entity.missing)
      await poller.readNow(name);
  };
  const failure = await withDeadline('The read', DEADLINE_MS, refresh()).then(
    () => undefined,
    messageOf,
  );
  const app = (await store.apps.find(name)) ?? known;
  const retry = `Then run: throughline retry ${name} ${stage.name}`;

  const verdict = await judgeEntity(store, app, stage, objects);
  if (verdict.kind === 'refused')
    return { app, warnings: [], fault: `${verdict.reason}. ${retry}` };
  const yields = verdict.kind === 'yields';
  const claimant = yields ? verdict.ref : app.entity.claimant;
  const warnings = claimant
    ? [`${claimant} has not been given this app, so no context of its was used`]
    : [];
  const { definition, problems, readAt } = app.source;
  const hasSource = app.entity.source !== undefined;
  if (
    yields ||
    !(hasSource || (definition && saysAnything(definition.context)))
  )
    return { app, warnings, yields };

  const error = problems.find(({ severity }) => severity === 'error');
  const cause = hasSource
    ? (failure ??
      (error && formatProblem(error)) ??
      (readAt === undefined && 'it has not been read yet'))
    : `its entity has lost the annotation ${ANNOTATION_SOURCE}`;
  if (!cause) return { app, definition, warnings };
  if (definition)
    return {
      app,
      definition,
      warnings: [
        ...warnings,
        `The app's source could not be read, so its last good context was used: ${cause}`,
      ],
    };
  return {
    app,
    warnings,
    fault: `The app's source has never been read without an error, so its checks could not run: ${cause.replace(/\.$/, '')}. ${retry}`,
  };
}
