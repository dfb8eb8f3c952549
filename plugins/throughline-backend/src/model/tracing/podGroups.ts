import type { Step } from '../rollouts/steps';

// These are stored as JSON. See database/format.ts before changing them.

/** The pods of one object that a step waits for. The trace shows some of them once the step has ended. */
export interface PodGroup {
  /** Of the object, such as a Deployment. */
  kind: string;
  name: string;
  /** Each of them has these. */
  labels: Record<string, string>;
  /** The stamp of their template, if that has one. */
  traceparent?: string;
  /** The labels or the stamp leave out the pods of earlier templates. */
  isExact?: boolean;
  /** They are there only to pull their images, and cannot start. */
  onlyPulls?: true;
  count: number;
}

export interface WithPods {
  podGroups?: PodGroup[];
}

export function podGroupsOf(step: Step & WithPods): PodGroup[] {
  return step.podGroups ?? [];
}

/** Undefined if no step says. */
export function countPodsOf(steps: Step[]): number | undefined {
  const groups = steps.flatMap(podGroupsOf).filter(group => !group.onlyPulls);
  return groups.length === 0
    ? undefined
    : groups.reduce((sum, { count }) => sum + count, 0);
}
