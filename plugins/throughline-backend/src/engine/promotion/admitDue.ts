import { logError } from '../../runtime/logError';
import type { EngineServices } from '../EngineServices';
import { settleLine } from './line';
import type { Promoter } from './Promoter';

/** Lets in the releases whose soak, window or freeze has ended. It asks only the database. */
export async function admitDue({
  store,
  promoter,
  clock,
  logger,
  wake,
}: Pick<EngineServices, 'store' | 'clock' | 'logger' | 'wake'> & {
  promoter: Promoter;
}): Promise<void> {
  for (const { app, stage } of await store.line.due(clock.now())) {
    try {
      const { entered } = await store.transaction(async transaction =>
        settleLine(
          promoter.contextOf(transaction, await transaction.apps.lock(app)),
          stage,
        ),
      );
      if (entered) wake([entered.started]);
    } catch (error) {
      logError(
        logger,
        `The releases that wait for ${app}:${stage} could not be looked at, and will be again`,
        error,
      );
    }
  }
}
