import { ConflictError } from '@backstage/errors';
import type { WithdrawalRequest } from '@throughline/backstage-plugin-common';
import type { PromotionContext } from './candidates';
import { leaveLine } from './leaveLine';
import { because, theOnlyOne, type By } from './requests';

/** Takes a release out of a stage's line, at a person's request. */
export async function withdraw(
  { store, app, clock }: PromotionContext,
  stage: string,
  request: By<WithdrawalRequest>,
): Promise<void> {
  const key = { app: app.name, stage };
  const waiting = (await store.line.of(key)).map(({ release }) => release);
  const id =
    request.release ?? theOnlyOne(waiting, `for promotion to ${stage}`);
  if (!waiting.includes(id))
    throw new ConflictError(
      `Release ${id} is not waiting for promotion to ${stage}.`,
    );
  await leaveLine(
    store,
    key,
    id,
    `Withdrawn by ${request.by}${because(request.reason)}`,
    clock.now(),
  );
}
