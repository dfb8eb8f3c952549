import type { JsonValue } from '@backstage/types';

/** One piece of a rollout's work. Once it has started, it is also a span. */
export interface Step<Data = JsonValue> {
  /** Unique, and the same after a restart, so it serves as an idempotency key. It is also the span's id. */
  id: string;
  /** Set if the step is one workload's. */
  workload?: string;
  /** What the step last reported as `data`. */
  data?: Data;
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

/** What every call to a module is given. */
export interface CallContext<Destination = unknown> {
  rollout: RolloutFacts;
  /** What the step's driver made of the stage's settings when the rollout began. */
  destination: Destination;
  /** Aborted 30 s after the call began, when Throughline stops waiting for it. Pass it to each request. */
  signal: AbortSignal;
}

/** What a running step is given. */
export interface StepContext<
  Destination = unknown,
> extends CallContext<Destination> {
  release: ReleaseFacts;
  /** Call it right before a write. It throws if the rollout has ended, or a pause holds the step; let that error through. */
  confirm(): Promise<void>;
}

/** A step's answer. It is stored before the step is asked again. What it leaves out stays as it was. */
export interface StepReport<Data = JsonValue> {
  /** A step that is `Running` is asked again. */
  state: 'Running' | 'Succeeded' | 'Failed';
  /** What it waits for, or how it ended. Everyone who can read the app sees it, so it must hold no secret. */
  reason: string;
  /** For the step's next call, and its clean-up: up to 16 KiB of JSON. It is stored, so it must hold no secret. */
  data?: Data;
  /**
   * The step has changed what the stage is to run. A pause then no longer holds it, and a freeze or a rejection no longer stops
   * the rollout. By default that is so once a driver's step has succeeded, unless its spec has `watches` or `awaitsPerson`.
   */
  written?: boolean;
  /**
   * For a driver's step under `once`: the deployer has reported that the cluster has the whole release. Without this,
   * `arrivalStep` also waits for a label or an annotation that shows each changed artifact.
   */
  applied?: boolean;
  /** Where a person can see the step's work. */
  url?: string;
  /** For its span. */
  attributes?: Record<string, string | number | boolean>;
  /** How long to wait before asking again, from a second up. By default the wait grows from 1 s to 30 s. */
  askAfterMs?: number;
}

/** How the steps of one kind run. */
export interface StepKind<Destination = unknown, Data = JsonValue> {
  /** Stored with each step, so it must never change. */
  kind: string;
  /**
   * Acts, and reports without waiting. It must be safe to repeat, as the process may die before the report is stored.
   * A `StepFailure` fails the step. A `StepDelay`, a lost connection or a call of over 30 s is tried again. Any other
   * error is logged, and fails the step without counting against the release.
   */
  run(
    context: StepContext<Destination>,
    step: Step<Data>,
  ): Promise<StepReport<Data>>;
  /**
   * Stops what a step has begun, when its rollout has ended and the step has not succeeded. It must be safe to repeat.
   * To be called again, throw a `StepDelay`. A `StepFailure` gives the clean-up up, and so do five minutes of other errors.
   */
  cleanUp?(context: CallContext<Destination>, step: Step<Data>): Promise<void>;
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
