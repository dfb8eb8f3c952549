import type { Store } from '../../database/Store';
import type { App } from '../../model/apps';
import type { Stage } from '../../model/pipelines';
import {
  howToConsent,
  unvouchedEntityOf,
  type Annotated,
} from './entityConsent';

export type EntityVerdict =
  /** It has none, or one that may have it. */
  | { kind: 'fits' }
  /** The entity only came first, and has had no release. The app goes on without it. */
  | { kind: 'yields'; ref: string }
  | { kind: 'refused'; reason: string };

/** Whether the entity that holds an app's name may have what others have put in a stage under that name. */
export async function judgeEntity(
  store: Store,
  app: App,
  stage: Stage,
  objects: Annotated[],
): Promise<EntityVerdict> {
  const ref = unvouchedEntityOf(app, objects);
  if (ref === undefined) return { kind: 'fits' };
  const needsEntity = /\{\{\s*(owner|system)/.test(stage.namespace);
  if (!needsEntity && !(await store.releases.newest(app.name)))
    return { kind: 'yields', ref };
  return {
    kind: 'refused',
    reason: `${ref} holds the app name ${app.name}, but what runs in ${stage.name} does not name that entity. ${howToConsent(app.name, ref)}`,
  };
}
