import type { Pipelines } from '../../config/Pipelines';
import { keptPatternsOf } from './defaultHosts';

const known = new WeakMap<Pipelines, string[]>();

/** Worked out once: there is a copy of every stage for each app with settings of its own. */
export function keptPatterns(pipelines: Pipelines): string[] {
  const patterns =
    known.get(pipelines) ??
    keptPatternsOf(
      pipelines.allStages().filter(({ traits }) => traits.rendersSpecs),
    );
  known.set(pipelines, patterns);
  return patterns;
}
