import { z } from 'zod';
import { durationOr } from './fields';

const countOr = (fallback: number) =>
  z.coerce.number().int().min(1).default(fallback);

export const limitSettings = z
  .strictObject({
    requestBytes: countOr(512 * 1024).describe(
      'The largest body that a request to the API may have.',
    ),
    jobsPerStage: countOr(25).describe(
      "How many tasks may run at once in one app's stage. Further tasks wait for their turn.",
    ),
    releasesPerMinute: countOr(120).describe(
      'How many releases of one app may be cut in a minute. Further requests get a 429.',
    ),
  })
  .prefault({})
  .describe('Keeps one app or caller from using up what all of them share.');

export const rolloutSettings = z
  .strictObject({
    maxRestarts: countOr(3).describe(
      'A rollout fails once one of its new containers has restarted this many times.',
    ),
  })
  .prefault({})
  .describe('When a rollout is given up.');

export const retentionSettings = z
  .strictObject({
    count: countOr(100).describe(
      'How many rollouts and events each stage keeps. An app also keeps this many releases that have no rollout.',
    ),
    age: durationOr({ days: 180 }).describe(
      'How long rollouts, events and releases are kept.',
    ),
    interval: durationOr({ hours: 1 }).describe(
      'How often old history is removed.',
    ),
  })
  .transform(({ count, age, interval }) => ({
    count,
    ageMs: age,
    intervalMs: interval,
  }))
  .prefault({})
  .describe(
    'History is removed once it is past either `count` or `age`. What is running, the rollouts that led to it, and the release to roll back to are always kept.',
  );
