import { parseEntityRef, stringifyEntityRef } from '@backstage/catalog-model';
import type { CheckDefinitions } from '@throughline/backstage-plugin-spec';
import { DateTime, IANAZone } from 'luxon';
import { z } from 'zod';
import { resolveCanary } from '../model/canary/canaryFor';
import { DAYS, OWNER, type Policy } from '../model/policy/types';
import { periodsBetween } from '../model/policy/wallClock';
import { duration, flag } from './fields';

/** In the catalog's own lower-case form. A bare name is a group's. */
export const entityRef = z.string().transform((value, context) => {
  if (/^([a-z]+:)?([\w.-]+\/)?[\w.-]+$/i.test(value))
    return stringifyEntityRef(
      parseEntityRef(value, {
        defaultKind: 'group',
        defaultNamespace: 'default',
      }),
    ).toLowerCase();
  context.addIssue({
    code: 'custom',
    message:
      'write an entity ref, such as group:default/sre, or the name of a group',
  });
  return z.NEVER;
});

const ownerOrGroup = z.union(
  [
    z
      .string()
      .regex(/^\{\{\s*owner\s*\}\}$/)
      .transform(() => OWNER),
    entityRef,
  ],
  {
    error: `write an entity ref, such as group:default/sre, the name of a group, or ${OWNER}`,
  },
);

const ZONE_FIX = 'name an IANA time zone, such as Europe/Oslo or UTC';
const timeZone = z
  .string({ error: ZONE_FIX })
  .refine(zone => IANAZone.isValidZone(zone), ZONE_FIX)
  .describe('The IANA time zone that the times are in, such as `Europe/Oslo`.');

const TIME_FIX = 'write a time in quotes, such as "09:00"';
const timeOfDay = z
  .string({ error: TIME_FIX })
  .regex(/^(([01]\d|2[0-3]):[0-5]\d|24:00)$/, TIME_FIX);

const window = z
  .strictObject({
    days: z
      .array(z.enum(DAYS))
      .min(1)
      .default([...DAYS])
      .describe('The days on which the window opens.'),
    from: timeOfDay
      .default('00:00')
      .describe('The time of day at which the window opens, in quotes.'),
    until: timeOfDay
      .default('24:00')
      .describe(
        'The time of day at which the window closes. If it is earlier than `from`, the window runs past midnight.',
      ),
    timeZone,
  })
  .refine(
    ({ from, until }) => from !== until && from !== '24:00',
    'the window is never open. For a whole day, leave out "from" and "until"',
  );

const freeze = z
  .strictObject({
    from: z
      .string()
      .describe(
        'When the freeze begins: a date, with or without a time, such as `2026-12-20`. A date alone means the start of that day.',
      ),
    until: z
      .string()
      .describe('When the freeze ends, such as `2027-01-04T08:00`.'),
    timeZone,
    reason: z
      .string()
      .max(500)
      .optional()
      .describe(
        'The reason that is shown to those who wait for the freeze to end.',
      ),
  })
  .transform(({ timeZone: zone, reason, ...ends }, context) => {
    const [from, until] = (['from', 'until'] as const).map(key => {
      const text = ends[key].replace(' ', 'T');
      const onWall = !/[-+Z[]/i.test(text.slice('2027-01-04'.length));
      const time = DateTime.fromISO(text, { zone: onWall ? 'UTC' : zone });
      // Luxon would take a bare time of day for today's.
      if (!time.isValid || !/^\d{4}-\d\d-\d\d/.test(ends[key]))
        context.addIssue({
          code: 'custom',
          path: [key],
          message:
            'write a date, with or without a time, such as 2027-01-04T08:00',
        });
      return { time: time.toMillis(), onWall };
    });
    if (Number.isNaN(from.time + until.time)) return z.NEVER;
    const periods = periodsBetween(from, until, zone);
    // One that lies in a skipped hour has no period, and is no mistake.
    if (
      from.onWall === until.onWall
        ? until.time <= from.time
        : periods.length === 0
    )
      context.addIssue({
        code: 'custom',
        path: ['until'],
        message:
          'it must be after "from". A date alone means the start of that day',
      });
    return periods.map(period => ({ ...period, timeZone: zone, reason }));
  });

const approvals = z.strictObject({
  groups: z
    .array(ownerOrGroup)
    .min(1)
    .describe(
      "The catalog groups whose members may approve. `{{ owner }}` stands for the app's owner.",
    ),
  count: z.coerce
    .number()
    .int()
    .min(0)
    .default(1)
    .describe('How many different people must approve. 0 turns approvals off.'),
  excludeAuthors: flag
    .optional()
    .describe(
      'Counts only approvals by people who wrote none of the commits that the release would bring to the stage.',
    ),
});

/** A stage's keys that make a release wait, or go back. */
export const policyFields = {
  soak: duration
    .optional()
    .describe(
      'How long a release must have run in the stages in `after` before it enters this one.',
    ),
  approvals: approvals
    .optional()
    .describe('The approvals that a release needs before it enters the stage.'),
  windows: z
    .array(window)
    .optional()
    .describe(
      'The weekly hours in which a rollout may start. With no windows, it may start at any time.',
    ),
  freezes: z
    .array(freeze)
    .optional()
    .describe('The periods in which no rollout starts, such as a holiday.'),
  canary: z
    .union([z.string(), z.literal(false)])
    .optional()
    .describe(
      'The name of a Canary in `sharedChecks` that every release must go through here. `false` turns that off.',
    ),
  autoRollback: flag
    .optional()
    .describe(
      'Rolls the stage back to its last good release when a deploy or a post-deployment check fails.',
    ),
};

export function policyOf(
  {
    soak = 0,
    approvals: needed,
    windows = [],
    freezes = [],
    autoRollback = false,
    canary: required,
  }: z.infer<z.ZodObject<typeof policyFields>>,
  shared: CheckDefinitions = { tasks: [], evaluations: [] },
): Policy {
  const canary = shared.canaries?.find(({ name }) => name === required);
  if (required && !canary)
    throw new Error(
      `requires the canary "${required}", which is not in throughline.sharedChecks. Add a Canary of that name there.`,
    );
  return {
    ...(canary && { canary: resolveCanary(canary, shared.evaluations) }),
    soakMs: soak,
    approvals: needed?.count ? needed : undefined,
    windows,
    freezes: freezes.flat(),
    autoRollback,
  };
}
