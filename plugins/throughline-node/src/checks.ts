import { createExtensionPoint } from '@backstage/backend-plugin-api';
import type { ZodType } from 'zod';
import type {
  CleanUpContext,
  CleanUpReport,
  Step,
  StepContext,
  StepReport,
} from './steps';

/** A kind of check that a Task names under `uses`. It runs in the backend, and has no Job. */
export interface CheckKind<Settings = unknown, S extends Step = Step> {
  /** What a Task writes under `uses`. It is stored, so it must never change. */
  kind: string;
  /** Checks the Task's `with` when a release is cut. That comes from an app's repo, so allow no more than any team may ask for. */
  settings: ZodType<Settings>;
  /** As a `StepKind`'s. The check fails when the Task's timeout has passed. */
  run(
    context: StepContext<undefined>,
    step: S,
    settings: Settings,
  ): StepReport<S> | Promise<StepReport<S>>;
  /** As a `StepKind`'s. */
  cleanUp?(
    context: CleanUpContext<undefined>,
    step: S,
  ): Promise<CleanUpReport | void>;
}

export interface ThroughlineChecksExtensionPoint {
  /** Lets every app's Tasks use the kind. A name that is taken stops the start. */
  addCheckKind<Settings, S extends Step>(kind: CheckKind<Settings, S>): void;
}

export const throughlineChecksExtensionPoint =
  createExtensionPoint<ThroughlineChecksExtensionPoint>({
    id: 'throughline.checks',
  });
