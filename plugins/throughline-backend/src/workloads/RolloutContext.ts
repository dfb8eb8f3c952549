import type { EngineServices } from '../engine/loop/HeldStage';
import type { Namespace } from '../kubernetes/Namespace';
import type { Snapshot } from '../model/releases/types';
import type { LeafStep, Rollout } from '../model/rollouts/types';

/** What a running step acts with. */
export interface RolloutContext {
  rollout: Rollout;
  snapshot: Snapshot;
  namespace: Namespace;
  services: EngineServices;
  now: number;
  /** Set while the stage is paused: why nothing may be written. */
  paused?: string;
  /** Throws `Overtaken` unless this process still drives the stage and nothing has superseded the rollout. */
  confirm(): Promise<void>;
  /** Gives the stage another turn. */
  wake(): void;
  /** See `Background`. The stage is woken when the result is there. */
  inBackground<T>(
    key: string,
    work: () => Promise<T>,
  ): { value: T } | undefined;
}

/** A step's answer. The loop stores it before the step is asked again. */
export interface StepReport {
  step: LeafStep;
  /** When to ask again if no watch has woken the stage by then. */
  wakeAt?: number;
  /** No watch may tell of what it waits for, so ask again, ever more slowly. */
  retry?: boolean;
  log?: { attempt: number; text: string };
}

/** The stage changed under a step. The step's findings are dropped and the stage is loaded again. */
export class Overtaken extends Error {
  readonly name = 'Overtaken';
}

/** A step cannot succeed until a person changes something. */
export class StepFailure extends Error {
  readonly name = 'StepFailure';
}

/** Something other than the stage's cluster is in the way, and may not stay so. The message is the step's reason. */
export class StepDelay extends Error {
  readonly name = 'StepDelay';

  /** `notBefore`: when a host that limits its rate wants to be asked again. */
  constructor(
    message: string,
    readonly notBefore?: number,
  ) {
    super(message);
  }
}
