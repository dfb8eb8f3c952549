import { split } from 'shlex';
import { z } from 'zod';
import { withFiaasReading } from '../lint/fiaasTolerance';
import { explainInvalidText } from '../values/metadata';
import {
  checkedText,
  integer,
  mapOf,
  matching,
  text,
  type Field,
} from './fields';
import { portReference, urlPath } from './networking';

const DAY_SECONDS = 86_400;

function explainInvalidCommand(command: string): string | undefined {
  try {
    const words = split(command);
    return words[0]
      ? explainInvalidText(words.join(' '))
      : 'it names no program';
  } catch {
    return 'a quote is left open, or a backslash ends it';
  }
}

const command = checkedText(
  explainInvalidCommand,
  'Write one line, quoted as in a shell: cat "/tmp/is healthy".',
);
const headerName = matching(
  /^[-A-Za-z0-9]+$/,
  'Name a header with letters, digits and "-".',
);
const port = portReference.describe(
  "A port's name, or a number on the container. Default: the first port.",
);

/** Kubernetes reads 0 as the default. */
function positive(maximum: number): Field<number> {
  return withFiaasReading(integer(1, maximum), stated =>
    stated === '0' ? {} : undefined,
  );
}

const probe = z
  .strictObject({
    execute: z
      .strictObject({
        command: command.describe(
          'Split by shell quoting, and run without a shell.',
        ),
      })
      .partial(),
    http: z
      .strictObject({
        path: urlPath.describe(
          'Default: /_/health for liveness, /_/ready for readiness.',
        ),
        port,
        http_headers: mapOf(headerName, text),
      })
      .partial(),
    tcp: z.strictObject({ port }).partial(),
    initial_delay_seconds: integer(0, DAY_SECONDS).describe('Default: 10.'),
    period_seconds: positive(DAY_SECONDS).describe('Default: 10.'),
    success_threshold: positive(10_000).describe(
      'Default: 1, which is all that liveness allows.',
    ),
    failure_threshold: positive(10_000).describe('Default: 3.'),
    timeout_seconds: positive(DAY_SECONDS).describe('Default: 1.'),
  })
  .partial();

export const healthchecks = z
  .strictObject({
    liveness: probe,
    readiness: probe.describe('Default: a copy of liveness, if that is given.'),
  })
  .partial();

/** The ways to probe, in order of precedence. */
export const PROBE_HANDLERS = ['execute', 'http', 'tcp'] as const;

export type ProbeSpec = z.output<typeof probe>;
