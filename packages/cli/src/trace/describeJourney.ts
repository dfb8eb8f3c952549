import type {
  Lineage,
  RolloutTrace,
  StageStatus,
} from '@throughline/backstage-plugin-common';
import { table } from '../Screen';

/** Where a rollout's versions were before. A discovered app's release numbers differ by stage, so each row names the versions. */
export function describeJourney(
  { rollouts }: Lineage,
  stages: StageStatus[],
): string[] {
  const traced = new Set(rollouts.map(({ stage }) => stage));
  const gaps = stagesBefore(rollouts[0]?.stage, stages)
    .filter(name => !traced.has(name))
    .map(
      name => `Not traced to ${name}: no rollout there is linked to this one.`,
    );
  return [
    ...table([
      ['STAGE', 'RELEASE', 'STATE', 'FINISHED', 'NAMESPACE', 'VERSIONS'],
      ...rollouts.map(row),
    ]),
    ...gaps,
  ];
}

function row({ stage, release, state, spans }: RolloutTrace): string[] {
  const root = spans.at(0);
  const versions = spans
    .filter(span => span.attributes['throughline.span.kind'] === 'workload')
    .map(({ name, attributes }) =>
      `${name} ${attributes['throughline.workload.version'] ?? ''}`.trim(),
    );
  return [
    stage,
    String(release),
    state,
    root?.endTime?.replace(/\.\d+Z$/, 'Z') ?? '-',
    String(root?.attributes['k8s.namespace.name'] ?? '-'),
    versions.join(', ') || '-',
  ];
}

/** Nearest first. */
function stagesBefore(
  name: string | undefined,
  stages: StageStatus[],
): string[] {
  const after = (of: string | undefined) =>
    stages.find(stage => stage.name === of)?.after ?? [];
  // A Set's loop also visits what is added to it meanwhile.
  const found = new Set(after(name));
  for (const each of found)
    for (const earlier of after(each)) found.add(earlier);
  return [...found];
}
