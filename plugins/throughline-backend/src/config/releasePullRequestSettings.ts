import { z } from 'zod';
import { flag } from './fields';

const branch = z
  .string()
  .regex(
    /^(?![-/.])(?!.*(\.\.|\/[/.]|@\{|[/.]$|\.lock$))[^\s~^:?*[\\]+$/,
    'write the name of a branch, such as main',
  );

export const releasePullRequestSettings = z.strictObject({
  base: branch.default('main'),
  head: branch.optional(),
  wait: flag.default(false),
  allowedOrigins: z
    .array(
      z.string().regex(/^https?:\/\//, 'must start with https:// or http://'),
    )
    .optional(),
});
