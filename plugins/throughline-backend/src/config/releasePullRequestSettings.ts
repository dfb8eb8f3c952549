import { z } from 'zod';
import { flag } from './fields';

const branch = z
  .string()
  .regex(
    /^(?![-/.])(?!.*(\.\.|\/[/.]|@\{|[/.]$|\.lock$))[^\s~^:?*[\\]+$/,
    'write the name of a branch, such as main',
  );

export const releasePullRequestSettings = z.strictObject({
  base: branch
    .default('main')
    .describe('The branch that the pull request merges into.'),
  head: branch
    .optional()
    .describe(
      'The branch whose newest commit is used for a workload whose commit is not known. Without it, such a workload fails the rollout.',
    ),
  wait: flag
    .default(false)
    .describe('Holds the rollout until the pull requests are merged.'),
  allowedOrigins: z
    .array(
      z.string().regex(/^https?:\/\//, 'must start with https:// or http://'),
    )
    .optional()
    .describe(
      "URL patterns for the repos in which pull requests may be opened. A repo must match `allowedSources` too. Without this key, only the repo of the app's source and the origins that the app already has are allowed.",
    ),
});
