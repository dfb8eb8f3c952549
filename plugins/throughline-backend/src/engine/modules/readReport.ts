import type { StepReport } from '@throughline/backstage-plugin-node';
import { z } from 'zod';
import { ModuleFault } from '../../model/errors/ModuleFault';
import { oneLine } from '../../runtime/oneLine';

const REASON_CHARACTERS = 1_000;
const STORED_BYTES = 16 * 1024;

const reportSchema = z
  .object({
    state: z.enum(['Running', 'Succeeded', 'Failed']),
    reason: z.string(),
    data: z.unknown().optional(),
    written: z.boolean().optional(),
    applied: z.boolean().optional(),
    url: z.url({ protocol: /^https?$/ }).optional(),
    attributes: z
      .record(z.string(), z.union([z.string(), z.number(), z.boolean()]))
      .optional(),
    askAfterMs: z.number().optional(),
  })
  .refine(
    ({ data, url, attributes }) =>
      Buffer.byteLength(JSON.stringify([data, url, attributes])) <=
      STORED_BYTES,
    `data, url and attributes may take ${STORED_BYTES / 1024} KiB together`,
  );

/** What a module has answered, as a restart would give it back. Throws if it is no report. */
export function readReport(module: string, answer: unknown): StepReport {
  const { data, error } = reportSchema.safeParse(answer);
  if (!error) return JSON.parse(JSON.stringify(data));
  const faults = error.issues.map(({ path, message }) =>
    [...path, message].join(': '),
  );
  throw new ModuleFault(
    `${module} gave a bad report (${faults.join('; ')}). Ask the operator to correct the module`,
  );
}

/** A module's words are shown on one line, and stored with each change. */
export function shortened(reason: string): string {
  const line = oneLine(reason.slice(0, REASON_CHARACTERS));
  return reason.length > REASON_CHARACTERS ? `${line}…` : line;
}
