import { parseEntityRef, stringifyEntityRef } from '@backstage/catalog-model';
import { ANNOTATION_ENTITY } from '@throughline/backstage-plugin-common';
import type { App, AppEntity } from '../../model/apps';

/** In the catalog's lower-case form. Undefined if the value is no entity ref. */
export function toEntityRef(
  value: unknown,
  defaultKind: string,
  defaultNamespace: string = 'default',
): string | undefined {
  return typeof value === 'string' &&
    /^([^:/]+:)?([^:/]+\/)?[^:/]+$/.test(value)
    ? stringifyEntityRef(
        parseEntityRef(value, { defaultKind, defaultNamespace }),
      )
    : undefined;
}

/** A workload or an Application, as a cluster has it. */
export interface Annotated {
  metadata: { annotations?: Record<string, string> };
}

/** The entity that an object says its app belongs to. */
export function entityNamedBy({ metadata }: Annotated): string | undefined {
  return toEntityRef(
    metadata.annotations?.[ANNOTATION_ENTITY]?.trim(),
    'component',
  );
}

/** Anyone can register an entity of any name. The app's entity, if neither these objects nor a person have vouched for it. */
export function unvouchedEntityOf(
  { entity: { ref }, givenTo }: Pick<App, 'entity' | 'givenTo'>,
  objects: Annotated[],
): string | undefined {
  return ref === givenTo || objects.map(entityNamedBy).includes(ref)
    ? undefined
    : ref;
}

/** Whether an entity that comes back has the owner that it had, and reads its files from the same repo. */
export function isSameEntity(before: AppEntity, now: AppEntity): boolean {
  return (
    now.owner === (before.nextOwner || before.owner) &&
    now.location === before.location &&
    (now.source === before.source || !now.source?.includes('url:'))
  );
}

export function howToConsent(app: string, ref: string): string {
  return `If it is that entity's, annotate one of its workloads, or its FIAAS Application, in each stage where it runs: "kubectl --namespace NAMESPACE annotate deployment NAME ${ANNOTATION_ENTITY}=${ref}". Its context then applies from the next rollout or retry. Or ask the portal's operator to run: throughline give ${app} ${ref}`;
}
