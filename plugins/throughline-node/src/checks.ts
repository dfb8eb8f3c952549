import { createExtensionPoint } from '@backstage/backend-plugin-api';
import type { JsonValue } from '@backstage/types';
import type { ZodType } from 'zod';
import type { CallContext, Step, StepContext, StepReport } from './steps';

/** A kind of check that a Task names under `uses`. It runs in the backend, and has no Job. */
export interface CheckKind<Settings = unknown, Data = JsonValue> {
  /** What a Task writes under `uses`. It is stored, so it must never change. */
  kind: string;
  /** Checks the Task's `with` when a release is cut. That comes from an app's repo, so allow no more than any team may ask for. */
  settings: ZodType<Settings>;
  /** As a `StepKind`'s. The check fails when the Task's timeout has passed. */
  run(
    context: StepContext<undefined>,
    step: Step<Data>,
    settings: Settings,
  ): Promise<StepReport<Data>>;
  /** As a `StepKind`'s, but the stage's next rollout does not wait for it. */
  cleanUp?(context: CallContext<undefined>, step: Step<Data>): Promise<void>;
}

export interface ThroughlineChecksExtensionPoint {
  /** Lets every app's Tasks use the kind. A name that is taken stops the start. */
  addCheckKind<Settings, Data>(kind: CheckKind<Settings, Data>): void;
}

export const throughlineChecksExtensionPoint =
  createExtensionPoint<ThroughlineChecksExtensionPoint>({
    id: 'throughline.checks',
  });
