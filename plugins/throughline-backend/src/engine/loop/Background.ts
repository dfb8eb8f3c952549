import type { Rollout } from '../../model/rollouts/types';
import type { StageKey } from '../../model/stages';

const RESULT_KEPT_MS = 30_000;

type Outcome = { value: unknown } | { error: unknown };
/** Undefined while the work is under way. */
type Outcomes = Map<string, Outcome | undefined>;

const keyOf = ({ app, stage }: StageKey) => `${app}:${stage}`;

/** Slow outside calls, made beside the workers so that a host which hangs holds none of them. */
export class Background {
  readonly #outcomes: Outcomes = new Map();
  readonly #kept = new Map<string, { rollout: string; outcomes: Outcomes }>();

  /**
   * Starts `work` unless that key's is under way, and gives its result once there is one. A result, or an error, is given
   * once, and the next call starts anew. The work must be safe to repeat: a result lives only in memory, and briefly.
   */
  poll<T>(
    key: string,
    work: () => Promise<T>,
    done: () => void,
  ): { value: T } | undefined {
    const outcomes = this.#outcomes;
    start(outcomes, key, work, outcome => {
      setTimeout(() => {
        if (outcomes.get(key) === outcome) outcomes.delete(key);
      }, RESULT_KEPT_MS).unref();
      done();
    });
    const outcome = outcomes.get(key);
    if (outcome) outcomes.delete(key);
    return resultOf(outcome);
  }

  /**
   * For work whose repeat could give another result. Each call gives the first result, however late the turn comes
   * and however often it fails to store it, until the stage rests or has another rollout.
   */
  once<T>(
    rollout: Pick<Rollout, 'id' | 'app' | 'stage'>,
    key: string,
    work: () => Promise<T>,
    done: () => void,
  ): { value: T } | undefined {
    const kept = this.#kept.get(keyOf(rollout));
    const outcomes: Outcomes =
      kept?.rollout === rollout.id ? kept.outcomes : new Map();
    this.#kept.set(keyOf(rollout), { rollout: rollout.id, outcomes });
    start(outcomes, key, work, done);
    return resultOf(outcomes.get(key));
  }

  forget(stage: StageKey): void {
    this.#kept.delete(keyOf(stage));
  }
}

function start(
  outcomes: Outcomes,
  key: string,
  work: () => Promise<unknown>,
  done: (outcome: Outcome) => void,
): void {
  if (outcomes.has(key)) return;
  outcomes.set(key, undefined);
  const settle = (outcome: Outcome) => {
    outcomes.set(key, outcome);
    done(outcome);
  };
  // Work that throws before it returns a promise must end too.
  new Promise(resolve => resolve(work())).then(
    value => settle({ value }),
    error => settle({ error }),
  );
}

function resultOf<T>(outcome: Outcome | undefined): { value: T } | undefined {
  if (outcome && 'error' in outcome) throw outcome.error;
  return outcome as { value: T } | undefined;
}
