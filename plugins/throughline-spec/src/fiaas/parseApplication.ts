import type { Problem } from '@throughline/backstage-plugin-common';
import { chooseContext } from '../context/appContext';
import type { AppDefinition } from '../definition';
import type { SourceFile } from '../documents/files';
import { openFile } from '../documents/openFile';
import { arrangeProblems, hasError } from '../documents/problems';
import type { SourceDocument } from '../documents/SourceDocument';
import { error } from '../lint/finding';
import type { FiaasOrigin } from '../render/manifest';
import type { Target } from '../source/checkPlatforms';
import { isMap } from '../values/maps';
import { readApplication } from './application';

export interface ParsedApplication {
  /** `spec.application`, if it is usable. */
  app?: string;
  namespace?: string;
  /** One workload, named for the app and with its image. Absent if any problem is an error. */
  definition?: AppDefinition;
  /** Present whenever the name and the deployment id are, so that a refusal can be reported too. */
  origin?: FiaasOrigin;
  problems: Problem[];
}

/** Reads a FIAAS Application as the API server gives it. Bad content never throws. With `target`, the operator's platform is checked too. */
export function parseApplication(
  resource: unknown,
  target?: Target,
): ParsedApplication {
  const { metadata, spec } = isMap(resource)
    ? resource
    : { metadata: undefined, spec: undefined };
  // The rest, such as managedFields and a last-applied copy, would only count against the limits.
  const { name, namespace, uid, labels } = isMap(metadata)
    ? metadata
    : ({} as Record<string, unknown>);
  const read = (content: object): ParsedApplication => {
    const problems: Problem[] = [];
    const file = { path: 'Application', content: JSON.stringify(content) };
    return define(openFile(file, problems)[0], problems, target);
  };
  const identity = { name, namespace, uid, labels };
  const parsed = read({ metadata: identity, spec });
  // A spec past the limits hides the whole resource, and its sender must still learn why.
  const { app, origin } = parsed.origin
    ? parsed
    : read({
        metadata: identity,
        spec: { application: isMap(spec) ? spec.application : undefined },
      });
  return {
    ...parsed,
    app: parsed.app ?? app,
    origin,
    // Nobody wrote the text that these positions are in.
    problems: parsed.problems.map(({ severity, message, fix }) => ({
      severity,
      message,
      fix,
    })),
  };
}

/** Whether a document is meant as an Application, however its kind is spelled. */
export function isApplication(value: unknown): boolean {
  if (
    !isMap(value) ||
    !String(value.apiVersion).startsWith('fiaas.schibsted.io/')
  )
    return false;
  return value.kind !== 'ApplicationStatus';
}

/** Reads a file that holds a FIAAS Application; undefined if it holds none. */
export function parseApplicationFile(
  file: SourceFile,
  target?: Target,
): ParsedApplication | undefined {
  const problems: Problem[] = [];
  const [first, second] = openFile(file, problems).filter(({ value }) =>
    isApplication(value),
  );
  second?.add(
    error(
      [],
      `the file already has an Application, at ${first.place}`,
      'Give each its own file.',
    ),
  );
  return first && define(first, problems, target);
}

function define(
  document: SourceDocument | undefined,
  problems: Problem[],
  target?: Target,
): ParsedApplication {
  document?.reportFaults(true);
  const { workload, ...reading } = document
    ? readApplication(document, { targets: target && [target] })
    : { workload: undefined };
  const definition = workload &&
    !hasError(problems) && {
      context: chooseContext([]).context,
      tasks: [],
      workloads: [workload],
    };
  return {
    ...reading,
    ...(definition && { definition }),
    problems: arrangeProblems(problems),
  };
}
