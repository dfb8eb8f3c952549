import type { Store } from '../../database/Store';
import type { App } from '../../model/apps';

// Enough for a hotfix from an older commit.
const RELEASES = 50;

/**
 * By pipeline, the names that are known to have been stages: the app has had a rollout there, or a check has named one
 * in a source that was accepted. A slip in a name is never accepted, so it is never among them.
 */
export async function readFormerStages(
  store: Store,
  app: App,
): Promise<Map<string, string[]>> {
  const releases = await store.releases.page(app.name, { limit: RELEASES });
  const definitions = [
    ...releases.map(({ snapshot }) => snapshot.definition),
    ...(app.source.definition ? [app.source.definition] : []),
  ];
  const known = new Map<string, Set<string>>();
  const add = (pipeline: string, stage: string) =>
    known.set(pipeline, (known.get(pipeline) ?? new Set<string>()).add(stage));
  for (const { context, tasks, evaluations = [] } of definitions)
    for (const { stages = [] } of [...tasks, ...evaluations])
      for (const stage of stages) add(context.pipeline, stage);
  for (const { stage, rolloutId } of await store.stages.ofApp(app.name))
    add((await store.rollouts.get(app.name, rolloutId)).target.pipeline, stage);
  return new Map([...known].map(([pipeline, names]) => [pipeline, [...names]]));
}
