import {
  ANNOTATION_LOCATION,
  ANNOTATION_SOURCE_LOCATION,
  stringifyEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import { KUBERNETES_ANNOTATION } from '@backstage/plugin-kubernetes-common';
import { ANNOTATION_SOURCE } from '@throughline/backstage-plugin-common';
import type { AppEntity } from '../../model/apps';
import { toEntityRef } from './entityConsent';

export function toAppEntity(entity: Entity): AppEntity {
  const { name, namespace, tags = [], annotations = {} } = entity.metadata;
  const ref = stringifyEntityRef(entity);
  return {
    ref,
    owner: toEntityRef(entity.spec?.owner, 'group', namespace),
    system:
      entity.kind.toLowerCase() === 'system'
        ? ref
        : toEntityRef(entity.spec?.system, 'system', namespace),
    tags,
    // The same fallback as the Kubernetes plugin's.
    kubernetesId: annotations[KUBERNETES_ANNOTATION] || name,
    source: annotations[ANNOTATION_SOURCE],
    location:
      annotations[ANNOTATION_SOURCE_LOCATION] ??
      annotations[ANNOTATION_LOCATION],
  };
}
