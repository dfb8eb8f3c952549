import type { Stage } from '../model/pipelines';
import { explainMisfit } from './stageRules';

/** Each stage after those that it depends on. Throws if the pipeline cannot work. */
export function orderStages(stages: Stage[], where: string): Stage[] {
  const names = stages.map(stage => stage.name);
  for (const [index, stage] of stages.entries()) {
    if (names.indexOf(stage.name) !== index) {
      throw new Error(
        `${where}: two stages are named ${stage.name}. Rename one.`,
      );
    }
    const unknown = stage.after.find(name => !names.includes(name));
    if (unknown) {
      throw new Error(
        `${where}: stage ${stage.name} comes after "${unknown}", which is no stage. Use one of ${names.join(', ')}.`,
      );
    }
    const misfit = explainMisfit(stage, stages);
    if (misfit) throw new Error(`${where}: stage ${stage.name} ${misfit}`);
  }

  const placed = new Map<string, Stage>();
  while (placed.size < stages.length) {
    const left = stages.filter(stage => !placed.has(stage.name));
    const next = left.find(stage =>
      stage.after.every(name => placed.has(name)),
    );
    if (!next) {
      throw new Error(
        `${where}: ${describeCycle(left)}. Remove the cycle from "after".`,
      );
    }
    placed.set(next.name, next);
  }
  return [...placed.values()];
}

/** Each of these comes after another of them, so a walk along "after" must come back on itself. */
function describeCycle(left: Stage[]): string {
  const path: Stage[] = [];
  let next: Stage | undefined = left[0];
  while (next && !path.includes(next)) {
    const { after }: Stage = next;
    path.push(next);
    next = left.find(({ name }) => after.includes(name));
  }
  const names = path
    .slice(path.indexOf(next ?? left[0]))
    .map(({ name }) => name);
  return names.length === 1
    ? `stage ${names[0]} waits for itself`
    : `stages ${names.join(', ')} wait for each other`;
}
