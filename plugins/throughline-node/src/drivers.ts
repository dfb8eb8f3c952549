import { createExtensionPoint } from '@backstage/backend-plugin-api';
import type { ZodType } from 'zod';
import type { Right } from './rights';
import type { CallContext, ReleaseFacts, StepKind } from './steps';

/** A step that is still to be made. */
export interface StepSpec {
  kind: string;
  /** What people read, such as "Pull request". By default, the kind. */
  title?: string;
  /** It only looks, so a pause does not hold it. */
  watches?: boolean;
  /** For a step that runs `once`: it waits for a person, and the portal shows its time as such. */
  awaitsPerson?: boolean;
  /** The step fails if it is still running after this long. By default, an hour. */
  timeoutMs?: number;
}

/** What stands between a rollout's pre-checks and its post-checks. */
export interface DeploySteps {
  /** Done once for the whole release, in this order. */
  once: StepSpec[];
  /** Then done for each workload, side by side. It should succeed only on evidence that the workload runs. */
  each: StepSpec;
}

/** An app in a stage. `owner` and `system` are the entity refs that the catalog has. */
export interface StageFacts {
  app: string;
  stage: string;
  cluster: string;
  owner?: string;
  system?: string;
}

/** What a driver finds of one workload before a rollout starts. */
export interface SurveyedWorkload {
  name: string;
  /** All that decides what runs, as JSON data. */
  intent: unknown;
  /** The stage has exactly that already. If it has passed its checks with the same intent, they are skipped. */
  live: boolean;
}

/** How a stage makes a release real. */
export interface Driver<Settings = unknown, Destination = unknown> {
  /** The value of a stage's `driver`, and the stage's key for the driver's settings. It is stored, so it must never change. */
  name: string;
  /** Checked at start-up. Without it, the driver takes no settings. */
  settings?: ZodType<Settings>;
  /**
   * Where and how one app is delivered, as JSON data. Each rollout stores it, so it must hold no secret.
   * An error refuses the release, with its message.
   */
  destination(settings: Settings, stage: StageFacts): Destination;
  steps(settings: Settings): DeploySteps;
  /** The kinds that `steps` names, except that of `arrivalStep`. */
  stepKinds: Array<StepKind<Destination, unknown>>;
  /** Looks at each of the release's workloads before any check has run. It writes nothing, and throws as a step does. */
  survey(
    context: CallContext<Destination> & { release: ReleaseFacts },
  ): Promise<SurveyedWorkload[]>;
  /** What the driver could not deliver. A release with such a problem is refused when it is cut, as it is by an error, with that error's message. It makes no request. */
  rehearse?(
    destination: Destination,
    release: ReleaseFacts,
  ): Array<{ message: string; fix: string }>;
  /** What it needs of Kubernetes, beyond reading the stage's workloads. */
  rights?(settings: Settings, stage: { cluster: string }): Right[];
}

/**
 * A step for `each` that waits until the stage's namespace runs the workload's released image, and its pods are ready.
 * If an artifact has changed, the rollout first waits for evidence of that: see `applied` in `StepReport`.
 * `deployer` names what puts it there, for the message at the timeout.
 */
export function arrivalStep(options: { timeoutMs: number; deployer: string }): {
  kind: string;
  watches: true;
  timeoutMs: number;
  deployer: string;
} {
  return { kind: 'arrive', watches: true, ...options };
}

export interface ThroughlineDriversExtensionPoint {
  /** Lets stages name the driver. A name that is taken stops the start. */
  addDriver<Settings, Destination>(driver: Driver<Settings, Destination>): void;
}

export const throughlineDriversExtensionPoint =
  createExtensionPoint<ThroughlineDriversExtensionPoint>({
    id: 'throughline.drivers',
  });
