import type { StepState } from '@throughline/backstage-plugin-common';

/**
 * One piece of a rollout's work. It is stored as JSON, and is all that outlives the process: a kind of step keeps its
 * progress in further fields of its own. Once it has started, it is also a span.
 */
export interface Step {
  /** Unique, and the same after a restart, so it serves as an idempotency key. It is also the span's id. */
  id: string;
  kind: string;
  name: string;
  /** Set if the step is one workload's. */
  workload?: string;
  /** Leave it `Running` to be asked again, or end the step as `Succeeded` or `Failed`. */
  state: StepState;
  /** What it waits for, or how it ended. Everyone who can read the app sees it, so it must hold no secret. */
  reason: string;
  /** Times are in milliseconds since the epoch. */
  startedAt?: number;
  /** Set it once the step has changed what the stage is to run. From then on, a pause no longer holds the step. */
  writtenAt?: number;
  /** Where a person can see the step's work. */
  url?: string;
  /** For its span. */
  attributes?: Record<string, string | number | boolean>;
}

/** The rollout that a step is part of. */
export interface RolloutFacts {
  id: string;
  app: string;
  stage: string;
  /** The release's number. */
  release: number;
  traceId: string;
  target: {
    cluster: string;
    namespace: string;
    /** The stage's. */
    metadata: Record<string, string>;
  };
}

/** What a release holds. */
export interface ReleaseFacts {
  workloads: Array<{ name: string; image: string }>;
  /** Versions, by the artifacts' names. */
  artifacts: Record<string, string>;
  metadata: Record<string, string>;
  /** Of the app's source. */
  commit?: string;
}

/** What a running step is given. */
export interface StepContext<Destination = unknown> {
  rollout: RolloutFacts;
  snapshot: ReleaseFacts;
  /** What the step's driver made of the stage's settings when the rollout began. */
  destination: Destination;
  now: number;
  /** Call it right before a write. It throws if another replica or a newer rollout has taken the stage; let that error through. */
  confirm(): Promise<void>;
  /** Has the step asked again now. Call it when something that the step waits for has happened. */
  wake(): void;
  /**
   * Runs a slow call beside the loop's workers, and gives undefined until it has ended. The step is then asked again, and the
   * same call with the same key gives the result, or throws the error, once.
   */
  inBackground<T>(
    key: string,
    work: () => Promise<T>,
  ): { value: T } | undefined;
}

/** A step's answer. It is stored before the step is asked again. */
export interface StepReport<S extends Step = Step> {
  step: S;
  /** When to ask again. */
  wakeAt?: number;
  /** Ask again soon, and then ever more slowly. A module's step that gives no `wakeAt` is treated so. */
  retry?: boolean;
  /** Output, for those who may read the app's logs. It replaces that of the same attempt, which counts from 1. */
  log?: { attempt: number; text: string };
}

/** What a clean-up is given. */
export type CleanUpContext<Destination = unknown> = Pick<
  StepContext<Destination>,
  'rollout' | 'destination' | 'now' | 'confirm' | 'wake' | 'inBackground'
>;

/** With no `obstacle`, the clean-up is done. */
export interface CleanUpReport {
  /** A sentence that says what the stage still waits for. */
  obstacle?: string;
  /** When to ask again. */
  wakeAt?: number;
}

/** How the steps of one kind run. */
export interface StepKind<S extends Step = Step, Destination = unknown> {
  /** Stored with each step, so it must never change. */
  kind: string;
  /**
   * Acts, and reports without waiting. It must be safe to repeat, as the process may die before the report is stored.
   * A `StepFailure` fails the step. A `StepDelay`, a lost connection or a call of over 30 s is tried again. Any other
   * error fails the step as an internal one.
   */
  run(
    context: StepContext<Destination>,
    step: S,
  ): StepReport<S> | Promise<StepReport<S>>;
  /**
   * Stops or undoes what a step has begun, when its rollout has failed, was aborted or was superseded. The stage's next rollout
   * waits for it. It must be safe to repeat. A `StepFailure` gives it up, and any other error has it tried again.
   */
  cleanUp?(
    context: CleanUpContext<Destination>,
    step: S,
  ): Promise<CleanUpReport | void>;
}

/** A step cannot succeed until a person changes something. The message should name the cause and the fix. */
export class StepFailure extends Error {
  readonly name = 'StepFailure';
}

/** Something is in a step's way, and may not stay so. The message becomes the step's reason. */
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
