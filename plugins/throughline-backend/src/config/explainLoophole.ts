import { isDeepStrictEqual } from 'node:util';
import type { Stage } from '../model/pipelines';
import { PLACEHOLDER } from './template';

/** Any app may choose a pipeline that has no owners. If two of those lead to one namespace, the stricter guards nothing. */
export function explainLoophole(pipelines: Stage[][]): string | undefined {
  const firstIn = new Map<string, { stage: Stage; terms: Terms }>();
  for (const pipeline of pipelines) {
    const open = pipeline
      .filter(({ owners, traits }) => !owners && traits.promotable)
      .map(stage => ({ stage, terms: termsOf(stage, pipeline) }));
    for (const { stage, terms } of open) {
      const other = firstIn.get(placeOf(stage));
      const differing = Object.keys(terms).filter(
        key => other && !isDeepStrictEqual(terms[key], other.terms[key]),
      );
      if (other && differing.length > 0)
        return (
          `${other.stage.pipeline}'s stage ${other.stage.name} and ${stage.pipeline}'s stage ${stage.name} both deploy to namespace "${stage.namespace}" of cluster ${stage.cluster}, ` +
          `but differ in ${differing.join(', ')}, so an app could choose the laxer one. ` +
          'Make the two stages equal, give one another namespace, or limit a pipeline to some teams with "owners".'
        );
    }
    for (const entry of open)
      if (!firstIn.has(placeOf(entry.stage)))
        firstIn.set(placeOf(entry.stage), entry);
  }
  return undefined;
}

/** What it takes to enter a stage, by the keys that set it. */
type Terms = Record<string, unknown>;

function termsOf(stage: Stage, pipeline: Stage[]): Terms {
  const { after, afterMode, promotion, offBranchCommits, policy } = stage;
  const { soakMs, approvals, freezes, ...rest } = policy;
  const before = pipeline.filter(({ name }) => after.includes(name));
  return {
    ...rest,
    after: [new Set(before.map(placeOf)), before.length > 1 && afterMode],
    promotion,
    offBranchCommits,
    soak: soakMs,
    approvals: [new Set(approvals?.groups), approvals?.count],
    freezes: new Set(freezes.map(({ from, until }) => `${from} ${until}`)),
  };
}

function placeOf({ cluster, namespace, name }: Stage): string {
  const template = namespace.replace(PLACEHOLDER, (_, variable: string) =>
    variable === 'stage' ? name : `{${variable}}`,
  );
  return `${cluster}/${template}`;
}
