import type { LoggerService } from '@backstage/backend-plugin-api';
import { isError } from '@backstage/errors';
import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import { isDatabaseOutage } from '../../model/errors/isDatabaseOutage';
import { ModuleFault } from '../../model/errors/ModuleFault';
import { isNetworkError } from '../../model/errors/Outage';
import { Overtaken } from '../../model/errors/Overtaken';
import { logError } from '../../runtime/logError';
import { Slots } from '../../runtime/Slots';
import { withDeadline } from '../../runtime/withDeadline';

export const MODULE_DEADLINE_MS = 30_000;
const CALLS_AT_ONCE = 16;

/** Makes all calls to one driver or kind of check that a module adds. Make them in the background: they may wait in line. */
export class ModuleCalls {
  readonly #all = new Slots(CALLS_AT_ONCE);
  readonly #byStep = new Slots(1);

  /** `name`: such as "the shipyard driver". */
  constructor(
    readonly name: string,
    private readonly logger: LoggerService,
  ) {}

  /**
   * Calls with one `id` are made in turn, so that a clean-up cannot overtake the write that it is to undo.
   * It throws a `StepFailure`, or an error that may pass.
   */
  call<T>(id: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return this.#byStep
      .run(id, () =>
        this.#all.run('', () =>
          withDeadline(`The call to ${this.name}`, MODULE_DEADLINE_MS, work),
        ),
      )
      .catch(error => {
        throw this.#understand(error);
      });
  }

  /** Resolves when no call with that id is under way. */
  settled(id: string): Promise<void> {
    return this.#byStep.run(id, async () => {});
  }

  #understand(error: unknown): unknown {
    if (error instanceof ModuleFault || error instanceof Overtaken)
      return error;
    // By name, as a module may have its own copy of the node package.
    if (isError(error) && error.name === 'StepFailure')
      return new StepFailure(error.message);
    if (isError(error) && error.name === 'StepDelay')
      return new StepDelay(
        error.message,
        Number.isFinite(error.notBefore) ? Number(error.notBefore) : undefined,
      );
    // No other is quoted: a library's error may hold the request, with its credentials.
    if (isError(error) && error.name === 'TimeoutError')
      return new StepDelay(`waiting for ${this.name}: its last call timed out`);
    if (isNetworkError(error))
      return new StepDelay(
        `waiting for ${this.name}: its connection failed${codeOf(error)}`,
      );
    if (isDatabaseOutage(error)) return error;
    logError(this.logger, `An error in ${this.name}`, error);
    return new ModuleFault(
      `${this.name} had an error. Ask the operator to look for it in the backend's log`,
    );
  }
}

function codeOf(error: unknown): string {
  if (!isError(error)) return '';
  return /^[A-Z_]+$/.test(String(error.code))
    ? ` (${error.code})`
    : codeOf(error.cause);
}
