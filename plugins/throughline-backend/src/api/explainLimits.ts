import { isError } from '@backstage/errors';
import type { ErrorRequestHandler } from 'express';
import { TooManyReleasesError } from '../engine/releases/rateLimit';

class RequestTooLargeError extends Error {
  readonly name = 'RequestTooLargeError';
  readonly statusCode = 413;
}

/** Makes a refusal for a limit say which, and when to come back. */
export function explainLimits(requestBytes: number): ErrorRequestHandler {
  return (error: unknown, _request, response, next) => {
    if (error instanceof TooManyReleasesError)
      response.set('retry-after', String(error.retryAfterSeconds));
    next(
      isError(error) && error.type === 'entity.too.large'
        ? new RequestTooLargeError(
            `The request is larger than ${requestBytes} bytes (throughline.limits.requestBytes). Send less metadata, or fewer images.`,
          )
        : error,
    );
  };
}
