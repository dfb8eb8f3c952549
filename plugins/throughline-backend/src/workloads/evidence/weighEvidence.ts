import { ANNOTATION_ARTIFACT_PREFIX } from '@throughline/backstage-plugin-common';
import { placeOfValue } from '../../model/releases/assignments';
import type { LiveWorkload } from '../kinds/types';
import { readMarks } from './readMarks';
import type { Testimony, TrackedValue } from './types';

export interface Weighed {
  seen: boolean;
  reason: string;
  /** Those that must be ready, once all has been seen. */
  workloads: LiveWorkload[];
}

/** What a driver knows beyond the workloads' own labels and annotations. */
export interface Witnesses {
  on(value: TrackedValue): Testimony[];
  /** The other ways to provide evidence, each to follow "To provide it,". */
  ways: string[];
}

/** A value is seen once something vouches for it, and nothing speaks against it. */
export function weighEvidence(
  values: TrackedValue[],
  workloads: LiveWorkload[],
  witnesses?: Witnesses,
): Weighed {
  const seen: Testimony[] = [];
  for (const value of values) {
    const marked = readMarks(value, workloads);
    const all = marked ? [marked] : (witnesses?.on(value) ?? []);
    const saying = (verdict: Testimony['verdict']) =>
      all.filter(each => each.verdict === verdict);
    const against = saying('missing').at(0);
    if (against || saying('seen').length === 0) {
      const reason = against
        ? `${describe(value)} is not there yet, since ${against.reason}`
        : explainNoEvidence(value, saying('unknown'), witnesses?.ways ?? []);
      return { seen: false, reason, workloads: [] };
    }
    seen.push(...saying('seen'));
  }
  return {
    seen: true,
    reason: [...new Set(seen.map(({ reason }) => reason))].join(', '),
    workloads: [...new Set(seen.flatMap(each => each.workloads ?? []))],
  };
}

function describe(value: TrackedValue): string {
  return value.undone
    ? `the earlier ${placeOfValue(value)}`
    : `${placeOfValue(value)} "${value.value}"`;
}

function explainNoEvidence(
  value: TrackedValue,
  doubts: Testimony[],
  others: string[],
): string {
  const { of, field } = value;
  const ways = [
    ...(field === 'revision'
      ? ['have the chart label its workloads with helm.sh/chart']
      : []),
    ...(of.kind === 'artifact'
      ? [
          `put the deployed version in a workload's annotation ${ANNOTATION_ARTIFACT_PREFIX}${of.name}`,
        ]
      : []),
    ...others,
  ];
  const why = doubts.length > 0 ? ` (${doubts[0].reason})` : '';
  return `there is no evidence of ${describe(value)}${why}. To provide it, ${ways.join(', or ')}`;
}
