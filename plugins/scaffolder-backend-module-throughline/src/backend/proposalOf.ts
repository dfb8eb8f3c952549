import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import {
  ANNOTATION_SOURCE,
  type AppProposal,
} from '@throughline/backstage-plugin-common';

/** What the backend needs to know of an entity that asks for an app. */
export function proposalOf(app: string, entity: Entity): AppProposal {
  const text = (value: unknown) =>
    typeof value === 'string' ? value : undefined;
  return {
    app,
    entity: stringifyEntityRef(entity),
    owner: text(entity.spec?.owner),
    system: text(entity.spec?.system),
    source: text(entity.metadata.annotations?.[ANNOTATION_SOURCE]),
  };
}
