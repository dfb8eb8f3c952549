import { ANNOTATION_AUTHORIZED_STAGE } from '@throughline/backstage-plugin-common';
import { explainInvalidName } from '@throughline/backstage-plugin-spec';
import type { StageKey } from './stages';

export const ANNOTATION_KARGO_STAGE = 'kargo.akuity.io/authorized-stage';

/** One of Kargo's projects, as an app of ours. */
export interface KargoProject {
  project: string;
  app: string;
  /** Kargo's stage names to ours. Where given, only these count. */
  stages?: Record<string, string>;
}

export interface Consent {
  /** Each as `app:stage`. */
  stages: Set<string>;
  /** Why an annotation counts for nothing, worded to follow the object's name. */
  refusal?: string;
}

type Pair = [scope: string, stage: string];

interface Dialect {
  annotation: string;
  scope: string;
  entriesOf(value: string): string[];
  /** Undefined if the entry is malformed. */
  pairOf(entry: string): Pair | undefined;
}

const split = (value: string) => value.split(',').map(entry => entry.trim());

const OURS: Dialect = {
  annotation: ANNOTATION_AUTHORIZED_STAGE,
  scope: 'app',
  entriesOf: split,
  pairOf(entry) {
    const parts = entry.split(':');
    return parts.length !== 2 || parts.some(explainInvalidName)
      ? undefined
      : [parts[0], parts[1]];
  },
};

const KARGOS: Dialect = {
  annotation: ANNOTATION_KARGO_STAGE,
  scope: 'project',
  entriesOf(value) {
    const entries = split(value).filter(Boolean);
    // Kargo skips blank entries, but refuses a list that has no other.
    return entries.length > 0 ? entries : [''];
  },
  pairOf(entry) {
    const [scope, ...rest] = entry.split(':');
    const pair: Pair = [scope.trim(), rest.join(':').trim()];
    return entry.includes('*') || pair.includes('') ? undefined : pair;
  },
};

export const stageId = ({ app, stage }: StageKey): string => `${app}:${stage}`;

/** The stages that may change an object. Kargo's annotation is read only if `kargo` maps a project. */
export function consentOf(
  annotations: Record<string, string> = {},
  kargo: KargoProject[] = [],
): Consent {
  const ours = parse(OURS, annotations);
  const kargos = parse(KARGOS, kargo.length > 0 ? annotations : {});
  const mapped = kargos.pairs.flatMap(([scope, theirs]) =>
    kargo
      .filter(
        ({ project, stages }) =>
          project === scope && (!stages || Object.hasOwn(stages, theirs)),
      )
      .map(({ app, stages }): Pair => [app, stages?.[theirs] ?? theirs]),
  );
  return {
    stages: new Set(
      [...ours.pairs, ...mapped].map(([app, stage]) => stageId({ app, stage })),
    ),
    refusal: ours.refusal ?? kargos.refusal,
  };
}

function parse(
  { annotation, scope, entriesOf, pairOf }: Dialect,
  annotations: Record<string, string>,
): { pairs: Pair[]; refusal?: string } {
  const value = annotations[annotation];
  const pairs: Pair[] = [];
  for (const entry of value === undefined ? [] : entriesOf(value)) {
    const pair = pairOf(entry);
    if (!pair)
      return {
        pairs: [],
        refusal: `has "${entry}" in ${annotation}, so the whole value is refused. List exact ${scope}:stage pairs, with no wildcards`,
      };
    pairs.push(pair);
  }
  return { pairs };
}
