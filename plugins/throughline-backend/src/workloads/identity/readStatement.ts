import {
  ANNOTATION_TRACEPARENT,
  ANNOTATION_TRACESTATE,
  explainInvalidTraceparent,
  explainInvalidTracestate,
  parseTraceparent,
} from '@throughline/backstage-plugin-common';
import {
  explainInvalidMetadata,
  isDnsName,
  SOURCE_LIMITS,
} from '@throughline/backstage-plugin-spec';
import type { RequestContext } from '../../model/releases/types';
import type { CheckLists } from '../../model/rollouts/checkLists';
import type { MetadataValue, MetadataReader } from './MetadataReader';

const LISTS = {
  preDeploymentTasks: 'pre-deployment-tasks',
  preDeploymentEvaluations: 'pre-deployment-evaluations',
  postDeploymentTasks: 'post-deployment-tasks',
  postDeploymentEvaluations: 'post-deployment-evaluations',
} as const;

const CARRIERS = [
  [ANNOTATION_TRACEPARENT, ANNOTATION_TRACESTATE],
  ['traceparent', 'tracestate'],
];

/** The checks, metadata and trace that a workload's annotations give it. */
export interface Statement {
  lists: CheckLists;
  /** Entries that cannot be run. They fail as checks with no definition do, so that a slip drops no check. */
  misnamed?: CheckLists;
  request: RequestContext;
  warnings: string[];
}

/** Metadata or a trace that is malformed is left out, with a warning. */
export function readStatement(reader: MetadataReader): Statement {
  const warnings: string[] = [];
  const read = Object.entries(LISTS).map(([key, stated]) => ({
    key,
    ...readNames(reader.read(stated), warnings),
  }));
  const faulty = read.filter(({ misnamed }) => misnamed.length > 0);
  const metadata = readMetadata(reader.read('metadata'), warnings);
  return {
    lists: Object.fromEntries(read.map(({ key, names }) => [key, names])),
    ...(faulty.length > 0 && {
      misnamed: Object.fromEntries(
        faulty.map(({ key, misnamed }) => [key, misnamed]),
      ),
    }),
    request: { metadata, ...readTrace(reader, warnings) },
    warnings,
  };
}

function allEntriesOf(stated: MetadataValue | undefined): string[] {
  return (stated?.value.split(',') ?? [])
    .map(entry => entry.trim())
    .filter(Boolean);
}

function entriesOf(
  stated: MetadataValue | undefined,
  limit: number,
  warnings: string[],
): string[] {
  const entries = allEntriesOf(stated);
  if (entries.length > limit)
    warnings.push(
      `${stated?.key} has ${entries.length} entries, and only the first ${limit} count`,
    );
  return entries.slice(0, limit);
}

function readNames(
  stated: MetadataValue | undefined,
  warnings: string[],
): { names: string[]; misnamed: string[] } {
  const limit = SOURCE_LIMITS.checks;
  const entries = [...new Set(entriesOf(stated, limit, warnings))];
  const misnamed = entries.filter(name => !isDnsName(name)).map(quote);
  for (const name of misnamed)
    warnings.push(
      `${name} in ${stated?.key} cannot be a check's name. Write names with commas between them`,
    );
  const surplus = allEntriesOf(stated).length - limit;
  if (surplus > 0) misnamed.push(`${surplus} more than ${limit}`);
  return { names: entries.filter(isDnsName), misnamed };
}

function readMetadata(
  stated: MetadataValue | undefined,
  warnings: string[],
): Record<string, string> {
  const pairs = entriesOf(stated, SOURCE_LIMITS.metadataKeys, warnings).flatMap(
    entry => {
      const at = entry.indexOf('=');
      const [key, value] = [
        entry.slice(0, at).trim(),
        entry.slice(at + 1).trim(),
      ];
      const fault =
        at < 0 ? 'it has no "="' : explainInvalidMetadata({ [key]: value });
      if (!fault) return [[key, value]];
      warnings.push(
        `${quote(entry)} in ${stated?.key} is left out: ${fault}. Write key=value, with commas between the entries`,
      );
      return [];
    },
  );
  return Object.fromEntries(pairs);
}

function readTrace(
  { sides }: MetadataReader,
  warnings: string[],
): Omit<RequestContext, 'metadata'> {
  for (const side of sides) {
    for (const [parentKey, stateKey] of CARRIERS) {
      const { [parentKey]: traceparent, [stateKey]: tracestate } =
        side?.annotations ?? {};
      if (!traceparent) continue;
      const fault = explainInvalidTraceparent(traceparent);
      if (fault) {
        warnings.push(`${parentKey} gives no link: ${fault}`);
        continue;
      }
      const stateFault = tracestate
        ? explainInvalidTracestate(tracestate)
        : undefined;
      if (stateFault)
        warnings.push(`${stateKey} is not passed on whole: ${stateFault}`);
      const span = parseTraceparent(traceparent, tracestate);
      return {
        traceparent: traceparent.trim(),
        tracestate: span?.traceState?.serialize() || undefined,
      };
    }
  }
  return {};
}

function quote(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}
