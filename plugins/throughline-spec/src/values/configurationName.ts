import type { WorkloadDefinition } from '../definition';

/** The name of a workload's own Secret and ConfigMap. A rename does not change it, since Throughline cannot move them. */
export function configurationNameOf({
  name,
  formerNames = [],
}: Pick<WorkloadDefinition, 'name' | 'formerNames'>): string {
  return formerNames.at(-1) ?? name;
}
