import { InputError } from '@backstage/errors';
import { createTraceState } from '@opentelemetry/api';
import {
  explainInvalidTraceparent,
  type ReleaseRequest,
} from '@throughline/backstage-plugin-common';
import {
  explainInvalidImage,
  explainInvalidMetadata,
  explainInvalidName,
  explainInvalidVersion,
  SOURCE_LIMITS,
} from '@throughline/backstage-plugin-spec';
import { COMMIT_PATTERN } from '../../sources/readRepo';

/** Refuses, all at once, what is wrong with a request whatever the source says. */
export function checkRequest(request: ReleaseRequest): void {
  const {
    images = {},
    artifacts = {},
    originCommits = {},
    metadata = {},
    commit,
    traceparent,
    tracestate,
  } = request;
  for (const [key, map] of Object.entries({
    images,
    artifacts,
    originCommits,
  })) {
    const { length } = Object.keys(map);
    if (length > SOURCE_LIMITS.items)
      throw new InputError(
        `The request has ${length} ${key}, and the limit is ${SOURCE_LIMITS.items}. Name only those of this app that change.`,
      );
  }
  const faults: Array<[subject: string, cause: string | false | undefined]> = [
    ...Object.entries(images).map(
      ([name, image]): [string, string | undefined] => [
        `The image "${image}" for ${name}`,
        explainInvalidImage(image),
      ],
    ),
    ...Object.entries(artifacts).map(
      ([name, version]): [string, string | undefined] => [
        `The artifact "${name}"`,
        explainInvalidName(name) ??
          explainInvalidVersion(version)?.replace(/^it/, 'its version'),
      ],
    ),
    ...Object.entries(originCommits).map(
      ([name, sha]): [string, string | false] => [
        `The origin commit "${sha}" for ${name}`,
        explainInvalidCommit(sha),
      ],
    ),
    ['The metadata', explainInvalidMetadata(metadata)],
    [
      `The commit "${commit}"`,
      commit !== undefined && explainInvalidCommit(commit),
    ],
    [
      `The traceparent "${traceparent}"`,
      traceparent !== undefined && explainInvalidTraceparent(traceparent),
    ],
    [
      'The tracestate',
      tracestate !== undefined &&
        explainInvalidTracestate(tracestate, traceparent),
    ],
  ];
  const lines = faults.flatMap(([subject, cause]) =>
    cause ? [`${subject} is not valid: ${cause}`] : [],
  );
  if (lines.length > 0) throw new InputError(lines.join('\n'));
}

function explainInvalidCommit(commit: string): string | false {
  return (
    !COMMIT_PATTERN.test(commit) &&
    'it must be 7 to 64 lower-case hex digits, not a branch or tag'
  );
}

function explainInvalidTracestate(
  tracestate: string,
  traceparent: string | undefined,
): string | undefined {
  if (traceparent === undefined) return 'it needs a traceparent beside it';
  return createTraceState(tracestate).serialize()
    ? undefined
    : 'it must be key=value pairs, separated by commas, of 512 characters at most';
}
