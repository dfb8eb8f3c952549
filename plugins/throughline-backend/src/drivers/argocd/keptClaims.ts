import type { Store } from '../../database/Store';
import { stageId } from '../../model/consent';
import { digest } from '../../runtime/digest';
import type { Application } from './application';
import type { Claims } from './claims';

// An ApplicationSet removes annotations that its template lacks. So the claims on an Application are also kept in the
// database, beside those on files in Git, and count while its annotation is gone.

/** Those of stages that have lost consent have lapsed. */
export async function readKeptClaims(
  store: Store,
  application: Application,
  consenting: Set<string>,
): Promise<Claims> {
  const kept = await store.valueClaims.of(idOf(application));
  return Object.fromEntries(
    kept
      .filter(claim => consenting.has(stageId(claim)))
      .map(claim => [stageId(claim), { fields: claim.values }]),
  );
}

/** Safe to repeat. */
export function keepClaims(
  outer: Store,
  application: Application,
  claims: Claims,
): Promise<void> {
  const id = idOf(application);
  return outer.transaction(async store => {
    await store.valueClaims.lock(id);
    const kept = await store.valueClaims.of(id);
    await store.valueClaims.put(
      id,
      Object.entries(claims).map(([holder, { fields, request }]) => {
        const [app, stage] = holder.split(':');
        const taken = kept.find(claim => stageId(claim) === holder)?.taken;
        return {
          app,
          stage,
          rollout: request?.rollout ?? '',
          values: fields,
          taken,
        };
      }),
    );
  });
}

export function idOf({ metadata }: Application): string {
  return digest(['Application', metadata.uid]);
}
