import { z } from 'zod';
import { httpUrl, secret } from './fields';

export const hookSettings = z.strictObject({
  url: httpUrl.describe(
    'The base URL of the hook. Each object is posted to `fiaas/deploy/KIND` below it.',
  ),
  token: secret(z.string().min(1))
    .optional()
    .describe('A bearer token to send with each request.'),
  timeoutSeconds: z.coerce
    .number()
    .positive()
    .max(120)
    .default(10)
    .describe('How long to wait for each answer.'),
});
