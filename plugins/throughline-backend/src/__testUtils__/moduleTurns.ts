import { mockServices } from '@backstage/backend-test-utils';
import { Background } from '../engine/loop/Background';
import { runStep } from '../engine/loop/runStep';
import { registriesOf } from './pipelinesOf';

/** Runs modules' steps as the loop does. The database is a stand-in, which says what `stored` holds. Needs fake timers. */
export function moduleTurns(modules: object) {
  const logger = mockServices.logger.mock();
  const stored = {
    newest: { id: 'r1', state: 'Running' },
    pauses: [] as object[],
  };
  const store = {
    rollouts: { newest: async () => stored.newest },
    stages: { find: async () => ({ memory: { inventory: [] } }) },
    pauses: { of: async () => stored.pauses },
  };
  const registries = registriesOf({ logger, store, clock: Date }, modules);
  const background = new Background();
  const inBackground = (key: string, work: () => Promise<unknown>) =>
    background.poll(key, work, () => {});
  const turn = (context: object, step: any): Promise<any> =>
    runStep({ registries, logger }, { inBackground, ...context } as any, step);
  return {
    logger,
    stored,
    registries,
    inBackground,
    turn,
    /** The turn that starts a call, and the one that its answer brings. */
    async ask(context: object, step: any) {
      await turn(context, step);
      await jest.advanceTimersByTimeAsync(0);
      return turn(context, step);
    },
  };
}
