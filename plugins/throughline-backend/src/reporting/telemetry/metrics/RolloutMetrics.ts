import type { Counter, Histogram, Meter } from '@opentelemetry/api';
import { listOf } from '../../../model/rollouts/checkLists';
import { isCheck, isGroup } from '../../../model/rollouts/tree';
import type { Transition } from '../transitions';

const SECONDS = [1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800, 3600];

/** Counts and times what ends. No attribute names an app or a check, so the series do not grow with the fleet. */
export class RolloutMetrics {
  readonly #rollouts: Counter;
  readonly #durations: Record<'rollout' | 'phase' | 'check', Histogram>;

  constructor(meter: Meter) {
    const duration = (name: string, description: string) =>
      meter.createHistogram(`throughline.${name}.duration`, {
        description,
        unit: 's',
        advice: { explicitBucketBoundaries: SECONDS },
      });
    this.#rollouts = meter.createCounter('throughline.rollouts', {
      description: 'Rollouts that have ended',
    });
    this.#durations = {
      rollout: duration('rollout', 'From the promotion to the end'),
      phase: duration('phase', 'Of a phase of an app or a workload'),
      check: duration('check', 'Of a check, with all of its attempts'),
    };
  }

  /** Call it once the change is committed. */
  record(stage: string, transitions: Transition[]): void {
    for (const { step, edge, at } of transitions) {
      if (edge !== 'ended') continue;
      const { kind, phase, workload } = step;
      const seconds = Math.max(at - (step.startedAt ?? at), 0) / 1000;
      const common = { stage, outcome: step.state };
      if (kind === 'rollout') {
        this.#rollouts.add(1, common);
        this.#durations.rollout.record(seconds, common);
      } else if (kind === 'phase') {
        const level = workload ? 'workload' : 'app';
        this.#durations.phase.record(seconds, { ...common, phase, level });
      } else if (!isGroup(step) && phase !== 'deploy') {
        this.#durations.check.record(seconds, {
          ...common,
          phase,
          kind: isCheck(step) ? listOf(step).kind : kind,
        });
      }
    }
  }
}
