import type { EvaluationDefinition } from '../definition';
import { SOURCE_LIMITS } from '../limits';
import { splitQuery } from '../values/query';

interface QuerySummary {
  namesWorkload: boolean;
  /** Of all queries, with each placeholder for metadata at its longest. */
  length: number;
}

const summaries = new WeakMap<EvaluationDefinition, QuerySummary>();

/** An evaluation's queries are read once, however many lists name it. */
export function summarizeQueries(
  evaluation: EvaluationDefinition,
): QuerySummary {
  const known = summaries.get(evaluation);
  if (known) return known;
  const summary = { namesWorkload: false, length: 0 };
  for (const { query } of evaluation.objectives) {
    summary.length += query.length;
    for (const name of splitQuery(query).placeholders) {
      summary.namesWorkload ||= name === 'workload';
      if (name.startsWith('metadata.'))
        summary.length += SOURCE_LIMITS.metadataValueLength;
    }
  }
  summaries.set(evaluation, summary);
  return summary;
}
