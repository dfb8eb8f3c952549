import type { Stage } from '../../model/pipelines';

/** Those of a pipeline's stages that the operator has named, or else those that no other comes after. */
export function lastStages(
  stages: Array<Pick<Stage, 'name' | 'after'>>,
  named: string[],
): string[] {
  const names = stages.map(({ name }) => name);
  const chosen = names.filter(name => named.includes(name));
  return chosen.length > 0
    ? chosen
    : names.filter(name => !stages.some(({ after }) => after.includes(name)));
}
