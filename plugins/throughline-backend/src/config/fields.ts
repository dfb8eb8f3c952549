import { ConfigReader, readDurationFromConfig } from '@backstage/config';
import {
  durationToMilliseconds,
  type HumanDuration,
  type JsonValue,
} from '@backstage/types';
import { explainInvalidName } from '@throughline/backstage-plugin-spec';
import { z } from 'zod';

// `npm run generate` writes config.d.ts and the reference from the settings' descriptions, defaults and `.meta()`.
// packages/tools/src/inputs/Schema.ts lists the marks that it reads.

export function explained<T>(
  schema: z.ZodType<T>,
  explain: (value: T) => string | undefined,
): z.ZodType<T> {
  return schema.superRefine((value, context) => {
    const message = explain(value);
    if (message) context.addIssue({ code: 'custom', message });
  });
}

export const name = explained(z.string(), explainInvalidName);

// Values from environment variables arrive as text.
export const flag = z
  .union([z.boolean(), z.stringbool()])
  .meta({ writtenAs: 'boolean' });

/** Backstage keeps the value, and all that is below it, out of the logs. */
export function secret<T extends z.ZodType>(schema: T): T {
  return schema.meta({ secret: true });
}

export const httpUrl = z.url({ protocol: /^https?$/ });

/** Any of Backstage's forms of a duration, in milliseconds. */
export const duration = z
  .unknown()
  .transform((value, context) => {
    try {
      const config = new ConfigReader({ value: value as JsonValue });
      return durationToMilliseconds(
        readDurationFromConfig(config, { key: 'value' }),
      );
    } catch {
      context.addIssue({
        code: 'custom',
        message: 'write a duration, such as 30s, PT1H or { minutes: 5 }',
      });
      return z.NEVER;
    }
  })
  .meta({ writtenAs: 'duration' });

export function durationOr(
  fallback: HumanDuration,
): z.ZodPrefault<typeof duration> {
  return duration.prefault(fallback);
}
